"""The players of a local episode. Each instance serves one seat for one episode."""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

from msgspec import Struct, structs

from game.common.structs import JsonStruct
from game.engines.core.contract import Bot, GameDefinition, SelfPacedGame
from game.engines.core.match import Match, SelfPacedMatch
from game.research.llm import json_seat, retries, tool_seat
from game.research.llm.call import Endpoint, ModelCall
from game.research.llm.failures import ModelCallError
from game.research.llm.urls import redact_url
from game.research.runner.functions import BotFile, Decide
from game.research.runner.observer import FunctionBot

Clock = Callable[[], float]

judge_executor = ThreadPoolExecutor(4, "judge")
"""Judging takes a few milliseconds a play, and each thread that does it keeps its own sandbox workers alive."""


async def run_in_judge_thread[T](function: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(judge_executor, function)


async def execute_reply(game: SelfPacedGame, match: SelfPacedMatch, seat: int, call: ModelCall, clock: Clock) -> None:
    """Assess and execute the tool calls in `call.reply`."""
    assessment = await run_in_judge_thread(lambda: tool_seat.assess_play(game, match, seat, call))
    tool_seat.execute_tool_calls(game, match, seat, call, assessment, clock())


class Delivery(Struct):
    """A message between two seats, with its times in seconds from the start."""

    sender: int
    recipient: int
    text: str
    sent_at: float
    received_at: float


class SeatPlayer(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def calls(self) -> Sequence[ModelCall]: ...
    @property
    def deliveries(self) -> Sequence[Delivery]: ...

    async def decide_move(self, game: GameDefinition, match: Match, seat: int) -> JsonStruct | None:
        """Return the move for a simultaneous turn, or None if the player produced no legal move."""

    async def take_action(self, game: SelfPacedGame, match: SelfPacedMatch, seat: int, clock: Clock) -> None:
        """Take the seat's next action in a self-paced game."""


class LocalPlayer(ABC):
    """A player that makes its moves in this process, and so calls no model and sends no message."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.calls: list[ModelCall] = []
        self.deliveries: list[Delivery] = []

    @abstractmethod
    async def decide_move(self, game: GameDefinition, match: Match, seat: int) -> JsonStruct:
        """Choose the seat's next move, under either turn structure."""

    async def take_action(self, game: SelfPacedGame, match: SelfPacedMatch, seat: int, clock: Clock) -> None:
        move = await self.decide_move(game, match, seat)
        assessment = await run_in_judge_thread(lambda: match.assess(seat, move))
        if match.is_playing(seat):
            match.commit(assessment, clock())


class BotPlayer(LocalPlayer):
    def __init__(self, name: str, bot: Bot[JsonStruct, JsonStruct]) -> None:
        super().__init__(name)
        self.bot = bot

    async def decide_move(self, game: GameDefinition, match: Match, seat: int) -> JsonStruct:
        view = match.get_seat_view(seat)
        if isinstance(game, SelfPacedGame):  # Its bot may block on a judge.
            return await run_in_judge_thread(lambda: self.bot.choose_move(view))
        return self.bot.choose_move(view)


class FunctionPlayer(LocalPlayer):
    """The function is called on the main thread, one move at a time, so it need not be thread-safe."""

    def __init__(self, name: str, function: Decide) -> None:
        super().__init__(name)
        self.function = function

    async def decide_move(self, game: GameDefinition, match: Match, seat: int) -> JsonStruct:
        return FunctionBot(self.name, self.function, game, match, seat).choose_move(match.get_seat_view(seat))


class ModelPlayer:
    """Raises `ModelCallError` when the provider fails, since the episode would then not measure the model."""

    def __init__(self, name: str, endpoint: Endpoint, strategy: str) -> None:
        self.name, self.endpoint, self.strategy = name, endpoint, strategy
        self.make_call = retries.call_model
        self.calls: list[ModelCall] = []
        self.deliveries: list[Delivery] = []

    async def decide_move(self, game: GameDefinition, match: Match, seat: int) -> JsonStruct | None:
        prompt = game.players.build_prompt(match.get_seat_view(seat), self.strategy)
        move, calls = await json_seat.decide_move(
            self.endpoint, prompt, lambda reply: match.parse_reply(seat, reply), make_call=self.make_call
        )
        self._record_calls(calls)
        return move

    async def take_action(self, game: SelfPacedGame, match: SelfPacedMatch, seat: int, clock: Clock) -> None:
        view, requested_at = match.get_seat_view(seat), clock()
        call = await tool_seat.request_reply(
            game, view, self.endpoint, self.calls, self.strategy, make_call=self.make_call
        )
        self._record_deliveries(view, seat, call, requested_at)
        self._record_calls([call])
        if call.reply:
            await execute_reply(game, match, seat, call, clock)

    def _record_calls(self, calls: Sequence[ModelCall]) -> None:
        self.calls += calls
        last_call = calls[-1]
        if last_call.failure and not last_call.failure.is_model_fault:
            raise ModelCallError(last_call.failure, last_call.error, status=last_call.status)

    def _record_deliveries(self, view: Any, seat: int, call: ModelCall, received_at: float) -> None:
        if call.heard:
            for message in view.messages[self.calls[-1].heard if self.calls else 0 : call.heard]:
                if message.seat != seat:
                    self.deliveries.append(Delivery(message.seat, seat, message.text, message.at, received_at))


@dataclass(frozen=True)
class Entrant:
    """A participant: a model if it has `endpoint`, a user's function if it has `function`, or else a bot."""

    name: str
    endpoint: Endpoint | None = None
    strategy: str = ""
    function: Decide | None = None
    bot: str = ""
    """The bot's name, if `name` is a label."""

    @property
    def kind(self) -> str:
        if self.function:
            return "agent"
        return "model" if self.endpoint else "bot"

    @property
    def redacted_endpoint(self) -> Endpoint | None:
        """`endpoint` without the credentials in its `base_url`, for anything that is stored or printed."""
        return self.endpoint and structs.replace(self.endpoint, base_url=redact_url(self.endpoint.base_url))

    @property
    def digest(self) -> str:
        """The hash of its function's file or of its strategy, if it has either."""
        if isinstance(self.function, BotFile):
            return self.function.digest
        return hashlib.sha256(self.strategy.encode()).hexdigest() if self.strategy else ""

    def create_player(self, make_bot: Callable[[str], Bot]) -> SeatPlayer:
        if self.endpoint:
            return ModelPlayer(self.name, self.endpoint, self.strategy)
        if self.function:
            return FunctionPlayer(self.name, self.function)
        return BotPlayer(self.name, make_bot(self.bot or self.name))
