"""The `TurnHandler` for self-paced games. Only the play clock applies, and there is no stand-in."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import cast

from game.common.structs import JsonStruct
from game.engines.core.contract import SelfPacedGame
from game.engines.core.match import SelfPacedMatch
from game.engines.core.outcomes import Outcome
from game.engines.core.stop_reason import StopReason
from game.models import Episode, Seat
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import deadlines, lifecycle
from game.services.tables.table import SeatJob, Table, TableDraft

HAS_TURN_CLOCK = False


def get_self_paced_game(table: Table) -> SelfPacedGame:
    return cast(SelfPacedGame, table.game)


def get_self_paced_match(table: Table) -> SelfPacedMatch:
    return cast(SelfPacedMatch, table.match)


def is_playing(table: Table, seat: Seat) -> bool:
    return get_self_paced_match(table).is_playing(seat.number)


def has_moved(table: Table, seat: Seat) -> bool:
    return seat.number in table.moves


def is_result_pending(table: Table, seat: Seat, turn: int) -> bool:
    return table.live and get_move_result(table, seat, turn) is None


def get_move_result(table: Table, seat: Seat, turn: int) -> JsonStruct | None:
    return get_self_paced_match(table).get_move_result(seat.number, turn)


def advance_turn(draft: TableDraft, turn: int) -> None:
    raise RequestError("wrong_turn", f"Seats in {draft.game.title} move at their own pace, so there is no turn to end.")


def get_next_due_time(draft: TableDraft) -> datetime:
    return deadlines.get_move_deadline(draft)


def handle_due_table(draft: TableDraft) -> None:
    lifecycle.finish_table(draft, Episode.Ending.PLAY_CLOCK)


def list_jobs(table: Table) -> list[SeatJob]:
    match = get_self_paced_match(table)
    active_seats = [seat for seat in table.seats if match.is_playing(seat.number)]
    # A bot makes its nth play only after an external seat has made n plays.
    max_external_turn = max(
        (match.get_seat_turn(seat.number) for seat in active_seats if seat.is_external), default=None
    )
    delay_seconds = 0 if table.has_external_seat else match.spectator_turn_seconds
    pending_jobs = []
    for seat in active_seats:
        turn = match.get_seat_turn(seat.number)
        if seat.number in table.moves:
            pending_jobs.append(SeatJob("judge", seat.number, turn))
        elif seat.kind == Seat.Kind.MODEL:
            pending_jobs.append(SeatJob("model", seat.number, turn, delay_seconds))
        elif seat.kind == Seat.Kind.BOT and (max_external_turn is None or turn < max_external_turn):
            pending_jobs.append(SeatJob("bot", seat.number, turn, delay_seconds))
    return pending_jobs


@contextmanager
def edit_match(draft: TableDraft) -> Iterator[SelfPacedMatch]:
    """Yield the mutable match, and finish the table afterwards if the match is over."""
    yield cast(SelfPacedMatch, draft.get_mutable_match())
    draft.episode.turn = draft.match.turn
    if draft.match.is_over:
        lifecycle.finish_table(draft, _get_ending(draft))


def _get_ending(draft: TableDraft) -> Episode.Ending:
    """Return `INTERRUPTED` if a model's failure cut the match short or lost it before its first turn, else `PLAYED`."""
    is_cut_short = any(
        result.finish == Outcome.CUT_SHORT or (result.finish == Outcome.LOST and not result.turns)
        for seat, result in zip(draft.seats, draft.compute_seat_outcomes(), strict=True)
        if seat.kind == Seat.Kind.MODEL
    )
    is_interrupted = is_cut_short and not any(seat.removed for seat in draft.seats)
    return Episode.Ending.INTERRUPTED if is_interrupted else Episode.Ending.PLAYED


def abort_broken_game(draft: TableDraft) -> None:
    if draft.live:
        end_early(draft, Episode.Ending.BROKEN)


def end_early(draft: TableDraft, ending: Episode.Ending) -> None:
    """Record each seat's stop reason first, since stopping the match itself would record a timeout."""
    match = cast(SelfPacedMatch, draft.get_mutable_match())
    for seat in draft.seats:
        match.retire_seat(seat.number, _get_stop_reason(seat), deadlines.get_elapsed_seconds(draft))
    lifecycle.finish_table(draft, ending)


def _get_stop_reason(seat: Seat) -> StopReason:
    return StopReason.LEFT if seat.left and not seat.removed else StopReason.STOPPED


def commit_assessment(draft: TableDraft, seat: Seat, assessment: JsonStruct) -> None:
    with edit_match(draft) as match:
        match.commit(assessment, deadlines.get_elapsed_seconds(draft))
        draft.moves.pop(seat.number, None)


def send_message(draft: TableDraft, seat: Seat, message: object, *, has_key: bool) -> None:
    if not has_key and get_self_paced_match(draft).is_retry(seat.number, message, deadlines.get_elapsed_seconds(draft)):
        return
    with edit_match(draft) as match:
        match.send_message(seat.number, message, deadlines.get_elapsed_seconds(draft))


def record_illegal_move(draft: TableDraft, seat: Seat, hint: str) -> str:
    with edit_match(draft) as match:
        match.record_invalid_action(seat.number, hint, deadlines.get_elapsed_seconds(draft))
    return hint


def release_seat(draft: TableDraft, seat: Seat, reason: StopReason | None = None) -> None:
    with edit_match(draft) as match:
        match.retire_seat(seat.number, reason or _get_stop_reason(seat), deadlines.get_elapsed_seconds(draft))
