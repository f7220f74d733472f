"""The referee's operations on one table: handling its deadlines, and running its seats' pending jobs."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import Q

from game.common.structs import JsonStruct
from game.engines.core.match import UnplayableSecretError
from game.models import Episode
from game.services.tables import clock, uploads
from game.services.tables.refereeing import outages, pausing, self_paced
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.storage import store
from game.services.tables.storage.transactions import write_transaction
from game.services.tables.table import SeatJob, Table, TableDraft

LEASE_DURATION = timedelta(seconds=6)


def list_due_tables(seconds: float) -> list[tuple[str, float]]:
    """List the code and remaining seconds of each table that is due within `seconds`."""
    due_tables = Episode.objects.filter(due_at__lte=clock.now() + timedelta(seconds=seconds)).order_by("due_at")
    return [
        (code, (due_at - clock.now()).total_seconds())
        for code, due_at in due_tables.values_list("code", "due_at")
        if due_at
    ]


def list_tables_with_jobs(referee_id: str) -> list[tuple[str, int]]:
    """List the code and version of each table with jobs that `referee_id` may run."""
    return list(Episode.objects.filter(_build_lease_filter(referee_id), has_jobs=True).values_list("code", "version"))


def process_due_table(code: str) -> tuple[Table, list[SeatJob]]:
    """Process the table if it is due, and list its jobs. Early, repeated and concurrent calls are safe."""

    def handle_due_time(draft: TableDraft) -> tuple[Table, bool]:
        is_deferred = outages.has_unconfirmed_timeout(draft)
        return (draft if is_deferred else _handle_due_time(draft)), is_deferred

    table, is_deferred = store.update_table(code, handle_due_time)
    return table, get_turn_handler(table.game).list_jobs(table) if table.episode.has_jobs and not is_deferred else []


@write_transaction()
def acquire_lease(codes: Collection[str], referee_id: str) -> bool:
    """Acquire or renew the exclusive lease on these tables' model calls, so that no call is billed twice."""
    tables = Episode.objects.filter(_build_lease_filter(referee_id), code__in=codes)
    return bool(tables.update(lease_holder=referee_id, lease_until=clock.now() + LEASE_DURATION))


def run_job(table: Table, job: SeatJob) -> None:
    """Judge a seat's stored move, or a bot's. The assessment runs outside the update, so it is never retried."""
    commit_job(table, job, assess_move(table, job))


def assess_move(table: Table, job: SeatJob) -> JsonStruct | None:
    """Assess the seat's stored move, or else its bot's. Return None if the secret rule raised an error.

    For a stored move this makes no query, so it can block in a thread that holds no database connection.
    """
    seat, episode = table.seats[job.seat], table.episode
    if not (move := table.moves.get(seat.number)):
        bot = table.game.create_bot(
            seat.name, int(episode.seed), seat.number, uploads.find_upload(table.game, episode.config)
        )
        move = bot.choose_move(table.match.get_seat_view(seat.number, sealed=table.sealed))
    try:
        return self_paced.get_self_paced_match(table).assess(seat.number, move)
    except UnplayableSecretError:
        return None


def commit_job(table: Table, job: SeatJob, assessment: JsonStruct | None) -> None:
    def commit_assessment(draft: TableDraft) -> None:
        if assessment is None:
            self_paced.abort_broken_game(draft)
        elif is_job_pending(draft, job):
            self_paced.commit_assessment(draft, draft.seats[job.seat], assessment)

    store.update_table(table.episode.code, commit_assessment)


def postpone_job(code: str, job: SeatJob, delay: timedelta) -> bool:
    """Extend the play clock by `delay`, for a job that the site has failed to run. Return whether it is pending."""

    def extend_deadline(draft: TableDraft) -> bool:
        is_pending = is_job_pending(draft, job)
        if is_pending and draft.episode.play_deadline and not draft.episode.paused_at:
            draft.episode.play_deadline += delay
        return is_pending

    return store.update_table(code, extend_deadline)


def is_job_pending(table: Table, job: SeatJob) -> bool:
    return table.live and job in get_turn_handler(table.game).list_jobs(table)


def _build_lease_filter(referee_id: str) -> Q:
    return Q(lease_holder=referee_id) | Q(lease_until=None) | Q(lease_until__lt=clock.now())


def _handle_due_time(draft: TableDraft) -> TableDraft:
    episode = draft.episode
    if episode.due_at is not None and draft.now >= episode.due_at:
        episode.fault = ""
        if draft.waiting:
            store.delete_if_waiting(draft)
        elif episode.paused_at:
            pausing.resume_table(draft)
        elif draft.now >= get_turn_handler(draft.game).get_next_due_time(draft):
            get_turn_handler(draft.game).handle_due_table(draft)
        else:  # An outage has moved the due time.
            episode.due_at = get_turn_handler(draft.game).get_next_due_time(draft)
    return draft
