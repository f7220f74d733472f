"""Running a simulation: playing its batches and writing its tidy tables."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from game.engines.core import tidy_data
from game.research.runner.run_directory import RunDirectory, RunError
from game.research.simulation import model_episodes
from game.research.simulation.batches import COLUMNS, SimulationBatch, play_in_parallel
from game.research.simulation.totals import SimulationTotals


def run_simulation(
    batches: Sequence[SimulationBatch],
    jobs: int | None,
    output_directory: Path | None,
    progress: Callable[[int, int], object],
) -> dict[str, SimulationTotals]:
    """Return each batch's totals by label. Tables are written to temporary files, and renamed when complete."""
    table_format, planned_count = batches[0].table_format, sum(len(batch.seeds) for batch in batches)
    paths = (
        {table: output_directory / f"{table}.{table_format}" for table in tidy_data.TABLE_NAMES}
        if output_directory
        else {}
    )
    for path in paths.values():
        if path.exists():
            raise RunError(f"{path} exists. Remove it, or choose another --out.")
        path.parent.mkdir(parents=True, exist_ok=True)
    totals = {batch.label: SimulationTotals() for batch in batches}
    with ExitStack() as stack:
        chunk_results: Iterable[tuple[SimulationBatch, SimulationTotals]]
        if any(entrant.endpoint for entrant in batches[0].entrants):
            run_directory = RunDirectory(
                output_directory / "run" if output_directory else Path(stack.enter_context(TemporaryDirectory()))
            )
            chunk_results = model_episodes.play_model_batches(
                batches, run_directory, jobs, lambda finished_count: progress(finished_count, planned_count)
            )
        else:
            chunk_results = play_in_parallel(batches, jobs)
        files = {
            table: stack.enter_context(_get_temporary_path(path).open("w", encoding="utf-8", newline=""))
            for table, path in paths.items()
        }
        for table, file in files.items():
            file.write(tidy_data.format_header(table_format, COLUMNS[table]))
        for batch, chunk_totals in chunk_results:
            batch_totals = totals[batch.label]
            batch_totals.add(chunk_totals)
            if batch.replay_selector:
                batch_totals.kept = batch.replay_selector.select_replays([*batch_totals.kept, *chunk_totals.kept])
            progress(sum(item.episode_count for item in totals.values()), planned_count)
            for table, file in files.items():
                file.write(chunk_totals.tables[table])
    for path in paths.values():
        _get_temporary_path(path).replace(path)
    return totals


def _get_temporary_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.draft")
