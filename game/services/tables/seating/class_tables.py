"""The tables of a class: creating all those of one game, and changing their players.

Such a table has constants and no preset, so no page or response can reveal the name of its treatment.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from game.common.structs import JsonStruct, to_json
from game.engines.core.contract import GameDefinition, SetupError, SetupParams
from game.models import Classroom, Episode, Seat
from game.services.tables import clock, limits, uploads
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import lifecycle
from game.services.tables.request_identity import RequestIdentity, hash_token
from game.services.tables.seating.joining import MAX_EVICTION_HISTORY
from game.services.tables.storage import store
from game.services.tables.table import Table, TableDraft


@dataclass(frozen=True, kw_only=True)
class ClassTableSpec:
    game: GameDefinition
    config: JsonStruct
    seed: int
    seats: Sequence[Seat]
    """Unsaved and in order, with none open."""
    turn_seconds: int | None
    play_seconds: int
    secret_group: str
    hints_allowed: bool


def create_class_tables(
    classroom: Classroom, teacher: RequestIdentity, specs: Sequence[ClassTableSpec]
) -> list[Episode]:
    """Start the tables of a class's latest game."""
    limits.check_class_capacity(teacher, len(specs))
    drafts = [_build_started_draft(classroom, teacher, spec) for spec in specs]
    store.create_tables(drafts)
    return [draft.episode for draft in drafts]


def replace_bot(code: str, seat_number: int, person: Seat) -> int | None:
    """Put `person` in a bot's seat. Return their first turn, or None if the game ended or the seat is taken."""

    def reassign_seat(draft: TableDraft) -> int | None:
        seat = draft.seats[seat_number]
        if not (draft.live and seat.kind == Seat.Kind.BOT):
            return None
        seat.kind, seat.name, seat.browser = person.kind, person.name, person.browser
        seat.first_turn = draft.match.get_seat_turn(seat_number)
        return seat.first_turn

    return store.update_table(code, reassign_seat)


def move_to_browser(code: str, seat_number: int, browser: str) -> None:
    """Give seat `number` to `browser`. The previous browser is recorded in `freed`, so that its page says why."""

    def update_browser(draft: TableDraft) -> None:
        seat = draft.seats[seat_number]
        draft.episode.freed = [*draft.episode.freed[-MAX_EVICTION_HISTORY:], seat.browser]
        seat.browser, seat.consecutive_missed_turns = browser, 0

    store.update_table(code, update_browser)


def mark_away(code: str, seat_number: int) -> None:
    """Have the stand-in move for a player until they come back."""

    def set_away_flag(draft: TableDraft) -> None:
        if draft.live:
            draft.seats[seat_number].consecutive_missed_turns = Seat.AWAY_THRESHOLD

    store.update_table(code, set_away_flag)


def _build_started_draft(classroom: Classroom, teacher: RequestIdentity, spec: ClassTableSpec) -> TableDraft:
    game, now = spec.game, clock.now()
    constants = msgspec.to_builtins(spec.config)
    setup_params = SetupParams(
        spec.config, spec.seed, len(spec.seats), spec.play_seconds, uploads.find_upload(game, constants)
    )
    try:
        setup = game.rules.draw_setup(setup_params)
    except SetupError as error:
        raise RequestError("cannot_draw", str(error), 400) from None
    episode = Episode(
        game=game.key,
        kind=Episode.Kind.CLASS,
        classroom_id=classroom.code,
        class_game=classroom.games_started,
        listed=False,
        gallery=Episode.Gallery.SEALED,
        preset_name=Episode.CUSTOM_PRESET_NAME,
        config=constants,
        seed=str(spec.seed),
        secret_group=spec.secret_group,
        hints_allowed=spec.hints_allowed,
        setup=to_json(setup),
        host_browser=teacher.browser,
        host_user_id=teacher.user_id,
        host_address=hash_token(teacher.address),
        turn_seconds=spec.turn_seconds,
        play_seconds=spec.play_seconds,
        created_at=now,
    )
    for number, seat in enumerate(spec.seats):
        seat.number = number
    table = Table(
        episode=episode, seats=list(spec.seats), sealed=False, setup=setup, match=game.rules.match(setup), moves={}
    )
    draft = TableDraft.from_table(table, now)
    lifecycle.start_if_full(draft)
    return draft
