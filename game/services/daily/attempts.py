"""Playing a day's puzzle. An account or a guest has one attempt at it, which every tab shares."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import QuerySet

from game.common.structs import to_json
from game.engines.core.replies import IllegalMoveError
from game.engines.core.stop_reason import StopReason
from game.engines.puzzle.draws import Setup
from game.engines.puzzle.engine import Engine
from game.engines.puzzle.events import Start, parse_events
from game.models import Attempt, User
from game.services.daily import days
from game.services.tables import clock, limits
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.storage.transactions import write_transaction

GRACE_PERIOD = timedelta(hours=1)
"""How long after midnight a puzzle that was opened on its day may be finished, and still count."""
NEW_ATTEMPTS = limits.RateLimit("new daily puzzles from one address", 200)


class StaleMoveError(Exception):
    """A move was submitted from a page that shows an outdated state of the attempt."""


@dataclass(frozen=True)
class AttemptState:
    """A player's state in a day's puzzle. `attempt` is unsaved until their first action."""

    attempt: Attempt
    engine: Engine
    deadline: datetime

    @property
    def counts(self) -> bool:
        """Whether the attempt has counted, or would if it were finished now."""
        return self.attempt.counts and (self.attempt.finished or clock.now() < self.deadline)


def get_deadline(day: date, *time_zones: str) -> datetime:
    """Return when `day` stops counting. The latest of `time_zones` applies, so a change of zone never shortens it."""
    return max(days.get_day_end(day, time_zone) for time_zone in time_zones) + GRACE_PERIOD


def get_attempts(identity: RequestIdentity) -> QuerySet[Attempt]:
    if identity.user_id:
        return Attempt.objects.filter(user=identity.user_id)
    return Attempt.objects.filter(browser=identity.browser, user=None)


def is_first_attempt(day: date, identity: RequestIdentity) -> bool:
    """Return whether a new attempt would be the player's first. A guest's is not if `browser` has any for `day`."""
    return bool(identity.user_id) or not Attempt.objects.filter(browser=identity.browser, daily=day).exists()


def load_attempt_state(day: date, identity: RequestIdentity) -> AttemptState:
    attempt = get_attempts(identity).filter(daily=day).first() or _build_attempt(day, identity)
    return _replay_attempt(attempt, days.ensure_day_setup(day), identity)


def submit_move(day: date, identity: RequestIdentity, turn: int, form: Mapping[str, str]) -> None:
    with _edit_attempt(day, identity) as state:
        engine = state.engine
        if engine.is_over or turn != engine.turn:
            raise StaleMoveError
        try:
            engine.commit(engine.assess(0, engine.parse_form(0, form)))
        except IllegalMoveError as error:
            raise RequestError("illegal_move", str(error), 400) from None


def request_hint(day: date, identity: RequestIdentity) -> None:
    with _edit_attempt(day, identity) as state:
        if not state.engine.is_over:
            state.attempt.hinted = True


def end_attempt_unsolved(day: date, identity: RequestIdentity) -> None:
    with _edit_attempt(day, identity) as state:
        state.engine.retire_seat(0, StopReason.LEFT)


@write_transaction()
def claim_guest_attempts(browser: str, user: User) -> None:
    """Give an account the attempts that a browser made as a guest.

    A guest's attempt that is not transferred leaves the histogram. One that does not count is not transferred before
    its deadline, since it would block the account's own attempt at that day.
    """
    guest_attempts = Attempt.objects.filter(browser=browser, user=None)
    account_attempts = {attempt.daily_id: attempt for attempt in user.attempts.defer("events")}
    transferred_ids = []
    for attempt in guest_attempts.defer("events"):
        account_attempt = account_attempts.get(attempt.daily_id)
        if account_attempt is None:
            if attempt.counts or not _is_before_deadline(attempt):
                transferred_ids.append(attempt.pk)
        elif _should_replace(account_attempt, attempt):
            account_attempt.delete()
            transferred_ids.append(attempt.pk)
    guest_attempts.filter(pk__in=transferred_ids).update(user=user)
    guest_attempts.update(counts=False)


def _should_replace(account_attempt: Attempt, guest_attempt: Attempt) -> bool:
    """Return whether `guest_attempt` replaces `account_attempt`, which is for the same day.

    An account's attempt that counts is replaced only while unfinished, and only by a solved one that was begun earlier.
    So signing in neither erases the account's moves with a second try, nor ends its streak.
    """
    if not _is_counted(account_attempt):
        return _is_counted(guest_attempt) or (guest_attempt.finished and not account_attempt.finished)
    is_earlier_solution = guest_attempt.counts and guest_attempt.solved and guest_attempt.pk < account_attempt.pk
    return is_earlier_solution and not account_attempt.finished


def _is_counted(attempt: Attempt) -> bool:
    return attempt.counts and (attempt.finished or _is_before_deadline(attempt))


def _is_before_deadline(attempt: Attempt) -> bool:
    return clock.now() < get_deadline(attempt.daily_id, attempt.time_zone)


def _build_attempt(day: date, identity: RequestIdentity) -> Attempt:
    today = days.get_today(identity.time_zone)
    if day > today:
        raise days.NotOutYetError
    return Attempt(
        daily_id=day,
        browser=identity.browser,
        user_id=identity.user_id,
        events=to_json([Start()]),
        time_zone=identity.time_zone,
        counts=(day == today or day in identity.opened_puzzle_days) and is_first_attempt(day, identity),
    )


def _replay_attempt(attempt: Attempt, setup: Setup, identity: RequestIdentity) -> AttemptState:
    engine = Engine(setup)
    for event in parse_events(attempt.events):
        engine.apply(event)
    return AttemptState(attempt, engine, get_deadline(attempt.daily_id, attempt.time_zone, identity.time_zone))


@contextmanager
def _edit_attempt(day: date, identity: RequestIdentity) -> Iterator[AttemptState]:
    """Lock or create the attempt of `identity`, yield its state, and save it. An exception saves nothing."""
    setup = days.ensure_day_setup(day)
    day_attempts = get_attempts(identity).filter(daily=day)
    with write_transaction():
        if not day_attempts.exists():
            NEW_ATTEMPTS.increment(identity.address)
            # If another tab inserts it concurrently, both use the same row.
            Attempt.objects.bulk_create([_build_attempt(day, identity)], ignore_conflicts=True)
        state = _replay_attempt(day_attempts.select_for_update().get(), setup, identity)
        yield state
        attempt, engine = state.attempt, state.engine
        attempt.counts = state.counts
        attempt.events, attempt.moves = to_json(engine.events), len(engine.plays)
        attempt.finished, attempt.solved = engine.is_over, engine.stop_reason is StopReason.SOLVED
        attempt.save()
