"""Wraps a bot or a function as a model: it records the real prompt, and its reply uses the real parser."""

from collections.abc import Callable
from dataclasses import dataclass

from game.common.structs import JsonStruct, to_json
from game.engines.core.contract import Bot, GameDefinition, SelfPacedGame
from game.engines.core.match import Match, SelfPacedMatch
from game.research.llm.call import ChatMessage, ModelCall, ToolCall
from game.research.llm.parsing import parse_reply
from game.research.runner.players import Clock, Entrant, LocalPlayer, SeatPlayer, execute_reply


@dataclass(frozen=True)
class Teacher(Entrant):
    def create_player(self, make_bot: Callable[[str], Bot]) -> SeatPlayer:
        wrapped_player = super().create_player(make_bot)
        assert isinstance(wrapped_player, LocalPlayer), (
            "A teacher must be a `LocalPlayer`: `eval` records a model's calls."
        )
        return TeacherPlayer(wrapped_player)


class TeacherPlayer(LocalPlayer):
    """Its `calls` are those of a model that had made the same moves."""

    def __init__(self, wrapped_player: LocalPlayer) -> None:
        super().__init__(wrapped_player.name)
        self.wrapped_player = wrapped_player

    async def decide_move(self, game: GameDefinition, match: Match, seat: int) -> JsonStruct:
        prompt = game.players.build_prompt(match.get_seat_view(seat), "")
        reply = ChatMessage("assistant", to_json(await self._build_reply(game, match, seat)))
        self.calls.append(ModelCall(prompt.system, [ChatMessage("user", prompt.user)], reply))
        return match.parse_reply(seat, parse_reply(reply, prompt.field))

    async def take_action(self, game: SelfPacedGame, match: SelfPacedMatch, seat: int, clock: Clock) -> None:
        prompt = game.players.build_prompt(match.get_seat_view(seat), "")
        call = ModelCall("", []) if self.calls else ModelCall(prompt.system, [ChatMessage("user", prompt.user)])
        tool, reply = game.narrator.move_tool, await self._build_reply(game, match, seat)
        arguments = {name: reply[name] for name in tool.parameters}
        call.reply = ChatMessage("assistant", calls=(ToolCall(f"call{len(self.calls) + 1:05}", tool.name, arguments),))
        self.calls.append(call)
        await execute_reply(game, match, seat, call, clock)

    async def _build_reply(self, game: GameDefinition, match: Match, seat: int) -> dict[str, object]:
        return dict(
            game.players.to_reply(match.get_seat_view(seat), await self.wrapped_player.decide_move(game, match, seat))
        )
