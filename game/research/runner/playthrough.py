"""Playing one episode asynchronously, so that seats can await a model."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from game.common.structs import JsonStruct
from game.engines.core.contract import GameDefinition, SelfPacedGame
from game.engines.core.match import Match, SelfPacedMatch
from game.engines.core.steppers import SimultaneousStepper, create_stepper
from game.research.llm import providers
from game.research.llm.call import ModelCall
from game.research.llm.stop_conditions import StopConditions
from game.research.runner.players import Delivery, ModelPlayer, SeatPlayer


class Trace(Struct):
    """`calls` has a list for each seat. `replay` is a replay file, or null if no setup could be created."""

    calls: list[list[ModelCall]]
    deliveries: list[Delivery]
    replay: Any


@dataclass(frozen=True, kw_only=True)
class EpisodeOptions:
    """The caller's options for an episode, beyond the game's rules."""

    stand_in: Callable[[Any, int], JsonStruct] | None = None
    """Called with `(match, seat)` to supply the move of a player that failed in a simultaneous turn."""
    stop_conditions: StopConditions = field(default_factory=StopConditions)
    deadline_seconds: float | None = None
    max_concurrent_seats: int | None = None
    """The maximum number of self-paced seats that act concurrently. None means no limit."""


class EpisodeRunner:
    def __init__(
        self, game: GameDefinition, setup: JsonStruct, players: Sequence[SeatPlayer], conditions: EpisodeOptions
    ) -> None:
        self.game, self.players, self.conditions = game, players, conditions
        self.stepper = create_stepper(game, setup)
        self.match: Match = self.stepper.match
        self.started_at = time.monotonic()
        self.reached_deadline = False

    async def play(self) -> None:
        """Raise `ModelCallError` or `UnplayableSecretError` for a lost episode. The match has ended even then."""
        try:
            for player in self.players:
                if isinstance(player, ModelPlayer):
                    await providers.get_connection(player.endpoint)
            self.started_at = time.monotonic()  # Exclude the library's import time from a team's time.
            async with asyncio.timeout(self.conditions.deadline_seconds):
                if isinstance(self.stepper, SimultaneousStepper):
                    await self._play_simultaneous_turns(self.stepper)
                else:
                    await self._play_self_paced(self.stepper.match)
        except TimeoutError:
            self.reached_deadline = not self.match.is_over  # Reaching the deadline is a normal termination.
        finally:
            if not self.match.is_over:
                self.match.stop(self._get_elapsed_seconds())

    def build_trace(self) -> Trace:
        deliveries = [delivery for player in self.players for delivery in player.deliveries]
        return Trace(
            calls=[list(player.calls) for player in self.players],
            deliveries=sorted(deliveries, key=lambda delivery: delivery.received_at),
            replay=self.game.records.build_replay(self.match, [player.name for player in self.players]),
        )

    async def _play_simultaneous_turns(self, stepper: SimultaneousStepper) -> None:
        moves: dict[int, JsonStruct] = {}

        async def collect_move(seat: int) -> None:
            move = await self.players[seat].decide_move(self.game, self.match, seat)
            if move is None:
                assert self.conditions.stand_in is not None, "A simultaneous game requires `conditions.stand_in`."
                move = self.conditions.stand_in(self.match, seat)
            moves[seat] = move

        seats = range(len(self.players))
        while not self.match.is_over:
            await self._run_concurrently(map(collect_move, seats))
            stepper.step([moves[seat] for seat in seats])

    async def _play_self_paced(self, match: SelfPacedMatch) -> None:
        game = self.game
        assert isinstance(game, SelfPacedGame)
        semaphore = asyncio.Semaphore(self.conditions.max_concurrent_seats or len(self.players))

        async def play_seat(seat: int) -> None:
            player = self.players[seat]
            while match.is_playing(seat):
                async with semaphore:
                    if match.is_playing(seat):
                        await player.take_action(game, match, seat, self._get_elapsed_seconds)
                if stop_reason := self.conditions.stop_conditions.get_stop_reason(player.calls):
                    match.retire_seat(seat, stop_reason, self._get_elapsed_seconds())

        await self._run_concurrently(map(play_seat, range(len(self.players))))

    async def _run_concurrently(self, coroutines: Iterable[Coroutine[Any, Any, None]]) -> None:
        """Run `coroutines` until all have finished, one raises, or the match is over. Cancel the rest."""
        tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
        try:
            for task in asyncio.as_completed(tasks):
                await task
                if self.match.is_over:
                    return
        finally:
            for task_to_cancel in tasks:
                task_to_cancel.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _get_elapsed_seconds(self) -> float:
        return round(time.monotonic() - self.started_at, 4)
