"""A paired comparison of two models' results on their shared tasks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from game.research.evaluation.analysis.results import ModelResults, compute_differences, get_model_results
from game.research.evaluation.analysis.statistics import PairedDifference
from game.research.evaluation.settings import OPERATIONAL_SETTINGS
from game.research.evaluation.stored import StoredRun
from game.research.evaluation.suites.base import Suite
from game.research.runner.run_directory import RunError, iter_differences

TASK_SELECTION_SETTINGS = ("split", "seed", "preset", "set", "sweep", "num_tasks", "rounds_per_rule")
"""Settings that choose a run's tasks, and have no effect on a task that two runs share."""


class Comparison(Struct):
    """`settings` holds the settings that differ. `unpaired` counts the tasks that only one model played."""

    suite: type[Suite]
    models: list[str]
    settings: dict[str, tuple[object, object]]
    unpaired: int
    groups: dict[str, PairedDifference]
    overall: dict[str, PairedDifference]
    """By measure."""


def compare_runs(paths: Sequence[Path]) -> Comparison:
    """Compare the two models in the runs at `paths`. Raises `RunError` unless there are exactly two."""
    model_results = [results for path in paths for results in get_model_results(StoredRun.read(path))]
    if len(model_results) != 2:
        names = ", ".join(results.name for results in model_results)
        raise RunError(
            f"compare needs two models, and was given {len(model_results)}: {names}. For more, use eleusis report."
        )
    first, second = model_results
    if first.task_keys.isdisjoint(second.task_keys):
        reasons = "; ".join(_list_task_mismatches(first.run, second.run))
        raise RunError(
            f"These runs have no {first.run.suite.task_name} in common{reasons and ': '}{reasons}. "
            "Run both with the same options."
        )
    return Comparison(
        suite=first.run.suite,
        models=[first.name, second.name],
        settings=get_differing_settings(first, second),
        unpaired=len(first.task_keys ^ second.task_keys),
        groups={
            name: differences["reward"]
            for name, group in first.groups.items()
            if (differences := compute_differences(group, second))
        },
        overall=compute_differences(first, second),
    )


def get_differing_settings(first: ModelResults, second: ModelResults) -> dict[str, tuple[object, object]]:
    """Return both values of each setting or version that differs and could change a score."""
    differing = _diff_mappings(*(results.run.get_model_identity(results.model) for results in (first, second)))
    return {
        key: values
        for key, values in differing.items()
        if key not in ("model", "label", "constants", *OPERATIONAL_SETTINGS)
    }


def _list_task_mismatches(first: StoredRun, second: StoredRun) -> list[str]:
    differing = _diff_mappings(first.task_settings, second.task_settings)
    if "game" in differing:
        differing = {"game": differing["game"]}
    else:
        settings = _diff_mappings(first.identity, second.identity)
        differing |= {key: settings[key] for key in (*TASK_SELECTION_SETTINGS, "constants") if key in settings}
    return [
        f"{name} is {first_value!r} and {second_value!r}"
        for key, values in differing.items()
        for name, first_value, second_value in iter_differences(key, *values)
    ]


def _diff_mappings(first: dict[str, Any], second: dict[str, Any]) -> dict[str, tuple[object, object]]:
    return {key: (first.get(key), second.get(key)) for key in first | second if first.get(key) != second.get(key)}
