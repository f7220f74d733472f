"""Authorization for actions and views at a table. Every page, frame and API response uses this module."""

from collections.abc import Iterable

import msgspec
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from game.common.structs import JsonStruct
from game.engines.core.match import Match
from game.models import Episode, Seat
from game.services.tables.errors import RequestError
from game.services.tables.names import display_names
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.table import Table, TableRoster


class ViewPermissions(msgspec.Struct, frozen=True):
    """Selects the gallery view, a seat's view, or the public view if neither `gallery` nor `seat` is set."""

    gallery: bool = False
    seat: int | None = None
    is_gallery_blocked: bool = False
    """The viewer holds a seat, and so is denied the gallery view."""
    is_privileged: bool = False
    """This view is restricted to some viewers."""
    is_denied: bool = False
    """Every view is denied, since even the public one has evidence of a rule that other tables are playing."""

    def build_view(self, table: Table, past_match: Match | None = None) -> JsonStruct:
        """Build the view of `past_match`, an earlier state of the match, or by default of `table.match`."""
        assert not self.is_denied
        match = past_match or table.match
        if self.gallery:
            return match.get_gallery_view()
        if self.seat is None:
            return match.get_public_view(sealed=table.sealed)
        return match.get_seat_view(self.seat, sealed=table.sealed)


def derive_gallery_key(episode: Episode) -> str:
    """Derive the key from `episode.code`. It is not stored, and can be shown to the host again."""
    return salted_hmac("gallery", episode.code, algorithm="sha256").hexdigest()[:24]


def build_gallery_url(episode: Episode, origin: str) -> str:
    return f"{origin}{reverse('watch', args=[episode.code])}?key={derive_gallery_key(episode)}"


def should_show_gallery_link(table: TableRoster, identity: RequestIdentity) -> bool:
    """Return whether `identity` hosts a table with a link-only gallery, and is not playing its rule."""
    episode = table.episode
    return (
        episode.gallery == Episode.Gallery.LINK and is_host(episode, identity) and not _is_playing_rule(table, identity)
    )


def is_seat_holder(identity: RequestIdentity, seat: Seat) -> bool:
    """Return whether `seat` has the token, the browser or the account of `identity`."""
    return bool(
        (seat.token and seat.token == identity.token)
        or (seat.browser and seat.browser == identity.browser)
        or (seat.user_id and seat.user_id == identity.user_id)
    )


def is_anonymous_viewer(table: Table, identity: RequestIdentity) -> bool:
    """Return whether `identity` has the same permissions as a request with no credentials."""
    if identity.is_staff or identity.gallery_key or identity.browser_identity:
        return False
    return table.known_credentials.isdisjoint((identity.browser, identity.token, identity.user_id))


def can_see_nicknames(table: TableRoster, identity: RequestIdentity) -> bool:
    """At a listed table, only its host and its players see guests' nicknames. Others see generated names."""
    episode = table.episode
    return (
        not episode.listed or is_host(episode, identity) or any(is_seat_holder(identity, seat) for seat in table.seats)
    )


def get_visible_table(table: Table, identity: RequestIdentity) -> Table:
    """Return `table` with the names that `identity` may see."""
    return table if can_see_nicknames(table, identity) else display_names.mask_table(table)


def find_seat(table: TableRoster, identity: RequestIdentity) -> Seat | None:
    """Return the seat that `identity` plays, or None. A signed-out browser cannot play an account's seat."""
    for seat in sorted(table.seats, key=lambda seat: seat.browser != identity.browser):
        if seat.kind == Seat.Kind.AGENT and seat.token and seat.token == identity.token:
            return seat
        is_other_account = seat.user_id not in (None, identity.user_id)
        if (
            seat.kind == Seat.Kind.PERSON
            and identity.browser
            and is_seat_holder(identity, seat)
            and not is_other_account
        ):
            return seat
    return None


def require_seat(table: TableRoster, identity: RequestIdentity) -> Seat:
    if seat := find_seat(table, identity):
        return seat
    if is_evicted(table.episode, identity):
        host = "teacher" if table.episode.classroom_id else "host"
        detail = f"The {host} freed your seat, so you no longer have one at this table."
    elif not identity.browser:
        detail = "You have no seat at this table. A program sends its seat's token as a Bearer."
    elif is_signed_out(table, identity):
        detail = "You are signed out of the account that holds this seat. Sign in to play it."
    else:
        detail = "You have no seat at this table."
    raise RequestError("not_seated", detail, 403)


def is_signed_out(table: TableRoster, identity: RequestIdentity) -> bool:
    """Return whether this browser took a seat that is still in play, with an account that is not signed in."""
    return any(
        seat.kind == Seat.Kind.PERSON
        and not seat.left
        and is_seat_holder(identity, seat)
        and seat.user_id != identity.user_id
        for seat in table.seats
        if seat.user_id
    )


def is_evicted(episode: Episode, identity: RequestIdentity) -> bool:
    return (identity.browser or identity.token) in episode.freed


def is_host(episode: Episode, identity: RequestIdentity) -> bool:
    if episode.host_token and episode.host_token == identity.token:
        return True
    if episode.host_user_id:
        return episode.host_user_id == identity.user_id
    return bool(episode.host_browser) and episode.host_browser == identity.browser


def is_host_seat(episode: Episode, seat: Seat) -> bool:
    return seat.kind == Seat.Kind.PERSON and is_host(
        episode, RequestIdentity(browser=seat.browser, user_id=seat.user_id)
    )


