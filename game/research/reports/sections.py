"""The sections of a report. Each ranks models on one set of tasks."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path

from game.common.formatting import format_count, format_list
from game.research.evaluation.analysis.comparison import TASK_SELECTION_SETTINGS, get_differing_settings
from game.research.evaluation.analysis.formatting import format_estimate_note
from game.research.evaluation.analysis.results import (
    ModelResults,
    get_model_results,
    get_shared_task_keys,
    rank_results,
)
from game.research.evaluation.records import PresetEvalRecord
from game.research.evaluation.settings import as_list
from game.research.evaluation.stored import StoredRun
from game.research.evaluation.suites.base import Measure, Suite


@dataclass
class ReportSection:
    """Each of `runs` played all of `task_keys`, and the first played no other task."""

    task_keys: frozenset[Hashable]
    runs: list[StoredRun]

    @property
    def suite(self) -> type[Suite]:
        return self.runs[0].suite

    @cached_property
    def entries(self) -> list[ModelResults]:
        """Each model's results on `task_keys`, best first. A name in several runs gets its directory as a suffix."""
        model_counts = Counter(model for run in self.runs for model in run.models)
        entries = []
        for run in self.runs:
            for results in get_model_results(run):
                name = results.model + (f" ({self.get_run_name(run)})" if model_counts[results.model] > 1 else "")
                entries.append(replace(results.select_tasks(self.task_keys), name=name))
        return rank_results(entries)

    def get_run_name(self, run: StoredRun) -> str:
        """Return the name of the run's directory, or its whole path if that name is ambiguous."""
        path = run.directory.path
        is_unique = sum(other.directory.path.name == path.name for other in self.runs) == 1
        return path.name if is_unique and path.name else str(path)

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The reward, and each other measure that some entry has."""
        return {
            field: measure
            for field, measure in self.suite.measures.items()
            if field == "reward" or any(entry.figures.means[field] for entry in self.entries)
        }

    @property
    def has_lost_episodes(self) -> bool:
        return any(entry.figures.lost for entry in self.entries)

    @property
    def description(self) -> str:
        """Which tasks these are, such as `20 games of race, from seed 7`."""
        run = self.runs[0]
        identity, tasks = run.identity, format_count(len(self.task_keys), self.suite.task_name)
        if "constants" not in identity:
            bank = identity["dataset"] or "the built-in bank"
            return f"{tasks} from the {identity['split']} split of {bank}, with seed {identity['seed']}"
        presets = format_list(list(identity["constants"]))
        if identity["sweep"]:
            names = dict.fromkeys(record.preset for record in run.records if isinstance(record, PresetEvalRecord))
            presets = f"{format_list(list(names))}, sweeping {identity['sweep']}"
        overrides = f", with {format_list(as_list(identity['set']))}" if identity["set"] else ""
        seating = ", at one table" if identity["versus"] else ""
        return f"{tasks} of {presets}{overrides}, from seed {identity['seed']}{seating}"

    @property
    def warnings(self) -> list[str]:
        """Warnings that affect the reliability of the ranking."""
        differing_keys = dict.fromkeys(
            key
            for first, second in combinations(self.entries, 2)
            if first.run is not second.run
            for key in get_differing_settings(first, second)
            if key not in TASK_SELECTION_SETTINGS
        )
        warnings = [f"These runs differ in {format_list(list(differing_keys))}."] if differing_keys else []
        for run in self.runs:
            name = self.get_run_name(run)
            if not run.summary.get("complete"):
                warnings.append(f"The run in {name} is not complete.")
            if _get_run_task_keys(run) != self.task_keys:
                warnings.append(f"The run in {name} met more {self.suite.task_name}s. Only the shared ones count here.")
        for entry in self.entries:
            usage = entry.figures.usage
            if warning := usage.format_warning(entry.name):
                warnings.append(warning)
            if usage.estimated_calls:
                warnings.append(f"{entry.name}: {format_estimate_note(usage)}")
        return warnings


def build_sections(paths: Sequence[Path]) -> list[ReportSection]:
    """Build a section for each distinct set of tasks. It also includes each run that played a superset."""
    runs = [StoredRun.read(path) for path in {path.resolve(): path for path in paths}.values()]
    task_keys_by_run = [(run, _get_run_task_keys(run)) for run in runs]
    sections: dict[Hashable, ReportSection] = {}
    for index, (run, task_keys) in enumerate(task_keys_by_run):
        sections.setdefault(task_keys or index, ReportSection(task_keys, [])).runs.append(run)
    for section in sections.values():
        if section.task_keys:
            section.runs += [run for run, task_keys in task_keys_by_run if task_keys > section.task_keys]
    return list(sections.values())


def _get_run_task_keys(run: StoredRun) -> frozenset[Hashable]:
    return get_shared_task_keys(get_model_results(run))
