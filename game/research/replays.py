"""The public API for reading a finished episode of any game."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from game.common.structs import JsonStruct
from game.engines.core.contract import BadReplay, GameDefinition
from game.engines.core.match import Match
from game.engines.registry import GAMES
from game.research.runner.observer import MatchObserver


class Replay:
    """A finished episode. `document` is its replay file's JSON, and seats are numbered from 0."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document
        self._game = get_replay_game(document)
        self._recording = self._game.records.read_replay(document)

    def __repr__(self) -> str:
        return f"<Replay of {self.game}: players {self.players}, scores {self.scores}>"

    @property
    def game(self) -> str:
        return self._game.key

    @property
    def players(self) -> list[str]:
        """The name of the player in each seat."""
        return list(self._recording.names)

    @property
    def scores(self) -> list[float]:
        return list(self.document["results"]["scores"])

    def observation(self, seat: int, turn: int) -> dict[str, Any]:
        """Return the observation that `seat` received at the start of `turn`. Turns are numbered from 1."""
        if seat not in range(len(self.players)):
            raise LookupError(f"There is no seat {seat}. The seats are 0 to {len(self.players) - 1}.")

        def is_turn_open(match: Match) -> bool:
            return match.get_seat_turn(seat) == turn

        match = self._game.replay_events(self._recording, is_turn_open)
        if turn < 1 or not is_turn_open(match) or not self._game.can_move(match, seat):
            raise LookupError(f"Seat {seat} had no turn {turn}. Turns are numbered from 1.")
        observation = MatchObserver(self._game, match).observe(seat, match.get_seat_view(seat))
        return msgspec.json.decode(observation, type=dict[str, Any])

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(msgspec.json.encode(self.document))


def read_replay(path: str | PathLike[str]) -> Replay:
    """Read a replay file of any game. Raises `BadReplay` if it is unreadable or fails verification."""
    document = load_replay_document(Path(path))
    verify_replay_document(document)
    return Replay(document)


def load_replay_document(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise BadReplay(error.strerror) from None
    except (ValueError, RecursionError) as error:
        raise BadReplay(f"not JSON: {error}") from None


def verify_replay_document(document: object) -> JsonStruct:
    """Return the recomputed results."""
    return get_replay_game(document).records.verify(document)


def get_replay_game(document: object) -> GameDefinition:
    games = {protocol: game for game in GAMES.values() for protocol in game.records.replay_types}
    protocol = document.get("protocol") if isinstance(document, dict) else None
    if not isinstance(protocol, str) or protocol not in games:
        raise BadReplay(f"not a replay: it must be an object whose protocol is {' or '.join(games)}")
    return games[protocol]
