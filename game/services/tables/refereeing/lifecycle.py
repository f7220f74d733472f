"""How a table starts and ends."""

from datetime import timedelta

import msgspec

from game.models import Episode, Seat
from game.services.tables.names import display_names
from game.services.tables.refereeing import deadlines, rating
from game.services.tables.table import TableDraft


def start_if_full(draft: TableDraft) -> None:
    if draft.waiting and all(seat.kind != Seat.Kind.OPEN for seat in draft.seats):
        draft.episode.status = Episode.Status.LIVE
        draft.episode.play_deadline = draft.now + timedelta(seconds=draft.episode.play_seconds)
        if draft.episode.own_names:
            draft.setup = display_names.build_effective_setup(draft.episode, draft.seats)
        draft.get_mutable_match().begin()
        if draft.has_untimed_turns:  # Mark absent players as away, or they would block the first turn.
            for seat in draft.seats:
                seat.consecutive_missed_turns = Seat.AWAY_THRESHOLD if seat.absent else 0
        deadlines.open_turn(draft)


def finish_table(draft: TableDraft, ending: Episode.Ending) -> None:
    """Record the results, first stopping the match if it has not ended by itself."""
    if not draft.match.is_over:
        draft.get_mutable_match().stop(deadlines.get_elapsed_seconds(draft))
    # Results use aliases, so that a deleted account's name is stored only in its `Seat` rows.
    episode = draft.episode
    results = draft.match.results(draft.game.rules.match(display_names.decode_stored_setup(episode)).aliases)
    episode.status, episode.ending = Episode.Status.DONE, ending
    episode.turn_deadline = episode.play_deadline = episode.paused_at = None
    episode.results = msgspec.to_builtins(results)
    draft.moves = {}
    for seat, seat_outcome in zip(draft.seats, draft.compute_seat_outcomes(), strict=True):
        seat.score, seat.finish, seat.place = seat_outcome.score, seat_outcome.finish, seat_outcome.place
        seat.turns, seat.bot_turns, seat.forfeit = seat_outcome.turns, seat_outcome.bot_turns, seat_outcome.forfeit
    if episode.kind == Episode.Kind.RATED:
        rating.record_rated_game(draft)
