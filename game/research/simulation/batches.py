"""Batches of episodes with the same entrants. Those with no model are played in a process pool."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, replace

import msgspec

from game.common import processes
from game.common.structs import to_json
from game.engines.core import tidy_data
from game.engines.core.outcomes import Outcome
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import SEAT_COUNT, Config
from game.engines.strips.engine import Engine
from game.engines.strips.game import STRIPS
from game.research.runner.headless import play_headless_match
from game.research.runner.players import Entrant
from game.research.runner.rotation import compute_seat_order
from game.research.runner.run_directory import RunError
from game.research.simulation.saved_replays import ReplaySelector, SavedReplay
from game.research.simulation.totals import PlayerSummary, SimulationTotals

CHUNK_SIZE = 25
"""Episodes that a worker plays at a time."""
COLUMNS = {table: tidy_data.list_columns(table, [STRIPS]) for table in tidy_data.TABLE_NAMES}


@dataclass(frozen=True, kw_only=True)
class SimulationBatch:
    preset: str
    config: Config
    entrants: Sequence[Entrant]
    seeds: range
    rotate: bool = True
    table_format: str = ""
    """`csv` or `jsonl`, or empty to export no tidy tables."""
    label: str = ""
    """The prefix of each episode's id, which distinguishes the points of a sweep."""
    replay_selector: ReplaySelector | None = None

    def get_seat_order(self, seed: int) -> list[int]:
        """Return the index of the entrant in each seat."""
        return compute_seat_order(SEAT_COUNT, seed if self.rotate else 0)

    def list_seated_entrants(self, seed: int) -> list[Entrant]:
        return [self.entrants[entrant_index] for entrant_index in self.get_seat_order(seed)]

    def build_summaries(self, totals: SimulationTotals) -> list[PlayerSummary]:
        return [
            player.build_summary(entrant.name) for entrant, player in zip(self.entrants, totals.players, strict=True)
        ]

    def record_match(self, totals: SimulationTotals, seed: int, match: Engine) -> None:
        results, outcomes = match.results(match.aliases), STRIPS.records.placings(match, ())
        winners = [outcome.finish in (Outcome.WON, Outcome.TIED) for outcome in outcomes]
        for seat, entrant_index in enumerate(self.get_seat_order(seed)):
            totals.players[entrant_index].add_episode(
                score=results.scores[seat],
                spend=results.spend[seat],
                credit=results.credit[seat],
                claims=results.claims[seat],
                accuracy=results.accuracy[seat],
                win_rate=1 / sum(winners) if winners[seat] else 0.0,
                fallbacks=outcomes[seat].bot_turns,
            )
        if self.table_format:
            for table, rows in self._build_rows(seed, match).items():
                totals.tables[table] += tidy_data.serialize_rows(self.table_format, COLUMNS[table], rows)
        if self.replay_selector:
            seat = self.get_seat_order(seed).index(self.replay_selector.player)
            replay = to_json(
                STRIPS.records.build_replay(match, [entrant.name for entrant in self.list_seated_entrants(seed)])
            )
            saved_replay = SavedReplay(score=results.scores[seat], seed=seed, seat=seat, replay=replay)
            totals.kept = self.replay_selector.select_replays([*totals.kept, saved_replay])

    def _build_rows(self, seed: int, match: Engine) -> dict[str, Iterable[tidy_data.ExportRow]]:
        episode, results = f"{self.label}{seed}", msgspec.to_builtins(match.results(match.aliases))
        metadata = {
            "episode": episode,
            "game": STRIPS.key,
            "preset": self.preset,
            "kind": "simulated",
            "seed": str(seed),
        }
        players = [
            tidy_data.ExportedPlayer(
                entrant.name,
                entrant.kind,
                outcome.finish,
                outcome.place,
                outcome.turns,
                outcome.bot_turns,
                outcome.forfeit,
            )
            for entrant, outcome in zip(
                self.list_seated_entrants(seed), STRIPS.records.placings(match, ()), strict=True
            )
        ]
        return {
            "episodes": [tidy_data.build_episode_row(STRIPS, metadata, msgspec.to_builtins(self.config), results)],
            "seats": tidy_data.iter_seat_rows(episode, STRIPS, results, players),
            "moves": tidy_data.iter_move_rows(episode, STRIPS, match, players),
        }


def play_batch(batch: SimulationBatch) -> SimulationTotals:
    """Play a batch in which no entrant is a model."""
    get_catalogue(batch.config.catalogue)  # Built once for each process, and so not part of an episode's cost.
    totals = SimulationTotals()
    for seed in batch.seeds:
        entrants = batch.list_seated_entrants(seed)
        start = time.process_time()
        match = play_headless_match(STRIPS, batch.config, entrants, seed)
        totals.cpu_seconds += time.process_time() - start
        batch.record_match(totals, seed, match)
    return totals


def play_in_parallel(
    batches: Sequence[SimulationBatch], worker_count: int | None
) -> Iterator[tuple[SimulationBatch, SimulationTotals]]:
    """Yield the batches a chunk at a time, in order."""
    starts = range(0, len(batches[0].seeds), CHUNK_SIZE)
    chunks = (replace(batch, seeds=batch.seeds[start : start + CHUNK_SIZE]) for batch in batches for start in starts)
    worker_count = min(worker_count or os.cpu_count() or 1, len(batches) * len(starts))
    if worker_count == 1:
        yield from ((chunk, play_batch(chunk)) for chunk in chunks)
        return
    pool = processes.create_process_pool(worker_count)
    # The pool's own `map` would queue every chunk at once, however many there are.
    queued: deque[tuple[SimulationBatch, Future[SimulationTotals]]] = deque()
    try:
        for chunk in chunks:
            queued.append((chunk, pool.submit(play_batch, chunk)))
            if len(queued) > 2 * worker_count:
                oldest_chunk, future = queued.popleft()
                yield oldest_chunk, future.result()
        yield from ((chunk, future.result()) for chunk, future in queued)
    except BrokenExecutor:
        raise RunError("A worker process died. To see why, play with one job.") from None
    finally:
        pool.shutdown(cancel_futures=True)
