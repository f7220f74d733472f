"""Taking, freeing and leaving seats."""

import secrets
from itertools import cycle

from game.models import Episode, Seat
from game.services.tables import access, limits
from game.services.tables.errors import RequestError
from game.services.tables.names.nicknames import deduplicate_name
from game.services.tables.refereeing import lifecycle
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import occupants
from game.services.tables.storage import store
from game.services.tables.table import TableDraft

MAX_EVICTION_HISTORY = 20
"""How many evicted players `Episode.freed` retains, so that they can be told of their eviction."""


def join_table(code: str, identity: RequestIdentity, newcomer: Seat | None = None) -> Seat:
    """Seat a person, or the agent given as `newcomer`. A person who joins twice keeps their first seat."""
    limits.JOINS.increment(identity.address)

    def assign_seat(draft: TableDraft) -> Seat:
        if newcomer is None and (seat := access.find_seat(draft, identity)):
            return seat
        open_seats = [seat for seat in draft.seats if seat.kind == Seat.Kind.OPEN]
        if draft.done:
            raise RequestError("table_full", "This game has already been played. You can make a new table.")
        if draft.live:
            raise RequestError(
                "table_full", "This game has already started, so no seat is left. You can make a new table."
            )
        # Choose at random, or the join order in the waiting room would leak the seat numbers.
        seat = secrets.choice(open_seats) if draft.episode.host_browser else open_seats[0]
        _set_occupant(seat, newcomer or occupants.build_person_seat(identity))
        if seat.kind == Seat.Kind.PERSON:
            _set_distinct_name(draft, seat, seat.name)
        seat.has_gallery_link = access.has_gallery_link(draft.episode, identity)
        draft.episode.freed = [credential for credential in draft.episode.freed if credential != identity.browser]
        lifecycle.start_if_full(draft)
        return seat

    return store.update_table(code, assign_seat)


def rename_guest(code: str, identity: RequestIdentity) -> None:
    """Give a guest's seat their new nickname, unless the game has started."""
    limits.JOINS.increment(identity.address)
    store.update_table(code, lambda draft: _apply_nickname(draft, identity))


def _apply_nickname(draft: TableDraft, identity: RequestIdentity) -> None:
    seat = access.find_seat(draft, identity)
    if draft.waiting and seat and seat.kind == Seat.Kind.PERSON and not seat.user_id and identity.name:
        _set_distinct_name(draft, seat, identity.name)


def _set_distinct_name(draft: TableDraft, seat: Seat, name: str) -> None:
    """Number `name` if it looks like another seat's, so that the player who had it first keeps it."""
    seat.name = deduplicate_name(name, (other.name for other in draft.seats if other is not seat))


def start_with_bots(code: str, host: RequestIdentity) -> None:
    """Fill the open seats with the house bots, after applying the latest nickname of `host`."""

    def fill_open_seats(draft: TableDraft) -> None:
        access.require_host(draft, host)
        _apply_nickname(draft, host)
        open_seats = [seat for seat in draft.seats if seat.kind == Seat.Kind.OPEN]
        secrets.SystemRandom().shuffle(open_seats)
        players = draft.game.players
        bot_names = players.get_newcomer_lineup(draft.config) or list(players.bots)
        for seat, bot in zip(open_seats, cycle(occupants.build_bot_seats(bot_names))):
            _set_occupant(seat, bot)
        lifecycle.start_if_full(draft)

    store.update_table(code, fill_open_seats)


def clear_seat(code: str, host: RequestIdentity, seat_id: int) -> None:
    def vacate_seat(draft: TableDraft) -> None:
        access.require_host(draft, host)
        if not draft.waiting:
            raise RequestError("started", "The game has started, so its seats are fixed.")
        for seat in draft.seats:
            if seat.pk == seat_id:
                if seat.is_external:
                    draft.episode.freed = [*draft.episode.freed[-MAX_EVICTION_HISTORY:], seat.browser or seat.token]
                _set_occupant(seat, Seat(kind=Seat.Kind.OPEN))

    store.update_table(code, vacate_seat)


def close_table(code: str, host: RequestIdentity) -> None:
    """Remove a table that has not started."""
    table = store.load_table(code)
    if not access.is_host(table.episode, host):
        raise RequestError("not_host", "Only the host can close a table.", 403)
    if not store.delete_if_waiting(table):
        raise RequestError("started", "The game has started, so the table cannot be closed.")


def leave_table(code: str, identity: RequestIdentity) -> None:
    """Leave a seat. It reopens if the game has not started, and otherwise passes to the stand-in."""
    store.update_table(code, lambda draft: remove_occupant(draft, access.require_seat(draft, identity)))


def remove_occupant_by_number(code: str, seat_number: int) -> None:
    store.update_table(code, lambda draft: remove_occupant(draft, draft.seats[seat_number]))


def remove_occupant(draft: TableDraft, seat: Seat) -> None:
    if draft.waiting:
        _transfer_host_role(draft, seat)
        _set_occupant(seat, Seat(kind=Seat.Kind.OPEN))
    elif draft.live and not seat.left:
        is_last_player = draft.is_last_player(seat)
        seat.left = True
        if is_last_player:
            get_turn_handler(draft.game).end_early(draft, Episode.Ending.ABANDONED)
        else:
            get_turn_handler(draft.game).release_seat(draft, seat)


def _transfer_host_role(draft: TableDraft, leaving_seat: Seat) -> None:
    """Choose a new host if the host leaves a friends' table. At other tables they may stay as a spectator."""
    episode = draft.episode
    other_seats = [seat for seat in draft.seats if seat.kind == Seat.Kind.PERSON and seat is not leaving_seat]
    is_friends_table = episode.own_names and episode.gallery != Episode.Gallery.LINK
    if is_friends_table and other_seats and access.is_host_seat(episode, leaving_seat):
        new_host_seat = min(other_seats, key=lambda seat: (seat.absent, seat.name))
        episode.host_browser, episode.host_user_id = new_host_seat.browser, new_host_seat.user_id


def clear_away_status(code: str, identity: RequestIdentity) -> None:
    def clear_away_flag(draft: TableDraft) -> None:
        access.require_seat(draft, identity).consecutive_missed_turns = 0

    store.update_table(code, clear_away_flag)


def _set_occupant(seat: Seat, occupant: Seat) -> None:
    for field in (
        "kind",
        "name",
        "browser",
        "token",
        "user_id",
        "model_id",
        "strategy",
        "has_gallery_link",
        "absent",
        "requesting_browser",
    ):
        setattr(seat, field, getattr(occupant, field))
