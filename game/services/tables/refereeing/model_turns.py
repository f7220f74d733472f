"""What a model's turn reads from the database, and writes to it."""

from collections.abc import Sequence
from http import HTTPStatus

import msgspec

from game.common.structs import JsonStruct, to_json
from game.engines.core.stop_reason import StopReason
from game.models import Call as CallRow
from game.models import Episode, LanguageModel, Seat
from game.research.llm import tool_seat
from game.research.llm.call import Endpoint, ModelCall
from game.research.llm.failures import FailureKind
from game.research.llm.stop_conditions import StopConditions
from game.services.tables.refereeing import deadlines, model_health, referee, self_paced
from game.services.tables.seating import allowance
from game.services.tables.seating.allowance import ModelUnavailableError
from game.services.tables.storage import store
from game.services.tables.table import SeatJob, Table, TableDraft

STOP_RULES = StopConditions(
    max_calls=tool_seat.DEFAULT_TEAM_MAX_CALLS, max_tokens=3_000_000, max_consecutive_failures=3
)
"""Tokens are capped because each call resends the conversation, which other players' messages can lengthen."""
PROVIDER_FAILURE_KINDS = (FailureKind.KEY, FailureKind.SPEND_LIMIT, FailureKind.BUSY, FailureKind.OUTAGE)
"""Failures that no strategy can cause. A strategy can cause a late or refused reply, so those count against it."""
MISSING_MODEL_STATUSES = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.GONE)
"""These mean a wrong model name or address, which no strategy can cause either."""


def list_endpoints() -> list[Endpoint]:
    return [model.endpoint for model in LanguageModel.objects.all()]


def find_endpoint(seat: Seat) -> Endpoint | None:
    model = LanguageModel.objects.filter(pk=seat.model_id or 0).first()
    return model.endpoint if model else None


def charge_call(table: Table, seat: Seat) -> ModelUnavailableError | None:
    """Charge one call to the seat's allowance, or return the error that prevents it."""
    try:
        allowance.charge_call(seat, rated=table.episode.kind == Episode.Kind.RATED)
    except ModelUnavailableError as error:
        return error
    return None


def load_calls(table: Table, seat: int) -> list[ModelCall]:
    rows = table.episode.calls.filter(seat=seat).order_by("pk").values_list("data", flat=True)
    return [msgspec.json.decode(row, type=ModelCall) for row in rows]


def store_move(
    code: str, job: SeatJob, move: JsonStruct | None, calls: Sequence[ModelCall], error: ModelUnavailableError | None
) -> None:
    """Store `calls`, which were billed, even if the turn has ended. If `move` is None, the stand-in plays."""

    def record_move(draft: TableDraft) -> None:
        seat = draft.seats[job.seat]
        _record_calls(draft, job, calls)
        if move is None and (interruption := _get_interruption_reason(calls, error)):
            seat.interruption = interruption
        if calls or error:
            seat.last_failure = "" if move else _get_failure_summary(calls, error)
        if referee.is_job_pending(draft, job):
            draft.accept_move(seat, move)

    store.update_table(code, record_move)


def store_step(
    code: str, job: SeatJob, previous_calls: Sequence[ModelCall], call: ModelCall, assessment: JsonStruct | None
) -> None:
    """Execute the tools of `call` and store it in one update, so the conversation always matches the game."""
    stop_reason = STOP_RULES.get_stop_reason([*previous_calls, call])

    def execute_tools(draft: TableDraft) -> None:
        if referee.is_job_pending(draft, job):
            if call.reply:
                with self_paced.edit_match(draft) as match:
                    game = self_paced.get_self_paced_game(draft)
                    tool_seat.execute_tool_calls(
                        game, match, job.seat, call, assessment, deadlines.get_elapsed_seconds(draft)
                    )
            if draft.live and stop_reason:
                draft.seats[job.seat].interruption = _get_interruption_reason([call], None)
                self_paced.release_seat(draft, draft.seats[job.seat], stop_reason)
        draft.seats[job.seat].last_failure = _get_failure_summary([call], None)
        _record_calls(draft, job, [call])

    store.update_table(code, execute_tools)


def store_model_unavailable(code: str, job: SeatJob, error: ModelUnavailableError) -> None:
    """Stop a seat that has no stand-in, and whose model may not be called."""

    def stop_seat(draft: TableDraft) -> None:
        if referee.is_job_pending(draft, job):
            seat = draft.seats[job.seat]
            seat.interruption = seat.last_failure = error.reason
            is_exhausted = isinstance(error, allowance.AllowanceExhaustedError)
            self_paced.release_seat(draft, seat, StopReason.ALLOWANCE if is_exhausted else StopReason.PROVIDER_ERROR)

    store.update_table(code, stop_seat)


def _get_failure_summary(calls: Sequence[ModelCall], error: ModelUnavailableError | None) -> str:
    """Return the reason that a turn's last attempt got no reply, or an empty string if it got one."""
    if calls and calls[-1].failure:
        return _summarize_failure(calls[-1])
    return error.reason if error else ""


def _summarize_failure(call: ModelCall) -> str:
    """Return a public summary of the failure of `call`. The provider's error text is for staff only."""
    if call.status in MISSING_MODEL_STATUSES:
        return "The provider did not have this model."
    return call.failure.summary if call.failure else ""


def _is_provider_fault(call: ModelCall) -> bool:
    return call.failure in PROVIDER_FAILURE_KINDS or call.status in MISSING_MODEL_STATUSES


def _get_interruption_reason(calls: Sequence[ModelCall], error: ModelUnavailableError | None) -> str:
    """Return the reason for a failed turn, or an empty string if the model may have caused the failure."""
    reasons = [_summarize_failure(call) for call in calls if _is_provider_fault(call)]
    if len(reasons) < len(calls):
        return ""
    if error:
        reasons.append(error.reason)
    return reasons[0] if reasons else ""


def _record_calls(draft: TableDraft, job: SeatJob, calls: Sequence[ModelCall]) -> None:
    seat = draft.seats[job.seat]
    for call in calls:
        if seat.user_id is None:  # Its account was deleted during the call, and `system` holds the erased strategy.
            call = msgspec.structs.replace(call, system="")
        row = CallRow(episode_id=draft.episode.pk, turn=job.turn, seat=job.seat, data=to_json(call))
        draft.on_save.append(row.save)
        seat.tokens += call.tokens_in + call.tokens_out
        seat.errors += bool(call.error)
        model_health.record_call(seat.model_id or 0, call)
