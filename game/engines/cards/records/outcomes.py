"""Each seat's outcome. A team wins together, except for the seats whose players left."""

from collections.abc import Collection

from game.engines.cards.records.results import compute_results
from game.engines.cards.state import CardsState
from game.engines.cards.views import PublicView
from game.engines.core.outcomes import Outcome, SeatOutcome
from game.engines.core.stop_reason import INTERRUPTIONS, StopReason


def compute_seat_outcomes(state: CardsState, departed_seats: Collection[int]) -> list[SeatOutcome]:
    team_outcome = _get_team_outcome(state.public)
    seat_outcomes = []
    for seat_index, seat_result in enumerate(compute_results(state, state.setup.aliases).seats):
        # Older games record a resignation as a deadline, so only `departed_seats` shows that the player left.
        has_resigned = seat_result.stop_condition is StopReason.LEFT or (
            seat_index in departed_seats and seat_result.stop_condition is StopReason.DEADLINE
        )
        is_forfeit = has_resigned or (seat_index in departed_seats and team_outcome is Outcome.WON)
        seat_outcomes.append(
            SeatOutcome(
                finish=Outcome.FORFEIT if is_forfeit else team_outcome,
                place=None if is_forfeit else 1,
                score=seat_result.reward,
                counted=0.0 if is_forfeit else seat_result.reward,
                turns=seat_result.turns_used,
                forfeit="left the game" if is_forfeit else "",
            )
        )
    return seat_outcomes


def _get_team_outcome(view: PublicView) -> Outcome:
    """Return `LOST` only if no seat was stopped by the deadline or by one of `INTERRUPTIONS`."""
    if view.reason == "solved":
        return Outcome.WON
    if view.reason == "deadline" or any(standing.stop in INTERRUPTIONS for standing in view.team):
        return Outcome.CUT_SHORT
    return Outcome.LOST
