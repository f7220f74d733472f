"""Writing `train.jsonl` and `validation_fraction.jsonl`, from a teacher's episodes or from a benchmark run."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec

from game.engines.core.contract import GameDefinition
from game.research.evaluation.episodes import play_episode
from game.research.evaluation.plan import PlannedEpisode, RunPlan
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.settings import BOT, EvalSettings
from game.research.evaluation.stored import StoredRun
from game.research.runner.playthrough import Trace
from game.research.runner.run_directory import RunError
from game.research.runner.scheduling import play_concurrently
from game.research.training.examples import iter_examples
from game.research.training.teacher import Teacher

TRAIN_FILE, VALIDATION_FILE = "train.jsonl", "validation.jsonl"
ProgressCallback = Callable[[int, int], object]


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    output_directory: Path
    validation_fraction: float
    """The fraction of the units, such as seeds or rules, that is held out."""
    min_reward: float | None

    def should_include(self, record: EvalRecord) -> bool:
        return record.reward is not None and (self.min_reward is None or record.reward >= self.min_reward)


def export_from_teacher(options: ExportOptions, settings: EvalSettings, progress: ProgressCallback) -> Counter[str]:
    """Play the episodes that `eval` would, and return the number of examples in each file."""
    plan = RunPlan(settings)
    (entrant,) = plan.entrants
    if entrant.endpoint:
        bots = ", ".join([BOT, *plan.suite.game.players.bots])
        raise RunError(f"A teacher is a FILE.py:NAME or one of {bots}. For a model, run eval and give --run.")
    teacher = Teacher(entrant.name, function=entrant.function)
    with _open_dataset_writer(
        options, plan.suite.game, {episode.records[0].unit for episode in plan.episodes}
    ) as writer:

        async def play_and_export(episode: PlannedEpisode) -> None:
            (record,) = episode.records
            plan.suite.hide_units_from_bots(
                writer.validation_units - {record.unit}
            )  # A wrong guess could leak a validation rule.
            trace = await play_episode(plan.suite, PlannedEpisode([teacher], [record]))
            if not record.ok:
                raise RunError(f"The game of {record.title} cannot be played: {record.error}")
            if options.should_include(record):
                # Match the types of a trace that was read from disk.
                trace.replay = msgspec.to_builtins(trace.replay)
                writer.add_episode(record, trace)
            progress(record.position + 1, len(plan.episodes))

        play_concurrently(plan.episodes, play_and_export, 1)  # Sequentially, so that the output is deterministic.
    return writer.example_counts


def export_from_run(
    options: ExportOptions,
    run: StoredRun,
    progress: ProgressCallback,
    *,
    models: Collection[str],
    allow_test_split: bool,
) -> Counter[str]:
    """Export the episodes of `models`, or of all if it is empty. Return the number of examples in each file."""
    split = run.identity["split"]
    if "split" in run.suite.game_settings and "test" in re.split(r"[^a-z]+", split.lower()) and not allow_test_split:
        raise RunError(
            f"{run.directory.path} played the {split!r} split, "
            "so a model trained on it would have seen the benchmark's "
            "answers. Run eval with --split train, or give --allow-test-split."
        )
    for model in models:
        if model not in run.models:
            raise RunError(f"{run.directory.path} has no model {model!r}. Choose from: {', '.join(run.models)}.")
    records = [
        record for record in run.records if options.should_include(record) and (not models or record.model in models)
    ]
    records.sort(key=lambda record: record.position)
    if records and not any(record.calls for record in records):
        raise RunError(
            f"No model played these episodes of {run.directory.path}. For a bot or a function, give --teacher."
        )
    with _open_dataset_writer(options, run.suite.game, {record.unit for record in records}) as writer:
        for exported_count, record in enumerate(records, 1):
            writer.add_episode(record, run.directory.read_trace(record.trace))
            progress(exported_count, len(records))
    return writer.example_counts


class DatasetWriter:
    """Every example of one unit goes to the same file."""

    def __init__(self, game: GameDefinition, files: dict[str, IO[bytes]], validation_units: set[str]) -> None:
        self.game, self.files, self.validation_units = game, files, validation_units
        self.example_counts = Counter(dict.fromkeys(files, 0))

    def add_episode(self, record: EvalRecord, trace: Trace) -> None:
        name = VALIDATION_FILE if record.unit in self.validation_units else TRAIN_FILE
        for example in iter_examples(self.game, trace, record.model):
            self.files[name].write(msgspec.json.encode(example) + b"\n")
            self.example_counts[name] += 1


@contextmanager
def _open_dataset_writer(
    options: ExportOptions, game: GameDefinition, units: Collection[str]
) -> Iterator[DatasetWriter]:
    """Write to temporary files, and rename them only when they are complete."""
    temporary_paths = {name: options.output_directory / f"{name}.draft" for name in (TRAIN_FILE, VALIDATION_FILE)}
    for name in temporary_paths:
        if (options.output_directory / name).exists():
            raise RunError(f"{options.output_directory / name} exists. Remove it, or choose another --out.")
    options.output_directory.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for temporary_path in temporary_paths.values():
            stack.callback(temporary_path.unlink, missing_ok=True)
        open_files: dict[str, IO[bytes]] = {
            name: stack.enter_context(temporary_path.open("wb")) for name, temporary_path in temporary_paths.items()
        }
        writer = DatasetWriter(game, open_files, _select_validation_units(units, options.validation_fraction))
        yield writer
        if not writer.example_counts.total():
            reward = "" if options.min_reward is None else f" and a reward of at least {options.min_reward:g}"
            raise RunError(f"No episode has a legal reply{reward}, so nothing was written.")
        for name, temporary_path in temporary_paths.items():
            open_files[name].close()
            temporary_path.replace(options.output_directory / name)


def _select_validation_units(units: Collection[str], fraction: float) -> set[str]:
    """Select by hash, independently of play order.

    With two or more units and `fraction` > 0, neither split is empty.
    """
    count = min(max(round(fraction * len(units)), 1), len(units) - 1) if fraction else 0
    return set(sorted(units, key=lambda unit: hashlib.sha256(unit.encode()).digest())[:count])
