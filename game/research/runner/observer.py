"""The API's observation of a local match, and the bot that passes it to a function."""

import hashlib
from typing import Any

import msgspec

from game.common.structs import JsonStruct
from game.engines.core.contract import GameDefinition
from game.engines.core.match import Match
from game.engines.observation import SeatStatus, build_observation
from game.research.runner.functions import Decide, call_bot_function


class MatchObserver:
    """Describes a match as a custom table with no URL and no clocks, at which no seat has yet moved."""

    def __init__(self, game: GameDefinition, match: Match) -> None:
        self.match = match
        seat_count, config = len(match.aliases), getattr(match.setup, "config", None)
        self.table_fields: dict[str, Any] = {
            "id": hashlib.sha256(msgspec.json.encode(match.setup)).hexdigest()[:12],
            "url": "",
            "game": game.key,
            "kind": "custom",
            "preset": next((name for name, preset in game.rules.presets.items() if preset.config == config), ""),
            "status": "live",
            "gallery": "sealed",
            "sealed": False,
            "seed_typed": True,
            "turn_seconds": None,
            "play_seconds": game.rules.get_play_seconds(seat_count),
            "open_seats": 0,
            "seconds_left": None,
            "play_seconds_left": None,
            "last_call": False,
            "clock_renewed": False,
            "seats": [SeatStatus(moved=False, away=False, player=None, interruption="")] * seat_count,
            "results": None,
            "placings": None,
            "moved": False,
            "can_move": True,
            "away": False,
        }

    def observe(self, seat: int, view: JsonStruct) -> bytes:
        """Return the JSON for a seat that is to move."""
        return msgspec.json.encode(
            build_observation(view, seat=seat, turn=self.match.get_seat_turn(seat), **self.table_fields)
        )


class FunctionBot:
    """A function in one seat of one match. Its moves are parsed as the API parses an agent's."""

    def __init__(self, name: str, decide: Decide, game: GameDefinition, match: Match, seat: int) -> None:
        self.name, self.decide = name, decide
        self.game, self.match, self.seat = game, match, seat
        self.observer = MatchObserver(game, match)

    def choose_move(self, view: JsonStruct) -> JsonStruct:
        return call_bot_function(self.name, self.decide, self.observer.observe(self.seat, view), self._parse_move)

    def _parse_move(self, reply: dict[str, Any]) -> JsonStruct:
        self.game.reject_unknown_fields(reply)
        return self.match.parse_reply(self.seat, reply)
