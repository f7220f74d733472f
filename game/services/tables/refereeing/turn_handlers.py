"""The `TurnHandler` protocol, which the `simultaneous` and `self_paced` modules implement."""

from datetime import datetime
from typing import Protocol

from game.common.structs import JsonStruct
from game.engines.core.contract import GameDefinition, SimultaneousGame
from game.models import Episode, Seat
from game.services.tables.refereeing import self_paced, simultaneous
from game.services.tables.table import SeatJob, Table, TableDraft


class TurnHandler(Protocol):
    HAS_TURN_CLOCK: bool

    def get_next_due_time(self, draft: TableDraft) -> datetime:
        """Return when the referee must next process a live table."""

    def handle_due_table(self, draft: TableDraft) -> None:
        """Process a table that has reached the time from `get_next_due_time`."""

    def list_jobs(self, table: Table) -> list[SeatJob]:
        """List the pending judge, bot and model jobs of the table's seats."""

    def record_illegal_move(self, draft: TableDraft, seat: Seat, hint: str) -> str:
        """Record a program's illegal reply, and return the hint to send to it."""

    def release_seat(self, draft: TableDraft, seat: Seat) -> None:
        """Continue the game without `seat`, which has left."""

    def end_early(self, draft: TableDraft, ending: Episode.Ending) -> None:
        """End a live table, for a reason other than its play clock."""

    def advance_turn(self, draft: TableDraft, turn: int) -> None:
        """End `turn` now, or raise `RequestError`."""

    def send_message(self, draft: TableDraft, seat: Seat, message: object, *, has_key: bool) -> None:
        """Send `message` to the table. Raise if the game has no messages, or if `message` is illegal.

        Unless `has_key`, an immediate repeat of the latest message is treated as a retry and dropped.
        """

    def is_playing(self, table: Table, seat: Seat) -> bool:
        """Return whether the seat's own game is still in progress."""

    def has_moved(self, table: Table, seat: Seat) -> bool: ...

    def is_result_pending(self, table: Table, seat: Seat, turn: int) -> bool:
        """Return whether the stored move for `turn` has an individual result that is still being computed."""

    def get_move_result(self, table: Table, seat: Seat, turn: int) -> JsonStruct | None: ...


def get_turn_handler(game: GameDefinition) -> TurnHandler:
    return simultaneous if isinstance(game, SimultaneousGame) else self_paced
