"""Rematches: the Play again action, with the same players."""

from dataclasses import replace

from game.models import Episode, Preset, Seat
from game.services.tables import access
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import allowance, creation, joining, levels, occupants
from game.services.tables.storage import store
from game.services.tables.storage.transactions import write_transaction
from game.services.tables.table import Table, TableDraft


def join_or_create_rematch(code: str, identity: RequestIdentity) -> str:
    """Return the code of the rematch table. The first request creates it, and later ones join it.

    A player who requests it after it has started without them gets a new table.
    """
    table = store.load_table(code)
    own_seat = access.require_seat(table, identity)
    identity = replace(identity, name=identity.name or own_seat.name)  # A guest on a new device has no nickname there.
    table.require_done()
    if table.episode.classroom_id:
        raise RequestError("in_class", "In a class, the teacher starts the next game.")
    if table.episode.level:
        return levels.create_level_table(identity, table.game, table.episode.level).code
    revision = table.episode.revision
    preset = creation.find_preset(table.episode.game, revision.preset.name if revision else "")
    if table.episode.kind == Episode.Kind.PRACTICE:
        return creation.create_practice_table(identity, preset).code
    if table.episode.kind == Episode.Kind.RATED and identity.user_id:
        return creation.create_rated_table(identity, preset, occupants.build_person_seat(identity)).code
    with write_transaction():
        rematch_table = _load_rematch_table(code)
        if rematch_table and rematch_table.live and access.find_seat(rematch_table, identity):
            return rematch_table.episode.code
        if rematch_table is None or not rematch_table.waiting:
            return _create_rematch_table(table, preset, identity)
    joining.join_table(rematch_table.episode.code, identity)
    return rematch_table.episode.code


def _load_rematch_table(code: str) -> Table | None:
    """Load the latest rematch table, if it still exists. The row lock serializes concurrent requests."""
    rematch = Episode.objects.select_for_update().get(code=code).rematch
    return store.load_table(rematch) if Episode.objects.filter(code=rematch).exists() else None


def _create_rematch_table(table: Table, preset: Preset, identity: RequestIdentity) -> str:
    rematch_code = creation.create_table(_build_rematch_spec(table, preset, identity), identity).code

    def link_rematch(draft: TableDraft) -> None:
        draft.episode.rematch = rematch_code

    store.update_table(table.episode.code, link_rematch)
    return rematch_code


def _get_rematch_seat(previous_seat: Seat, host: RequestIdentity) -> Seat:
    """Return an open seat for a closed or deleted model. Raise if a model is temporarily unavailable."""
    seat = occupants.copy_seat_for_rematch(previous_seat, host)
    if seat.kind == Seat.Kind.MODEL:
        if not allowance.is_model_available(seat):
            return Seat(kind=Seat.Kind.OPEN)
        allowance.require_allowance(seat)
    return seat


def _build_rematch_spec(table: Table, preset: Preset, identity: RequestIdentity) -> creation.TableSpec:
    episode, own_seat = table.episode, access.require_seat(table, identity)
    other_seats = [seat for seat in table.seats if seat is not own_seat]
    seats = [_get_rematch_seat(seat, identity) for seat in other_seats]
    # The requester becomes the host, and a player must not gain a gallery link that way.
    gains_link = episode.gallery == Episode.Gallery.LINK and not access.is_host(episode, identity)
    return creation.TableSpec(
        preset=preset,
        seats=[occupants.build_person_seat(identity), *sorted(seats, key=str)],
        config=table.config,
        revision=None if episode.preset_name == Episode.CUSTOM_PRESET_NAME else episode.revision,
        hints_allowed=episode.hints_allowed,
        own_names=episode.own_names,
        rematch_of=episode.code,
        series=episode.series or episode.code,
        turn_seconds=episode.turn_seconds,
        play_seconds=episode.play_seconds,
        gallery=Episode.Gallery.SEALED if gains_link else episode.gallery,
        listed=episode.listed and not any(seat.kind == Seat.Kind.OPEN for seat in seats),
    )
