"""Creating tables."""

import random
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

import msgspec
from django.db import transaction

from game.common.structs import JsonStruct, to_json
from game.engines.core.contract import SetupError, SetupParams
from game.engines.registry import GAMES
from game.models import Episode, Preset, Revision, Seat, User
from game.models.episode import new_code
from game.services.tables import clock, limits, progress, uploads
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import deadlines, lifecycle
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.request_identity import RequestIdentity, hash_token
from game.services.tables.seating import allowance, occupants
from game.services.tables.storage import store
from game.services.tables.storage.transactions import write_transaction

DUPLICATE_WINDOW = timedelta(seconds=2)
MAX_SEED = 2**128 - 1


@dataclass(frozen=True, kw_only=True)
class TableSpec:
    preset: Preset
    seats: Sequence[Seat]
    """Unsaved, and in the host's order."""
    kind: Episode.Kind = Episode.Kind.CUSTOM
    shuffled: bool = True
    config: JsonStruct | None = None
    """The constants, if they are not the preset's."""
    revision: Revision | None = None
    """An earlier revision of the preset that has those constants."""
    turn_seconds: int | None = deadlines.DEFAULT_TURN_SECONDS
    play_seconds: int | None = None
    """None for the game's default play clock."""
    gallery: str = Episode.Gallery.SEALED
    listed: bool = True
    seed: int | None = None
    secret_group: str = ""
    """The group of tables that share a secret. A host's tables with the same explicit seed are grouped without it."""
    hints_allowed: bool = False
    own_names: bool = False
    rematch_of: str = ""
    series: str = ""
    host_token: str = ""
    level: int | None = None
    excluded_rules: Collection[str] = ()
    """The secrets that the draw excludes, unless no others remain."""


def find_preset(game: str, name: str = "") -> Preset:
    """Return a game's preset by name, or the one that Play now uses."""
    presets = list(Preset.objects.filter(game=game).select_related("current"))
    for preset in presets:
        if preset.name.lower() == name.lower() or (not name and preset.play_now):
            return preset
    raise RequestError("unknown_preset", f"Choose a preset from: {', '.join(map(str, presets))}.", 400)


def create_practice_table(identity: RequestIdentity, preset: Preset) -> Episode:
    """Create a table for `identity` with the house bots and no turn clock."""
    bots = GAMES[preset.game].players.get_newcomer_lineup(preset.config)
    return create_table(build_practice_spec(identity, preset, bots), identity)


def build_practice_spec(identity: RequestIdentity, preset: Preset, bots: Sequence[str]) -> TableSpec:
    return TableSpec(
        preset=preset,
        seats=[occupants.build_person_seat(identity), *occupants.build_bot_seats(bots)],
        kind=Episode.Kind.PRACTICE,
        turn_seconds=None,
        play_seconds=deadlines.PLAY_SECONDS_RANGE[-1],
        gallery=Episode.Gallery.OPEN,
        hints_allowed=True,
        excluded_rules=progress.load_seen_secrets(identity, GAMES[preset.game]),
    )


def create_friends_table(identity: RequestIdentity, preset: Preset) -> Episode:
    """Create an unlisted table for `identity` with no turn clock, where players use their own names."""
    open_seats = [Seat(kind=Seat.Kind.OPEN) for _ in range(GAMES[preset.game].rules.seats[-1] - 1)]
    spec = TableSpec(
        preset=preset,
        seats=[occupants.build_person_seat(identity), *open_seats],
        turn_seconds=None,
        listed=False,
        own_names=True,
    )
    return create_table(spec, identity)


def create_rated_table(identity: RequestIdentity, preset: Preset, entrant: Seat) -> Episode:
    """Create a rated table for `entrant` and the house bots. The opponents, clock and seed are not selectable."""
    game = GAMES[preset.game]
    if not game.rules.rated:
        raise RequestError("not_rated", f"{game.title} has no rated games.", 400)
    if entrant.kind == Seat.Kind.MODEL:
        allowance.require_allowance(entrant, rated=True)
    seats = [entrant, *occupants.build_bot_seats(game.players.get_lineup(preset.config))]
    # Use the maximum play clock. If it could expire first, a losing player could stall to void the result.
    spec = TableSpec(preset=preset, seats=seats, kind=Episode.Kind.RATED, play_seconds=deadlines.PLAY_SECONDS_RANGE[-1])
    return create_table(spec, identity)


@write_transaction()
def ensure_rated_seat(identity: RequestIdentity, preset: Preset, entrant: Seat) -> Seat:
    """Return the account's seat that has `entrant.token`, or else create a rated table and return `entrant`."""
    # Serialize concurrent retries.
    account = User.objects.select_for_update(no_key=True).get(pk=identity.user_id or 0)
    if entrant.token and (existing_seat := account.seats.filter(token=entrant.token).first()):
        return existing_seat
    create_rated_table(identity, preset, entrant)
    return entrant


