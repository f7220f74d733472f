"""Recording the result of a rated game."""

from functools import partial
from textwrap import shorten

from game.models import Episode, Rating, Revision, Seat
from game.services.tables.table import TableDraft

MAX_NOTE_LENGTH = 200


def record_rated_game(draft: TableDraft) -> None:
    """Add a rated game that has just ended to its leaderboard, or set `rating_note` to the reason for not."""
    episode = draft.episode
    seat = next(seat for seat in draft.seats if seat.kind != Seat.Kind.BOT)
    if episode.ending in (Episode.Ending.STOPPED, Episode.Ending.PLAY_CLOCK):
        episode.rating_note = f"Not counted: {episode.get_ending_display().lower()}."
    elif seat.interruption:
        # This ignores the score, so that nobody can choose which results are dropped.
        episode.rating_note = shorten(f"Not counted. {seat.interruption}", MAX_NOTE_LENGTH, placeholder="…")
    elif not (seat.user_id and episode.revision_id and Revision.objects.filter(pk=episode.revision_id).exists()):
        episode.rating_note = "Not counted: its account or preset has been deleted."
    else:
        seat_outcome = draft.compute_seat_outcomes()[seat.number]
        forfeit_text = (
            f", its spending with no earnings, since the seat {seat_outcome.forfeit}" if seat_outcome.forfeit else ""
        )
        episode.rating_note = f"Counted as {draft.game.records.format_score(seat_outcome.counted)}{forfeit_text}."
        draft.on_save.append(partial(_add_to_rating, episode.revision_id, seat.user_id, seat, seat_outcome.counted))


def _add_to_rating(revision_id: int, user_id: int, seat: Seat, score: float) -> None:
    ratings = Rating.objects.select_for_update()
    rating, _ = ratings.get_or_create(revision_id=revision_id, user_id=user_id, kind=seat.kind)
    rating.add_score(seat.name, score)
