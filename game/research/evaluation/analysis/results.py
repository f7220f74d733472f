"""One model's records in a run, and the metrics and ranks that are computed from them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from statistics import fmean

from msgspec import Struct

from game.research.evaluation.analysis.statistics import (
    Estimate,
    MeasureObservation,
    PairedDifference,
    compute_difference,
    estimate_mean_with_interval,
)
from game.research.evaluation.records import EvalRecord, PresetEvalRecord
from game.research.evaluation.stored import StoredRun
from game.research.runner.usage import Usage, sum_usage


class AggregateMetrics(Struct):
    """`episodes` counts finished episodes. `usage` includes the lost ones, since they were paid for."""

    episodes: int
    lost: int
    means: dict[str, Estimate | None]
    stop_conditions: dict[str, int]
    counts: dict[str, int]
    usage: Usage


@dataclass(frozen=True, eq=False)
class ModelResults:
    """`model` is the entrant's name in `run`, and `name` is the one to display."""

    name: str
    run: StoredRun
    model: str
    records: Sequence[EvalRecord]

    @cached_property
    def task_keys(self) -> frozenset[Hashable]:
        return frozenset(map(self.run.get_task_key, self.records))

    def select_tasks(self, task_keys: Collection[Hashable]) -> ModelResults:
        return replace(self, records=[record for record in self.records if self.run.get_task_key(record) in task_keys])

    @cached_property
    def groups(self) -> dict[str, ModelResults]:
        """By family or preset, in order of name and then of swept value."""
        records_by_group = defaultdict(list)
        for record in sorted(self.records, key=_get_group_sort_key):
            records_by_group[record.group].append(record)
        return {group: replace(self, records=records) for group, records in records_by_group.items()}

    @cached_property
    def observations(self) -> dict[str, list[MeasureObservation]]:
        """By measure. A finished episode whose value is null has no observation."""
        observations: dict[str, list[MeasureObservation]] = {field: [] for field in self.run.suite.measures}
        for record in self.records:
            task_key = self.run.get_task_key(record)
            if record.ok:
                for field, items in observations.items():
                    if (value := getattr(record, field)) is not None:
                        items.append(MeasureObservation(record.unit, task_key, value, value, is_lost=False))
            else:
                for field, bounds in self.run.suite.get_bounds(record, self.run.identity).items():
                    observations[field].append(
                        MeasureObservation(record.unit, task_key, min(bounds), max(bounds), is_lost=True)
                    )
        return observations

    @cached_property
    def figures(self) -> AggregateMetrics:
        finished_records = [record for record in self.records if record.ok]
        counts: Counter[str] = Counter()
        for record in finished_records:
            counts.update(record.counts)
        return AggregateMetrics(
            episodes=len(finished_records),
            lost=len(self.records) - len(finished_records),
            means={
                field: estimate_mean_with_interval(self.observations[field], field, measure)
                for field, measure in self.run.suite.measures.items()
            },
            stop_conditions=dict(Counter(record.stop_condition for record in finished_records).most_common()),
            counts=dict(counts),
            usage=sum_usage(self.records),
        )


def get_model_results(run: StoredRun) -> list[ModelResults]:
    return [ModelResults(model, run, model, run.list_model_records(model)) for model in run.models]


def get_shared_task_keys(results: Iterable[ModelResults]) -> frozenset[Hashable]:
    """Return the keys of the tasks that every model played, ignoring a model that has no episode yet."""
    key_sets = [model_results.task_keys for model_results in results if model_results.records]
    return frozenset.intersection(*key_sets) if key_sets else frozenset()


def rank_results(results: Sequence[ModelResults]) -> list[ModelResults]:
    """Sort by mean reward over the shared tasks, best first. Of equal rewards, fewer lost episodes rank higher."""
    task_keys = get_shared_task_keys(results)
    return sorted(results, key=lambda item: _get_rank_key(item.select_tasks(task_keys)), reverse=True)


def compute_differences(
    first: ModelResults, second: ModelResults, pair_by: str = "task_key"
) -> dict[str, PairedDifference]:
    """Return the paired difference in each measure that both sides have."""
    differences = {
        field: compute_difference(first.observations[field], second.observations[field], field, measure, pair_by)
        for field, measure in first.run.suite.measures.items()
    }
    return {field: difference for field, difference in differences.items() if difference}


def _get_rank_key(results: ModelResults) -> tuple[float, int]:
    """Count a lost episode at the worst reward, unless only an opponent at the same `--versus` table failed.

    That one counts at the best, or a model could erase its opponent's lead by losing the episodes in which it is
    behind.
    """
    run, rewards = results.run, []
    failed_positions = {record.position for record in run.records if _has_provider_failure(record)}
    for record in results.records:
        if record.reward is not None:
            rewards.append(record.reward)
            continue
        bounds = run.suite.get_bounds(record, run.identity)["reward"]
        is_lost_by_opponent = record.position in failed_positions and not _has_provider_failure(record)
        rewards.append(bounds.best if is_lost_by_opponent else bounds.worst)
    return fmean(rewards) if rewards else -inf, -sum(not record.ok for record in results.records)


def _has_provider_failure(record: EvalRecord) -> bool:
    return not record.ok and any(not kind.is_model_fault for kind in record.failures)


def _get_group_sort_key(record: EvalRecord) -> tuple[object, ...]:
    return (record.preset, record.sweep_value) if isinstance(record, PresetEvalRecord) else (record.group,)
