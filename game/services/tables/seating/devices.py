"""Moving a guest's seat to another browser. A player with an account only has to sign in there."""

from django.utils.crypto import constant_time_compare, salted_hmac

from game.models import Episode, Seat
from game.services.tables import access, limits, series
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.storage import store
from game.services.tables.table import TableDraft, TableRoster


def is_movable(table: TableRoster, seat: Seat) -> bool:
    """Return whether a guest may transfer `seat`. In a class, the teacher transfers a student's seats instead."""
    if table.done or table.episode.classroom_id:
        return False
    return seat.kind == Seat.Kind.PERSON and not seat.user_id and not seat.left


def derive_transfer_key(episode: Episode, seat: Seat) -> str:
    """Derive the key from `seat.browser`, so that it becomes invalid once the seat is transferred."""
    return salted_hmac("seat", f"{episode.code} {seat.browser}", algorithm="sha256").hexdigest()[:24]


def find_seat_by_key(table: TableRoster, key: str) -> Seat:
    for seat in table.seats:
        if is_movable(table, seat) and constant_time_compare(key, derive_transfer_key(table.episode, seat)):
            return seat
    raise RequestError("stale_link", "That link has been used, or its seat is no longer in play.", 404)


def transfer_seat_by_key(code: str, identity: RequestIdentity, key: str) -> None:
    def transfer_seat(draft: TableDraft) -> None:
        if not access.find_seat(draft, identity):
            seat = find_seat_by_key(draft, key)
            seat.has_gallery_link |= access.has_gallery_link(draft.episode, identity)
            _transfer_seat(draft, seat, identity.browser)

    store.update_table(code, transfer_seat)


def list_requestable_seats(table: TableRoster) -> list[Seat]:
    """List the seats of absent guests, or none if no host is present to approve a request."""
    person_seats = [seat for seat in table.seats if seat.kind == Seat.Kind.PERSON]
    is_host_seated = any(access.is_host_seat(table.episode, seat) for seat in person_seats)
    if is_host_seated and all(seat.absent or seat.left for seat in person_seats):
        return []
    return [seat for seat in table.seats if seat.absent and is_movable(table, seat)]


def request_seat(code: str, identity: RequestIdentity, seat_id: int) -> None:
    """Ask the host to transfer `seat_id` to this browser, for a player who has lost their original device."""
    limits.JOINS.increment(identity.address)

    def record_request(draft: TableDraft) -> None:
        if access.find_seat(draft, identity):
            raise RequestError("seated", "You already have a seat at this table.")
        if access.has_gallery_link(draft.episode, identity):
            raise RequestError(
                "has_link", "You have the gallery link, which shows the rule, so you cannot ask for a seat."
            )
        if seat_id not in [seat.pk for seat in list_requestable_seats(draft)]:
            raise RequestError("not_absent", "That seat's player is here, or has left for good.")
        for seat in draft.seats:
            if seat.pk == seat_id:
                seat.requesting_browser = identity.browser
            elif seat.requesting_browser == identity.browser:
                seat.requesting_browser = ""

    store.update_table(code, record_request)


def resolve_seat_request(code: str, host: RequestIdentity, seat_id: int, *, granted: bool) -> None:
    def apply_decision(draft: TableDraft) -> None:
        access.require_host(draft, host)
        for seat in list_requestable_seats(draft):
            if seat.pk == seat_id and seat.requesting_browser:
                if granted and not any(other.browser == seat.requesting_browser for other in draft.seats):
                    _transfer_seat(draft, seat, seat.requesting_browser)
                seat.requesting_browser = ""

    store.update_table(code, apply_decision)


def _transfer_seat(draft: TableDraft, seat: Seat, browser: str) -> None:
    if access.is_host_seat(draft.episode, seat):
        draft.episode.host_browser = browser
    if draft.episode.series:  # Transfer the series score with the seat.
        series_seats = series.get_series_seats(draft.episode).filter(browser=seat.browser, user=None)
        draft.on_save.append(lambda: series_seats.update(browser=browser))
    seat.browser, seat.requesting_browser = browser, ""
    seat.absent, seat.consecutive_missed_turns = False, 0
