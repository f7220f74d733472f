"""Tracking which players are connected to a custom table, and continuing without absent ones."""

from collections.abc import Container, Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from game.models import Episode, Seat
from game.services.tables import access, clock
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import simultaneous
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.storage import store
from game.services.tables.table import Table, TableDraft

ABSENCE_TIMEOUT = timedelta(seconds=6)
"""A player with no page open for this long is absent. A reload takes less."""
IDLE_TURN_TIMEOUT = timedelta(minutes=1)
"""How long a connected player may delay a turn before they can be marked as away."""

disconnected_since: dict[tuple[str, int], datetime] = {}
"""By table code and seat number: when this process first found the player disconnected."""


def update_attendance(tables: list[Table], connections: Mapping[str, tuple[Container[int], int]]) -> None:
    """Update `Seat.absent` from `connections`, each table's connected seats. Call this every few seconds."""
    now, previous_times = clock.now(), dict(disconnected_since)
    disconnected_since.clear()
    for table in tables:
        code = table.episode.code
        if table.done or table.episode.kind != Episode.Kind.CUSTOM or code not in connections:
            continue
        absent_seats = set()
        for seat in table.seats:
            if seat.kind == Seat.Kind.PERSON and seat.number not in connections[code][0]:
                since = disconnected_since[code, seat.number] = previous_times.get((code, seat.number), now)
                if seat.absent or now - since >= ABSENCE_TIMEOUT:
                    absent_seats.add(seat.number)
        if absent_seats != {seat.number for seat in table.seats if seat.absent}:
            _mark_absent_seats(table, absent_seats)


def _mark_absent_seats(table: Table, absent_seats: set[int]) -> None:
    def mark_seats_absent(draft: TableDraft) -> None:
        # In a newer version, the seats may have different players.
        if draft.episode.version == table.episode.version:
            for seat in draft.seats:
                seat.absent = seat.number in absent_seats
                if not seat.absent:
                    seat.requesting_browser = ""

    with suppress(RequestError):  # The table has just been closed.
        store.update_table(table.episode.code, mark_seats_absent)


def list_replaceable_seats(table: Table, viewer_seat: Seat | None, *, host: bool) -> list[Seat]:
    """List the awaited seats that a viewer may mark as away: any if `is_host`, and otherwise the host's."""
    if not (table.has_untimed_turns and (host or viewer_seat)):
        return []
    awaited_seats = [
        seat
        for seat in simultaneous.list_awaited_seats(table)
        if seat.is_external and not seat.away and seat is not viewer_seat
    ]
    return [seat for seat in awaited_seats if host or access.is_host_seat(table.episode, seat)]


def mark_player_away(code: str, identity: RequestIdentity, seat_number: int) -> None:
    """Mark a player as away, so that the stand-in moves for them until they come back."""

    def set_away_flag(draft: TableDraft) -> None:
        is_host, viewer_seat = access.has_host_rights(draft, identity), access.find_seat(draft, identity)
        replaceable_seats = list_replaceable_seats(
            draft, viewer_seat if viewer_seat and not viewer_seat.left else None, host=is_host
        )
        seat = next((seat for seat in replaceable_seats if seat.number == seat_number), None)
        if seat is None:
            raise RequestError(
                "not_awaited", "The turn is not waiting for that player, or it is not for you to decide."
            )
        assert draft.episode.turn_opened_at is not None
        if not seat.absent and draft.now - draft.episode.turn_opened_at < IDLE_TURN_TIMEOUT:
            raise RequestError("too_soon", "That player is here. Give them a minute for this turn first.")
        seat.consecutive_missed_turns = Seat.AWAY_THRESHOLD

    store.update_table(code, set_away_flag)
