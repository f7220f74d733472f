"""A puzzle's results, score and export rows."""

from collections.abc import Collection, Sequence

from game.common.structs import JsonStruct
from game.engines.core.outcomes import Outcome, SeatOutcome
from game.engines.core.stop_reason import INTERRUPTIONS, StopReason
from game.engines.puzzle.views import PublicView
from game.engines.strips.strip import Strip, Verdict


class Results(JsonStruct, kw_only=True):
    """`names` and `scores` have one entry. `rule` is empty while another table is playing the same puzzle."""

    names: list[str]
    scores: list[float]
    solved: bool
    moves_used: int
    par: int
    invalid_actions: int
    stop_condition: StopReason
    rule: str


class PuzzleMoveRow(JsonStruct, kw_only=True):
    """`strip` and `verdict` are what the move showed: an experiment's result, or the answer to a wrong guess."""

    turn: int
    seat: int
    experiment: Strip
    guess: str
    solved: bool
    strip: Strip | None
    verdict: Verdict | None
    seconds: float


def compute_score(view: PublicView) -> float:
    """Solving it with the first move scores 1, and each further move costs an equal share. Not solving it scores 0."""
    return (view.moves_left + 1) / view.config.max_moves if view.stop is StopReason.SOLVED else 0.0


def compute_seat_outcomes(view: PublicView, departed_seats: Collection[int]) -> Sequence[SeatOutcome]:
    has_forfeited = bool(departed_seats) or view.stop is StopReason.LEFT
    seat_outcome = SeatOutcome(
        finish=Outcome.FORFEIT if has_forfeited else _get_outcome(view),
        place=None if has_forfeited else 1,
        score=compute_score(view),
        counted=0.0 if has_forfeited else compute_score(view),
        turns=view.moves_used,
        forfeit="gave up" if has_forfeited else "",
    )
    return [seat_outcome]


def _get_outcome(view: PublicView) -> Outcome:
    if view.stop is StopReason.SOLVED:
        return Outcome.WON
    return Outcome.CUT_SHORT if view.stop in {StopReason.DEADLINE, *INTERRUPTIONS} else Outcome.LOST
