"""The distribution of results for a day's puzzle."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count

from game.models import Attempt
from game.services.daily.attempts import AttemptState


@dataclass(frozen=True, kw_only=True)
class HistogramBar:
    moves: int | None
    """None for those who ran out of moves or gave up."""
    players: int
    percent_of_longest: int
    own: bool
    """The viewer's attempt is one of these."""


def build_histogram(viewer_state: AttemptState) -> list[HistogramBar]:
    """Count the finished attempts that count, at the same puzzle as the viewer's finished one."""
    counted_attempts = Attempt.objects.filter(daily=viewer_state.attempt.daily_id, counts=True, finished=True)
    players: Counter[int | None] = Counter()
    for solved, moves, count in counted_attempts.values_list("solved", "moves").annotate(count=Count("*")):
        players[moves if solved else None] += count
    max_count = max(players.values(), default=1)
    viewer_moves = viewer_state.attempt.moves if viewer_state.attempt.solved else None
    return [
        HistogramBar(
            moves=moves,
            players=players[moves],
            percent_of_longest=round(100 * players[moves] / max_count),
            own=viewer_state.counts and moves == viewer_moves,
        )
        for moves in (*range(1, viewer_state.engine.setup.config.max_moves + 1), None)
    ]