def create_table(spec: TableSpec, host: RequestIdentity | None) -> Episode:
    """Create a table, and start it if no seat is open. If `host` is None, no limits apply."""
    game, now = GAMES[spec.preset.game], clock.now()
    if len(spec.seats) not in game.rules.seats:
        seat_range_text = " to ".join(map(str, sorted({game.rules.seats[0], game.rules.seats[-1]})))
        raise RequestError("wrong_seat_count", f"{game.title} has {seat_range_text} seats, not {len(spec.seats)}.", 400)
    if spec.own_names and any(seat.kind == Seat.Kind.MODEL for seat in spec.seats):
        raise RequestError(
            "names_in_prompt", "A table with a model uses aliases, to keep names out of its prompts.", 400
        )
    if host:
        limits.reject_if_overloaded()
        limits.NEW_TABLES.increment(host.address)
    config = spec.config or spec.preset.config
    preset_name, revision = _resolve_preset_revision(spec, config)
    seed = secrets.randbits(128) if spec.seed is None else spec.seed
    constants = msgspec.to_builtins(config)
    play_seconds = spec.play_seconds or game.rules.get_play_seconds(len(spec.seats))
    upload = uploads.find_upload(game, constants)
    try:
        setup = game.rules.draw_setup(
            SetupParams(config, seed, len(spec.seats), play_seconds, upload, spec.excluded_rules)
        )
    except SetupError as error:
        raise RequestError("cannot_draw", str(error), 400) from None
    episode = Episode(
        game=game.key,
        kind=spec.kind,
        listed=spec.listed,
        gallery=spec.gallery,
        preset_name=preset_name,
        revision=revision,
        config=constants,
        seed=str(seed),
        seed_typed=spec.seed is not None,
        secret_group=spec.secret_group,
        level=spec.level,
        hints_allowed=spec.hints_allowed,
        own_names=spec.own_names,
        rematch_of=spec.rematch_of,
        series=spec.series,
        setup=to_json(setup),
        host_token=hash_token(spec.host_token),
        turn_seconds=spec.turn_seconds if get_turn_handler(game).HAS_TURN_CLOCK else None,
        play_seconds=play_seconds,
        created_at=now,
        changed_at=now,
        due_at=now + deadlines.WAITING_ROOM_TIMEOUT,
    )
    seat_numbers = list(range(len(spec.seats)))
    if spec.shuffled:
        random.SystemRandom().shuffle(seat_numbers)
    with write_transaction():
        if host:
            if host.browser or episode.seed_typed:  # Serialize duplicate detection and `secret_group` assignment.
                Preset.objects.select_for_update(no_key=True).filter(pk=spec.preset.pk).exists()
            episode.host_browser, episode.host_user_id = host.browser, host.user_id
            episode.host_address = hash_token(host.address)
            if duplicates := _find_duplicate_tables(episode, spec):
                return duplicates[0]
            limits.check_table_capacity(host)
            if episode.seed_typed and not episode.secret_group:
                episode.secret_group = _get_seed_secret_group(episode, host)
        episode.save()
        transaction.on_commit(lambda: store.notify_dependent_tables(episode))
        for seat, number in zip(spec.seats, seat_numbers, strict=True):
            seat.episode, seat.number = episode, number
        Seat.objects.bulk_create(spec.seats)
        store.update_table(episode.code, lifecycle.start_if_full)
    return episode


def _resolve_preset_revision(spec: TableSpec, config: JsonStruct) -> tuple[str, Revision]:
    """Return the preset name and revision that match `config`, or else `CUSTOM_PRESET_NAME` and the spec's revision."""
    if spec.level:
        return f"level {spec.level}", spec.preset.revision
    if spec.revision:
        return spec.preset.name, spec.revision
    game_presets = Preset.objects.filter(game=spec.preset.game).select_related("current")
    for presets in ([spec.preset], game_presets):
        for preset in presets:
            if preset.config == config:
                return preset.name, preset.revision
    return Episode.CUSTOM_PRESET_NAME, spec.preset.revision


def _get_seed_secret_group(episode: Episode, host: RequestIdentity) -> str:
    """Return the group of the host's unfinished tables with this seed, or a new one.

    A group whose tables have all ended has revealed its secret, so it is not sealed again.
    """
    same_seed_tables = Episode.objects.filter_unfinished().filter(
        limits.build_host_filter(host), game=episode.game, seed=episode.seed
    )
    return same_seed_tables.exclude(secret_group="").values_list("secret_group", flat=True).first() or new_code()


def _find_duplicate_tables(episode: Episode, spec: TableSpec) -> list[Episode]:
    """List identical tables that the same browser created within `DUPLICATE_WINDOW`, as by a double click."""
    if not episode.host_browser:
        return []
    compared_fields = [
        "host_browser",
        "kind",
        "revision_id",
        "gallery",
        "listed",
        "turn_seconds",
        "play_seconds",
        "rematch_of",
    ]
    compared_fields += ["own_names", "level", "seed" if episode.seed_typed else "seed_typed"]
    recent_tables = Episode.objects.filter_unfinished().filter(
        changed_at__gt=episode.created_at - DUPLICATE_WINDOW,
        created_at__gt=episode.created_at - DUPLICATE_WINDOW,
        **{name: getattr(episode, name) for name in compared_fields},
    )
    seats = [(seat.kind, seat.name) for seat in spec.seats]
    return [
        candidate
        for candidate in recent_tables
        if list(candidate.seats.order_by("pk").values_list("kind", "name")) == seats
    ]
