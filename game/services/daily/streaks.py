"""A player's streak and today's status. The front page shows both, so neither loads any puzzle."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from game.services.daily import days
from game.services.daily.attempts import get_attempts, get_deadline
from game.services.tables import clock
from game.services.tables.request_identity import RequestIdentity


class AttemptSummary(NamedTuple):
    """The columns of an attempt that say how far it has got."""

    counts: bool
    finished: bool
    solved: bool
    moves: int
    time_zone: str


@dataclass(frozen=True, kw_only=True)
class DailyStatus:
    """What puzzle/invitation.html takes as `daily`."""

    day: date
    attempt: AttemptSummary | None
    overdue: date | None
    """Yesterday, if its puzzle was opened on the day and can still be finished in time."""
    overdue_deadline: str
    """The local time at which `overdue` stops counting."""
    streak: int
    pairs: bool
    """Today's rule has two conditions."""


def load_daily_status(identity: RequestIdentity) -> DailyStatus:
    day = days.get_today(identity.time_zone)
    rows = get_attempts(identity).values_list("daily", *AttemptSummary._fields)
    attempts = {row[0]: AttemptSummary(*row[1:]) for row in rows}
    yesterday = day - days.DAY
    deadline = _get_pending_deadline(yesterday, attempts.get(yesterday), identity)
    counted_attempts = {attempt_day: attempt for attempt_day, attempt in attempts.items() if attempt.counts}
    return DailyStatus(
        day=day,
        attempt=attempts.get(day),
        overdue=yesterday if deadline else None,
        overdue_deadline=days.format_time(deadline, identity.time_zone) if deadline else "",
        streak=_count_streak(counted_attempts, yesterday if deadline else day, identity.time_zone),
        pairs=days.get_day_config(day).catalogue == "frontier",
    )


def _get_pending_deadline(day: date, attempt: AttemptSummary | None, identity: RequestIdentity) -> datetime | None:
    """Return the deadline of a past `day`, if `attempt` can still be finished and count."""
    is_pending = attempt.counts and not attempt.finished if attempt else day in identity.opened_puzzle_days
    deadline = get_deadline(day, identity.time_zone, attempt.time_zone if attempt else identity.time_zone)
    return deadline if is_pending and clock.now() < deadline else None


def _count_streak(attempts: dict[date, AttemptSummary], first_pending_day: date, time_zone: str) -> int:
    """Count the consecutive days solved, from the latest backwards. `attempts` has only those that count.

    A day from `first_pending_day` on can still be solved, so it does not end the streak. Nor does one date that was
    skipped by a change to a time zone further east, as by travel or after attempts that were dated in UTC.
    """
    day, length = max([first_pending_day, *attempts]), 0
    while True:
        attempt, previous = attempts.get(day), attempts.get(day - days.DAY)
        if attempt is None:
            was_skipped = previous and days.get_day_end(day, time_zone) < days.get_day_end(day, previous.time_zone)
            if day < first_pending_day and not was_skipped:
                return length
        elif attempt.solved:
            length, time_zone = length + 1, attempt.time_zone
        elif attempt.finished or day < first_pending_day:
            return length
        day -= days.DAY
