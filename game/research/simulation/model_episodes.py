"""Episodes in which some seats are models. Each is stored as soon as it ends, since it costs money."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from game.engines.core.contract import SetupParams
from game.engines.strips.bots.failed_turn import build_failed_move
from game.engines.strips.config import SEAT_COUNT
from game.engines.strips.engine import Engine
from game.engines.strips.game import STRIPS
from game.research.llm.failures import ModelCallError
from game.research.llm.urls import redact_url
from game.research.runner.functions import add_episode_to_errors
from game.research.runner.playthrough import EpisodeOptions, EpisodeRunner
from game.research.runner.run_directory import RunDirectory, RunError
from game.research.runner.scheduling import play_concurrently
from game.research.simulation.batches import SimulationBatch
from game.research.simulation.totals import SimulationTotals

FORMAT = "eleusis.simulation.v1"
DEFAULT_MAX_CONCURRENT = 4


class SimulationRecord(Struct):
    label: str
    seed: int
    totals: SimulationTotals
    trace: str


def play_model_batches(
    batches: Sequence[SimulationBatch],
    run_directory: RunDirectory,
    max_concurrent: int | None,
    progress: Callable[[int], object],
) -> list[tuple[SimulationBatch, SimulationTotals]]:
    """Play the episodes that `run_directory` lacks, and return every episode's totals in order."""
    settings = msgspec.json.decode(msgspec.json.encode(_build_settings(batches)))
    with run_directory.lock():
        records = (
            {(record.label, record.seed): record for record in run_directory.read_records(SimulationRecord)}
            if run_directory.has_records
            else {}
        )
        if records:
            run_directory.require_same_settings(_read_stored_settings(run_directory), settings)
        run_directory.write_summary(settings)
        run_directory.write_records(list(records.values()))

        async def play_and_record(episode: tuple[SimulationBatch, int]) -> None:
            batch, seed = episode
            records[batch.label, seed] = record = await _play_episode(batch, seed, run_directory)
            run_directory.append_records([record])
            progress(len(records))

        pending_episodes = (
            (batch, seed) for batch in batches for seed in batch.seeds if (batch.label, seed) not in records
        )
        stored_count, start = len(records), time.process_time()
        play_concurrently(pending_episodes, play_and_record, max_concurrent or DEFAULT_MAX_CONCURRENT)
        cpu_seconds = (time.process_time() - start) / max(1, len(records) - stored_count)
    for record in records.values():
        record.totals.cpu_seconds = cpu_seconds
    return [(batch, records[batch.label, seed].totals) for batch in batches for seed in batch.seeds]


def _build_settings(batches: Sequence[SimulationBatch]) -> dict[str, object]:
    first = batches[0]
    return {
        "format": FORMAT,
        "constants": {batch.label: batch.config for batch in batches},
        "seats": [(entrant.name, entrant.redacted_endpoint, entrant.digest) for entrant in first.entrants],
        "rotate": first.rotate,
        "tables": first.table_format,
        "replays": first.replay_selector,
    }


def _read_stored_settings(run_directory: RunDirectory) -> dict[str, Any]:
    """Releases up to 0.2.0 stored each `baseUrl` with its credentials."""
    settings = run_directory.read_summary()
    for _, endpoint, _ in settings.get("seats", ()):
        if endpoint:
            endpoint["baseUrl"] = redact_url(endpoint["baseUrl"])
    return settings


async def _play_episode(batch: SimulationBatch, seed: int, run_directory: RunDirectory) -> SimulationRecord:
    seat_order = batch.get_seat_order(seed)
    players = [
        batch.entrants[entrant_index].create_player(partial(STRIPS.create_bot, seed=seed, seat=seat))
        for seat, entrant_index in enumerate(seat_order)
    ]
    setup = STRIPS.rules.draw_setup(SetupParams(batch.config, seed, SEAT_COUNT))
    runner = EpisodeRunner(STRIPS, setup, players, EpisodeOptions(stand_in=build_failed_move))
    try:
        with add_episode_to_errors(f"the game of seed {seed}"):
            await runner.play()
    except ModelCallError as failure:
        raise RunError(f"{failure} {failure.kind.advice}\nWith --out, the same command goes on from here.") from None
    assert isinstance(runner.match, Engine)
    totals = SimulationTotals()
    batch.record_match(totals, seed, runner.match)
    for entrant_index, player in zip(seat_order, players, strict=True):
        totals.players[entrant_index].usage.add_calls(player.calls)
    return SimulationRecord(
        batch.label, seed, totals, run_directory.write_trace((batch.label, seed), runner.build_trace())
    )
