"""Pausing a table's clocks, and resuming them with their remaining time."""

from datetime import timedelta

from game.services.tables.table import TableDraft

MAX_PAUSE_DURATION = timedelta(days=1)
"""The referee resumes a table after this long, so that a forgotten one still ends."""


def pause_table(draft: TableDraft) -> None:
    if draft.live and not draft.episode.paused_at:
        draft.episode.paused_at = draft.now


def resume_table(draft: TableDraft) -> None:
    episode = draft.episode
    if not (draft.live and episode.paused_at):
        return
    assert episode.turn_opened_at is not None
    assert episode.play_deadline is not None
    pause_duration = draft.now - episode.paused_at
    episode.turn_opened_at += pause_duration
    episode.play_deadline += pause_duration
    if episode.turn_deadline:
        episode.turn_deadline += pause_duration
    episode.paused_at = None
