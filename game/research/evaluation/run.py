"""A whole run: its pending episodes, played concurrently, and then retried if they were lost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path

from game.research.evaluation.analysis.summary import build_summary_metrics
from game.research.evaluation.budget import Budget, BudgetExhaustedError
from game.research.evaluation.episodes import play_episode
from game.research.evaluation.ledger import Ledger
from game.research.evaluation.plan import PlannedEpisode, RunPlan
from game.research.evaluation.provenance import merge_package_versions
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.resuming import open_ledger, split_plan, update_record_costs
from game.research.evaluation.stored import FORMAT, StoredRun
from game.research.runner.run_directory import RunDirectory, RunError
from game.research.runner.scheduling import play_concurrently
from game.research.runner.usage import sum_usage

MAX_ATTEMPTS = 3
"""Attempts at each episode in one command. A retry waits for every other episode, so that an outage can pass."""
MAX_INITIAL_LOST_EPISODES = 8
"""If a model loses this many episodes and finishes none, its address or name is probably wrong."""

type ProgressCallback = Callable[[int, int], object]


def execute_plan(plan: RunPlan, output_directory: Path, progress: ProgressCallback) -> StoredRun:
    """Play the episodes that `output_directory` lacks. The summary is written however the run ends."""
    directory = RunDirectory(output_directory)
    with directory.lock():
        records, pending = split_plan(plan, directory)
        if not pending:
            return _refresh_finished_run(plan, StoredRun.read(output_directory))
        ledger = open_ledger(plan, directory)
        executor = RunExecutor(plan, directory, records, Budget(plan, ledger, records), progress)
        packages = merge_package_versions(directory.read_summary().get("packages", {}) if directory.has_summary else {})
        header = plan.summary_header | {"packages": packages}
        directory.write_summary(header)
        directory.write_records(records)
        try:
            executor.play_with_retries(pending)
        finally:
            result = StoredRun(directory, type(plan.suite), header, executor.list_records())
            _write_summary_metrics(result, ledger)
        return result


class RunExecutor:
    def __init__(
        self,
        plan: RunPlan,
        directory: RunDirectory,
        stored_records: Sequence[EvalRecord],
        budget: Budget,
        progress: ProgressCallback,
    ) -> None:
        self.plan, self.directory, self.budget, self.progress = plan, directory, budget, progress
        self.records = {record.key: record for record in stored_records}
        self.finished_counts = Counter(record.model for record in stored_records if record.ok)
        self.lost_positions: dict[str, set[int]] = defaultdict(set)
        """The episodes that each entrant has lost in this command."""

    def list_records(self) -> list[EvalRecord]:
        return list(self.records.values())

    def play_with_retries(self, episodes: Sequence[PlannedEpisode]) -> None:
        self._report_progress()
        for _ in range(MAX_ATTEMPTS):
            play_concurrently(episodes, self._play_attempt, self.plan.settings.max_concurrent, self.budget.can_start)
            episodes = [
                episode
                for episode in episodes
                if (record := self.records.get(episode.records[0].key)) and not record.ok
            ]

    async def _play_attempt(self, planned_episode: PlannedEpisode) -> None:
        episode = PlannedEpisode(planned_episode.entrants, deepcopy(planned_episode.records))
        try:
            with self.budget.track_episode(episode):
                trace = await play_episode(self.plan.suite, episode, self.budget, self.directory)
        except BudgetExhaustedError:
            return
        previous = self.records.get(episode.records[0].key)
        trace_name = self.directory.write_trace(episode.records[0].key, trace)
        for record in episode.records:
            record.trace, record.attempts = trace_name, previous.attempts + 1 if previous else 1
            self.records[record.key] = record
            if record.ok:
                self.finished_counts[record.model] += 1
            else:
                self.lost_positions[record.model].add(record.position)
        if previous:
            self.directory.write_records(self.list_records())
        else:
            self.directory.append_records(episode.records)
        self._report_progress()
        self._require_some_finished(episode.records[0])

    def _report_progress(self) -> None:
        self.progress(self.finished_counts.total(), len(self.plan.episodes) * len(self.plan.episodes[0].records))

    def _require_some_finished(self, record: EvalRecord) -> None:
        if (
            not self.finished_counts[record.model]
            and len(self.lost_positions[record.model]) >= MAX_INITIAL_LOST_EPISODES
        ):
            advice = " ".join(kind.advice for kind in record.failures if not kind.is_model_fault)
            raise RunError(
                f"The first {MAX_INITIAL_LOST_EPISODES} episodes of {record.model} were all lost. "
                f"{record.error}\n{advice}"
            )


def _write_summary_metrics(run: StoredRun, ledger: Ledger) -> None:
    finished_count = len({record.position for record in run.records if record.ok})
    run.summary |= {
        "discarded_cost": max(0.0, round(ledger.total_cost - (sum_usage(run.records).cost or 0.0), 9)),
        "complete": finished_count == run.summary["planned"],
    }
    run.summary |= build_summary_metrics(run)
    run.directory.write_summary(run.summary)


def _refresh_finished_run(plan: RunPlan, run: StoredRun) -> StoredRun:
    """Rewrite a finished run only if its price changed, or if it was killed before it wrote its metrics."""
    if update_record_costs(plan, run.records) or not run.summary.get("complete"):
        ledger = open_ledger(plan, run.directory)
        header = plan.summary_header
        run.summary |= {key: header[key] for key in ("settings", "entrant_settings", "planned")} | {"format": FORMAT}
        run.directory.write_records(run.records)
        _write_summary_metrics(run, ledger)
    return run
