"""The engine protocols: one episode in memory, with simultaneous or self-paced turns."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from game.common.structs import JsonStruct


class UnplayableSecretError(ValueError):
    """The secret failed to run, so its episode cannot continue."""


class SandboxError(RuntimeError):
    """The sandbox failed for a reason unrelated to the code that it ran. There is no verdict, so retry later."""


class ScoredResults(Protocol):
    @property
    def scores(self) -> Sequence[float]: ...


class Match(Protocol):
    """Playing appends to `events`, and `apply` replays a stored event. A returned view is never mutated.

    `at` is the episode's elapsed play time in seconds. `sealed` means that another table is still playing the same
    secret, so a view or result must reveal nothing about it, even after this match ends.
    """

    @property
    def setup(self) -> JsonStruct: ...
    @property
    def events(self) -> Sequence[JsonStruct]: ...
    @property
    def aliases(self) -> Sequence[str]: ...
    @property
    def turn(self) -> int:
        """The whole table's 1-based turn number, which indexes the steps of a replay."""

    @property
    def is_over(self) -> bool: ...
    @property
    def spectator_turn_seconds(self) -> int:
        """The seconds that a spectator needs to follow a turn."""

    def get_seat_turn(self, seat: int) -> int: ...
    def apply(self, event: Any) -> None: ...
    def begin(self) -> None: ...
    def parse_reply(self, seat: int, reply: Mapping[str, object]) -> JsonStruct:
        """Parse a program's reply into the seat's next move, or raise `IllegalMoveError`."""

    def parse_form(self, seat: int, form: Mapping[str, str]) -> JsonStruct:
        """Parse a person's move form into the seat's next move, or raise `IllegalMoveError`."""

    def stop(self, at: float = 0.0) -> None: ...
    def get_public_view(self, *, sealed: bool = False) -> JsonStruct: ...
    def get_seat_view(self, seat: int, *, sealed: bool = False) -> JsonStruct: ...
    def get_gallery_view(self) -> JsonStruct: ...
    def results(self, names: Sequence[str], *, sealed: bool = False) -> ScoredResults: ...


class SimultaneousMatch(Match, Protocol):
    """A match in which all seats move simultaneously."""

    def resolve(self, moves: Sequence[Any]) -> None: ...


class SelfPacedMatch(Match, Protocol):
    """A match in which each seat moves independently."""

    def is_playing(self, seat: int) -> bool: ...
    def assess(self, seat: int, move: Any) -> JsonStruct:
        """Evaluate `move` without mutating the match.

        May be slow, or raise `UnplayableSecretError` or `SandboxError`.
        """

    def commit(self, assessment: Any, at: float) -> object: ...
    def get_move_result(self, seat: int, turn: int) -> JsonStruct | None: ...
    def record_invalid_action(self, seat: int, hint: str, at: float) -> None: ...
    def send_message(self, seat: int, message: object, at: float) -> None: ...
    def is_retry(self, seat: int, message: object, at: float) -> bool:
        """Return whether a message with no idempotency key repeats the team's latest, which `seat` has just sent."""

    def retire_seat(self, seat: int, reason: Any, at: float) -> None: ...
