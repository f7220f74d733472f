"""What a table's page tells its viewer about the table, apart from the game."""

from collections.abc import Iterable
from enum import StrEnum

from game.engines.core.outcomes import Outcome
from game.engines.core.screen import Panel
from game.models import Episode, Seat
from game.services.tables import access
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import attendance, devices
from game.services.tables.table import Table


class Absence(StrEnum):
    """The reason why a viewer who might expect a seat has none."""

    WATCHING = "watching"
    SIGNED_OUT = "signed-out"
    LEFT = "left"
    REMOVED = "removed"
    FREED = "freed"
    ASKED = "asked"
    """They have asked the host for a seat that they took on another device."""
    INVITED = "invited"
    """They have followed an invitation, and can take a seat."""
    LATE = "late"


def get_absence(table: Table, identity: RequestIdentity, *, watching: bool) -> Absence | None:
    seat = access.find_seat(table, identity)
    if seat and seat.removed:
        return Absence.REMOVED
    if table.done:
        # A class's students wait on a finished table's page for the next game.
        is_released = table.episode.classroom_id and not seat and access.is_evicted(table.episode, identity)
        return Absence.FREED if is_released else None
    if seat and seat.left:
        return Absence.LEFT
    if seat:
        return Absence.WATCHING if watching and table.live else None
    if access.is_signed_out(table, identity):
        return Absence.SIGNED_OUT
    if access.is_evicted(table.episode, identity):
        return Absence.FREED
    invited = table.episode.kind == Episode.Kind.CUSTOM and not watching and not access.is_host(table.episode, identity)
    if not invited:
        return None
    if identity.browser and any(other.requesting_browser == identity.browser for other in table.seats):
        return Absence.ASKED
    return Absence.LATE if table.live else Absence.INVITED


def list_seats_by_name(seats: Iterable[Seat]) -> list[dict[str, object]]:
    """List seats by their players' names, with nothing that says who sits where."""
    return [{"id": seat.pk, "name": seat.name} for seat in sorted(seats, key=str)]


def list_seats_by_alias(table: Table, seats: Iterable[Seat]) -> list[dict[str, object]]:
    """List seats as the game shows them, with nothing that says who sits there."""
    return [{"number": seat.number, "alias": table.match.aliases[seat.number], "absent": seat.absent} for seat in seats]


def get_model_failures(table: Table) -> list[tuple[str, str]]:
    """List `(seat name, reason)` for each model whose latest turn failed, or whose game an earlier failure decided."""
    failures = []
    for seat in table.seats:
        is_unfinished = seat.finish in (Outcome.FORFEIT, Outcome.CUT_SHORT)
        if reason := seat.last_failure or (seat.interruption if is_unfinished else ""):
            failures.append((seat.name, reason))
    return sorted(failures)


def build_notices_panel(table: Table, seat: Seat | None, absence: Absence | None, *, host: bool) -> Panel:
    episode = table.episode
    active_seat = seat if table.live else None
    awaited = attendance.list_replaceable_seats(table, seat, host=host)
    gave_up = bool(seat and seat.left) and episode.ending == Episode.Ending.ABANDONED  # Their end card says so.
    ended_early = table.done and episode.ending != Episode.Ending.PLAYED and not gave_up
    context = {
        "absence": absence,
        "away": active_seat and active_seat.away,
        "last_call": active_seat and episode.last_call and active_seat.number not in table.moves,
        "absent_awaited_seats": list_seats_by_alias(table, [other for other in awaited if other.absent]),
        "askable": list_seats_by_name(devices.list_requestable_seats(table))
        if absence in (Absence.INVITED, Absence.LATE)
        else [],
        "asked_for": list_seats_by_name(
            other for other in devices.list_requestable_seats(table) if host and other.requesting_browser
        ),
        "link_holder_seated": not table.done and any(other.has_gallery_link for other in table.seats),
        "model_failures": get_model_failures(table),
        "renewed": table.live and episode.last_extended_turn == episode.turn,
        "fault": table.live and bool(episode.fault),
        "cut_short": ended_early and episode.ending_text,
        "opening_terms": bool(
            active_seat
            and episode.classroom_id
            and table.match.get_seat_turn(active_seat.number) == active_seat.first_turn
        ),
        "paused": bool(episode.paused_at),
        "rating": table.done and episode.rating_note,
        "rematch": episode.rematch if seat else "",
        "rematch_status": table.rematch_status if seat else "",
    }
    return Panel("table/notices.html", context)


def get_leave_confirmation(table: Table, seat: Seat) -> str:
    """Return the confirmation prompt for leaving, which states the consequence for `seat`."""
    episode = table.episode
    if episode.kind == Episode.Kind.RATED:
        return "Leave for good? This rated game will count as a forfeit: what you have spent, with no earnings."
    if episode.kind == Episode.Kind.PRACTICE:
        return "Leave for good? That ends the game. To pause instead, close the page, and resume from the front page."
    if table.is_last_player(seat):
        return "Leave for good? That ends the game."
    if get_turn_handler(table.game).HAS_TURN_CLOCK:
        return "Leave for good? A bot will play your seat, and you cannot take it back or win."
    if get_turn_handler(table.game).is_playing(table, seat):
        return "Leave for good? Your team will play on, and you will not share in a win."
    return "Leave for good? Your team will play on."
