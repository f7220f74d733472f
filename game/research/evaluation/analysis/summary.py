"""The metrics in `summary.json`: each model's, by group and overall, and the paired differences."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import msgspec
from msgspec import Struct

from game.research.evaluation.analysis.results import (
    AggregateMetrics,
    ModelResults,
    compute_differences,
    get_model_results,
)
from game.research.evaluation.analysis.statistics import SCORE_FIELDS, PairedDifference
from game.research.evaluation.analysis.sweep_figures import get_preset_pairs, get_sweep_pairs
from game.research.evaluation.stored import StoredRun


class Contrast(Struct):
    """Two models, or two groups `within` one model, compared by each measure that both have."""

    first: str
    second: str
    within: str | None
    measures: dict[str, PairedDifference]


def compare_models(pairs: Iterable[tuple[ModelResults, ModelResults]]) -> Iterator[Contrast]:
    for first, second in pairs:
        yield Contrast(first.name, second.name, None, compute_differences(first, second))


def compare_groups(results: ModelResults, pairs: Iterable[tuple[str, str]]) -> Iterator[Contrast]:
    for first, second in pairs:
        differences = compute_differences(results.groups[first], results.groups[second], pair_by="unit")
        yield Contrast(first, second, results.name, differences)


def build_summary_metrics(run: StoredRun) -> dict[str, Any]:
    """Build the metrics of `summary.json`. With a single model, its metrics are also at the top level."""
    all_results = get_model_results(run)
    models, contrasts = {}, list(compare_models(combinations(all_results, 2)))
    for results in all_results:
        groups = {name: _flatten_metrics(group.figures) for name, group in results.groups.items()}
        models[results.name] = _flatten_metrics(results.figures) | {run.suite.group_name_plural: groups}
        contrasts += compare_groups(results, [*get_preset_pairs(results), *get_sweep_pairs(results)])
    top_level = models[run.models[0]] if len(models) == 1 else {}
    return {**top_level, "models": models, "differences": contrasts}


def _flatten_metrics(figures: AggregateMetrics) -> dict[str, Any]:
    fields: dict[str, Any] = {"episodes": figures.episodes, "lost": figures.lost}
    for field, estimate in figures.means.items():
        fields |= {field: estimate and estimate.mean, f"{field}_interval": estimate and estimate.interval}
        if field in SCORE_FIELDS:
            fields[f"{field}_best_case"] = estimate and estimate.best_case
    return fields | {"stop_conditions": figures.stop_conditions, **figures.counts, **msgspec.to_builtins(figures.usage)}
