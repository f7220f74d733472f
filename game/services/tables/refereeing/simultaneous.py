"""The `TurnHandler` for games whose seats move simultaneously, under a turn clock."""

from datetime import datetime
from typing import Protocol, cast

from game.common.structs import JsonStruct
from game.engines.core.contract import SimultaneousGame
from game.engines.core.match import SimultaneousMatch
from game.models import Episode, Seat
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import deadlines, lifecycle
from game.services.tables.table import SeatJob, Table, TableDraft

HAS_TURN_CLOCK = True


class FallbackMove(Protocol):
    fallback: bool
    """False if the seat's player had entered all of the move, so that the stand-in added nothing."""


def list_awaited_seats(table: Table) -> list[Seat]:
    """List the seats whose moves the turn waits for. Away seats count only if all external seats are away."""
    active_seats = [seat for seat in table.seats if seat.kind != Seat.Kind.BOT and not seat.left]
    if table.is_unattended or any(seat.is_external and not seat.away for seat in active_seats):
        active_seats = [seat for seat in active_seats if not seat.away]
    return [seat for seat in active_seats if seat.number not in table.moves]


def get_next_due_time(draft: TableDraft) -> datetime:
    return (
        deadlines.get_move_deadline(draft)
        if list_awaited_seats(draft)
        else deadlines.get_earliest_resolution_time(draft)
    )


def list_jobs(table: Table) -> list[SeatJob]:
    return [
        SeatJob("model", seat.number, table.episode.turn)
        for seat in list_awaited_seats(table)
        if seat.kind == Seat.Kind.MODEL
    ]


def handle_due_table(draft: TableDraft) -> None:
    awaited_seats = list_awaited_seats(draft)
    if awaited_seats and draft.episode.turn_deadline is None:
        lifecycle.finish_table(draft, Episode.Ending.PLAY_CLOCK)
    elif not draft.episode.last_call and any(seat.is_external and not seat.away for seat in awaited_seats):
        deadlines.start_last_call(draft)
    else:
        resolve_turn(draft)


def record_illegal_move(draft: TableDraft, seat: Seat, hint: str) -> str:
    if seat.illegal_turn == draft.episode.turn:
        draft.accept_move(seat, None)
        hint += " That was the second illegal reply, so a bot moves for you this turn."
    seat.illegal_turn = draft.episode.turn
    return hint


def release_seat(draft: TableDraft, seat: Seat) -> None:
    """Do nothing: the turn no longer waits for `seat`, so the stand-in moves for it."""


def end_early(draft: TableDraft, ending: Episode.Ending) -> None:
    lifecycle.finish_table(draft, ending)


def advance_turn(draft: TableDraft, turn: int) -> None:
    if draft.episode.turn != turn:
        raise RequestError("wrong_turn", f"Turn {turn} had already ended, so nothing was done.")
    resolve_turn(draft)


def send_message(draft: TableDraft, seat: Seat, message: object, *, has_key: bool) -> None:
    raise RequestError("no_messages", f"{draft.game.title} has no messages.")


def is_playing(table: Table, seat: Seat) -> bool:
    return True


def has_moved(table: Table, seat: Seat) -> bool:
    """Return whether `seat` has a move. Always true for a bot, which chooses when the turn resolves."""
    return seat.number in table.moves or seat.kind == Seat.Kind.BOT


def is_result_pending(table: Table, seat: Seat, turn: int) -> bool:
    return False


def get_move_result(table: Table, seat: Seat, turn: int) -> None:
    """Return None: a move has no individual result. The next observation has the turn's outcome."""


def resolve_turn(draft: TableDraft) -> None:
    """Resolve the open turn now. The stand-in moves for each seat that has no move."""
    moves = [draft.moves.get(seat.number) or _choose_bot_move(draft, seat) for seat in draft.seats]
    cast(SimultaneousMatch, draft.get_mutable_match()).resolve(moves)
    draft.moves = {}
    if draft.match.is_over:
        lifecycle.finish_table(draft, Episode.Ending.PLAYED)
    elif draft.episode.play_deadline and draft.clock_time >= draft.episode.play_deadline:
        lifecycle.finish_table(draft, Episode.Ending.PLAY_CLOCK)
    else:
        deadlines.open_turn(draft)


def _choose_bot_move(draft: TableDraft, seat: Seat) -> JsonStruct:
    game = cast(SimultaneousGame[JsonStruct, JsonStruct, SimultaneousMatch, JsonStruct], draft.game)
    view, seed = draft.match.get_seat_view(seat.number, sealed=draft.sealed), int(draft.episode.seed)
    if seat.kind == Seat.Kind.BOT:
        return game.create_bot(seat.name, seed, seat.number).choose_move(view)
    move = game.build_fallback_move(view, seed, seat.number, _load_unsent_form(draft, seat))
    if not cast(FallbackMove, move).fallback:
        seat.consecutive_missed_turns = 0
        return move
    seat.fallbacks += 1
    if seat.is_external and not seat.left and seat.number not in draft.moves:
        seat.consecutive_missed_turns += 1
    return move


def _load_unsent_form(table: Table, seat: Seat) -> dict[str, str]:
    """Query `Seat.entered` for the open turn. Saving it changes no version, so a cached `seat` may be stale."""
    if seat.kind != Seat.Kind.PERSON or seat.left:
        return {}
    form: dict[str, str] = Seat.objects.filter(pk=seat.pk).values_list("entered", flat=True).first() or {}
    return form if form.get("turn") == str(table.episode.turn) else {}