def has_host_rights(table: TableRoster, identity: RequestIdentity) -> bool:
    """Return whether `identity` is the host, or the acting host that `_find_acting_host` selects."""
    if is_host(table.episode, identity):
        return True
    acting_host = _find_acting_host(table)
    return acting_host is not None and find_seat(table, identity) is acting_host


def require_host(table: TableRoster, identity: RequestIdentity) -> None:
    if not has_host_rights(table, identity):
        raise RequestError("not_host", "Only the host can do that. A program sends its hostToken as a Bearer.", 403)


def _find_acting_host(table: TableRoster) -> Seat | None:
    """Return the acting host's seat if the host's account is deleted, or their seat is absent or left.

    A host who never took a seat is not replaced.
    """
    episode = table.episode
    person_seats = [seat for seat in table.seats if seat.kind == Seat.Kind.PERSON]
    is_host_deleted = not (episode.host_user_id or episode.host_browser or episode.host_token)
    if not (is_host_deleted or any(is_host_seat(episode, seat) for seat in person_seats if seat.absent or seat.left)):
        return None
    return min((seat for seat in person_seats if not (seat.absent or seat.left)), key=str, default=None)


def has_gallery_link(episode: Episode, identity: RequestIdentity) -> bool:
    """Return whether the gallery is link-only, and `identity` is its host or has presented its key."""
    return episode.gallery == Episode.Gallery.LINK and (
        is_host(episode, identity) or has_gallery_key(episode, identity)
    )


def has_gallery_key(episode: Episode, identity: RequestIdentity) -> bool:
    return bool(identity.gallery_key) and constant_time_compare(identity.gallery_key, derive_gallery_key(episode))


def get_effective_gallery(table: TableRoster) -> Episode.Gallery:
    """Return the gallery mode: `OPEN` at a live table with no external player, and never `OPEN` if sealed."""
    configured_gallery = Episode.Gallery(table.episode.gallery)
    if table.sealed:
        return Episode.Gallery.SEALED if configured_gallery == Episode.Gallery.OPEN else configured_gallery
    return Episode.Gallery.OPEN if table.live and not table.has_external_seat else configured_gallery


def get_spectator_permissions(table: TableRoster, identity: RequestIdentity) -> ViewPermissions:
    if table.revealed:
        return ViewPermissions(gallery=True)
    if table.waiting:  # A spectator can still take a seat.
        return ViewPermissions()
    if _is_seated(table.seats, identity):
        return ViewPermissions(
            is_gallery_blocked=True, is_denied=table.sealed and _is_seated_in_secret_group(table, identity)
        )
    if get_effective_gallery(table) == Episode.Gallery.OPEN:
        return ViewPermissions(gallery=True)
    is_trusted = identity.is_staff or has_gallery_link(table.episode, identity)
    if table.sealed:
        can_supervise = is_trusted or is_host(table.episode, identity)
        if not can_supervise or _is_seated_in_secret_group(table, identity):
            return ViewPermissions(is_denied=True)
        return ViewPermissions(gallery=is_trusted and table.live, is_privileged=True)
    return ViewPermissions(gallery=is_trusted, is_privileged=is_trusted)


def get_player_permissions(table: TableRoster, identity: RequestIdentity) -> ViewPermissions:
    """Return the permissions of the seat that `identity` plays, and otherwise those of a spectator."""
    seat = find_seat(table, identity)
    if seat is None or (table.live and seat.left):
        return get_spectator_permissions(table, identity)
    return ViewPermissions(gallery=table.revealed, seat=seat.number, is_privileged=True)


def get_seat_permissions(table: TableRoster, identity: RequestIdentity) -> ViewPermissions:
    """Return permission for only the seat of `identity`. Raise `RequestError` if it has none."""
    return ViewPermissions(seat=require_seat(table, identity).number, is_privileged=True)


def get_replay_permissions(table: Table, seat: int | None, *, at_end: bool = False) -> ViewPermissions:
    """Return permission for `seat` in a past turn. The gallery is allowed if `seat` is None or `at_end`."""
    table.require_revealed()
    return ViewPermissions(gallery=seat is None or at_end, seat=seat)


def get_review_permissions(table: Table, identity: RequestIdentity, seat: int | None) -> ViewPermissions:
    """Return gallery permission for the review of `seat`, by default the seat of `identity`."""
    table.require_revealed()
    return ViewPermissions(gallery=True, seat=get_player_permissions(table, identity).seat if seat is None else seat)


def require_gallery(table: TableRoster, identity: RequestIdentity) -> None:
    if not get_spectator_permissions(table, identity).gallery:
        unlock_condition = "the last table that shares its rule has ended" if table.sealed else "it ends"
        raise RequestError(
            "sealed", f"That page holds this game's secrets. It opens to you when {unlock_condition}.", 403
        )


def _is_seated(seats: Iterable[Seat], identity: RequestIdentity) -> bool:
    identities = [identity, identity.browser_identity] if identity.browser_identity else [identity]
    return any(seat.is_external and is_seat_holder(candidate, seat) for seat in seats for candidate in identities)


def _is_seated_in_secret_group(table: TableRoster, identity: RequestIdentity) -> bool:
    """Return whether `identity` has a seat at another unfinished table in the same `secret_group`."""
    seats = Seat.objects.filter(episode__in=table.episode.get_sibling_episodes().filter_unfinished())
    return _is_seated(seats.only("kind", "token", "browser", "user"), identity)


def _is_playing_rule(table: TableRoster, identity: RequestIdentity) -> bool:
    return _is_seated(table.seats, identity) or (table.sealed and _is_seated_in_secret_group(table, identity))
