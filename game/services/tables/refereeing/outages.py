"""Detecting outages from gaps in the stored heartbeat, and extending every running clock by their duration."""

import logging
from datetime import datetime, timedelta

from django.db.models import Max

from game.models import Episode, Heartbeat
from game.services.tables import clock
from game.services.tables.storage import raw_sql
from game.services.tables.storage.transactions import write_transaction
from game.services.tables.table import TableDraft

HEARTBEAT_INTERVAL = timedelta(seconds=0.5)
MIN_OUTAGE = timedelta(seconds=2)
"""A shorter gap between heartbeats is ordinary scheduling delay."""
RECONNECT_TIME = timedelta(seconds=10)
"""The minimum that a turn has left after an outage, so that its players can reconnect."""
EXTENDED_FIELDS = ("turn_opened_at", "turn_deadline", "play_deadline", "due_at", "last_extended_turn", "version")

logger = logging.getLogger(__name__)


@write_transaction()
def record_heartbeat(*, referee: bool, web: bool) -> None:
    """Record that this process works in the given roles. If that ends an outage, extend the live tables' deadlines.

    Both happen in one transaction under a row lock, so an outage is credited exactly once, however many processes run.
    """
    locked_heartbeats = Heartbeat.objects.select_for_update()
    if not (heartbeat := locked_heartbeats.first()):
        last_activity = _get_last_activity()
        heartbeat, _ = locked_heartbeats.get_or_create(
            pk=1, defaults={"referee_at": last_activity, "web_at": last_activity}
        )
    start, now = heartbeat.available_at, clock.now()
    if referee:
        heartbeat.referee_at = max(heartbeat.referee_at, now)
    if web:
        heartbeat.web_at = max(heartbeat.web_at, now)
    if heartbeat.available_at - start >= MIN_OUTAGE:
        _extend_live_tables(start, heartbeat.available_at)
        heartbeat.referee_at = heartbeat.web_at = clock.now()  # A slow extension must not trigger another.
    heartbeat.save()


def has_unconfirmed_timeout(draft: TableDraft) -> bool:
    """Return whether a deadline has passed during what may be an outage, so that the referee must wait."""
    deadlines = (draft.episode.turn_deadline, draft.episode.play_deadline)
    expired = [deadline for deadline in deadlines if deadline and deadline <= draft.clock_time]
    if not expired or not (heartbeat := Heartbeat.objects.first()):
        return False
    return heartbeat.available_at < min(max(expired), draft.now - 2 * HEARTBEAT_INTERVAL)


def _get_last_activity() -> datetime:
    """Estimate when a site with no heartbeat yet, such as one that has just been upgraded, last worked."""
    last_change: datetime | None = Episode.objects.aggregate(last=Max("changed_at"))["last"]
    return last_change or clock.now()


def _extend_live_tables(start: datetime, end: datetime) -> None:
    """Only episode rows are read, so an unreadable table cannot block the others. Pages poll for the new versions."""
    live_episodes = Episode.objects.filter(status=Episode.Status.LIVE).exclude(paused_at__lte=start)
    episodes = list(live_episodes.defer("setup", "config").select_for_update(no_key=True).order_by("pk"))
    for episode in episodes:
        _extend_deadlines(episode, start, min(end, episode.paused_at or end))
        # `bulk_update` is six times slower, and every move waits for this transaction.
        raw_sql.update_row(episode, {name: getattr(episode, name) for name in EXTENDED_FIELDS})
    if episodes:
        seconds = (end - start).total_seconds()
        logger.info("Extended the clocks of %d tables after an outage of %.1f s.", len(episodes), seconds)


def _extend_deadlines(episode: Episode, start: datetime, end: datetime) -> None:
    """Add to each clock the part of the interval from `start` to `end` during which it was running."""
    assert episode.play_deadline is not None
    assert episode.turn_opened_at is not None

    def get_overlap(running_since: datetime) -> timedelta:
        return max(timedelta(), end - max(start, running_since))

    is_due_at_deadline = episode.due_at == (episode.turn_deadline or episode.play_deadline)
    episode.play_deadline += get_overlap(episode.play_deadline - timedelta(seconds=episode.play_seconds))
    turn_overlap = get_overlap(episode.turn_opened_at)
    episode.turn_opened_at += turn_overlap
    if episode.turn_deadline and episode.turn_seconds:
        minimum = min(RECONNECT_TIME, timedelta(seconds=episode.turn_seconds))
        episode.turn_deadline = max(episode.turn_deadline + turn_overlap, end + minimum)
    if is_due_at_deadline:
        episode.due_at = episode.turn_deadline or episode.play_deadline
    episode.last_extended_turn = episode.turn
    episode.version += 1
