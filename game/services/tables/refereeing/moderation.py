"""Moderation actions that an admin or a teacher can apply to a live table."""

from collections.abc import Callable
from contextlib import suppress

from django import db

from game.models import Episode, Seat
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import faults, pausing
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.seating import joining
from game.services.tables.storage import store
from game.services.tables.storage.transactions import write_transaction
from game.services.tables.table import Table, TableDraft, TableRoster


class UnreadableTableError(RequestError):
    def __init__(self) -> None:
        detail = "That table's saved game cannot be read, so nothing was done. An admin can delete it in Live tables."
        super().__init__("unreadable", detail)


def is_own_rated_game(code: str, user_id: int | None) -> bool:
    """Return whether the account, or its agent or policy, is the entrant. Stopping the game would void its result."""
    seats = Seat.objects.filter(episode__code=code, episode__kind=Episode.Kind.RATED)
    return user_id is not None and seats.filter(user=user_id).exists()


def end_turn_early(code: str, turn: int) -> None:
    """Resolve `turn` now. A repeated request names the same `turn`, so it cannot resolve the next one."""

    def advance_turn(draft: TableDraft) -> None:
        _require_live(draft)
        get_turn_handler(draft.game).advance_turn(draft, turn)

    _update_readable_table(code, advance_turn)


def remove_player(code: str, seat_id: int, *, require_playing: bool = False) -> Table:
    """Remove a seat's player permanently. If `is_required_seat` is true, stop the game instead.

    With `require_playing`, raise `RequestError` if the seat's own game has ended, so that its result is kept.
    """

    def remove_seat_player(draft: TableDraft) -> Table:
        _require_live(draft)
        seat = next((seat for seat in draft.seats if seat.pk == seat_id), None)
        if seat is None or seat.left or seat.kind == Seat.Kind.BOT:
            raise RequestError("left", "That seat no longer had a player, so nothing was done.")
        if require_playing and not get_turn_handler(draft.game).is_playing(draft, seat):
            raise RequestError("not_playing", "That player had already finished, so their result stands.")
        if is_required_seat(draft, seat):
            get_turn_handler(draft.game).end_early(draft, Episode.Ending.STOPPED)
        else:
            seat.removed = True
            joining.remove_occupant(draft, seat)
        return draft

    return _update_readable_table(code, remove_seat_player)


def is_required_seat(table: TableRoster, seat: Seat) -> bool:
    """Return whether `seat` is a rated game's entrant or a table's last player."""
    return table.episode.kind == Episode.Kind.RATED or table.is_last_player(seat)


def set_paused(code: str, *, paused: bool) -> None:
    # An unreadable table must not prevent pausing or resuming the rest of its class.
    with suppress(UnreadableTableError):
        _update_readable_table(code, pausing.pause_table if paused else pausing.resume_table)


def stop_table(code: str) -> None:
    def end_game(draft: TableDraft) -> None:
        _require_live(draft)
        get_turn_handler(draft.game).end_early(draft, Episode.Ending.STOPPED)

    _update_readable_table(code, end_game)


@write_transaction()
def delete_failed_table(code: str) -> None:
    """Delete a table that cannot be stopped, since its stored state cannot be read."""
    if not Episode.objects.filter(code=code).exclude(fault="").delete()[0]:
        raise RequestError("no_fault", "That table had recovered or been deleted, so nothing was done.")


def _update_readable_table[T](code: str, mutate: Callable[[TableDraft], T]) -> T:
    """Call `store.update_table`. If the table cannot be loaded, mark it failed and raise `UnreadableTableError`."""
    try:
        store.load_table(code)
    except RequestError, db.Error, OSError:
        raise
    except Exception as error:
        faults.mark_table_failed(code, error)
        raise UnreadableTableError from None
    return store.update_table(code, mutate)


def _require_live(draft: TableDraft) -> None:
    if not draft.live:
        raise RequestError("game_over", "That game had already ended, so nothing was done.")
