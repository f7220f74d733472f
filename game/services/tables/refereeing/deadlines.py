"""A table's turn and play deadlines."""

from datetime import datetime, timedelta

from game.services.tables.table import Table, TableDraft

TURN_SECONDS_RANGE = range(1, 3601)
PLAY_SECONDS_RANGE = range(1, 86_401)
DEFAULT_TURN_SECONDS = 90
WAITING_ROOM_TIMEOUT = timedelta(days=1)


def open_turn(draft: TableDraft) -> None:
    episode = draft.episode
    episode.turn = draft.match.turn
    episode.turn_opened_at = draft.clock_time
    episode.last_call = False
    has_turn_clock = episode.turn_seconds and any(seat.kind != "bot" for seat in draft.seats)
    episode.turn_deadline = draft.clock_time + timedelta(seconds=episode.turn_seconds or 0) if has_turn_clock else None


def start_last_call(draft: TableDraft) -> None:
    assert draft.episode.turn_seconds
    draft.episode.last_call = True
    draft.episode.turn_deadline = draft.now + timedelta(seconds=draft.episode.turn_seconds / 6)


def get_move_deadline(table: Table) -> datetime:
    """Return when a live table stops waiting for moves."""
    deadline_at = table.episode.turn_deadline or table.episode.play_deadline
    assert deadline_at is not None
    return deadline_at


def get_earliest_resolution_time(table: Table) -> datetime:
    """Return when the turn may resolve. If only bots are playing, `match.spectator_turn_seconds` delays it."""
    assert table.episode.turn_opened_at is not None
    delay = 0 if table.has_external_seat and not table.is_unattended else table.match.spectator_turn_seconds
    return table.episode.turn_opened_at + timedelta(seconds=delay)


def get_elapsed_seconds(draft: TableDraft) -> float:
    """Return the seconds that have elapsed on the play clock."""
    assert draft.episode.play_deadline is not None
    return round(draft.episode.play_seconds - (draft.episode.play_deadline - draft.clock_time).total_seconds(), 3)


def get_remaining_seconds(deadline_at: datetime | None, now: datetime) -> float | None:
    return None if deadline_at is None else max(0.0, round((deadline_at - now).total_seconds(), 1))
