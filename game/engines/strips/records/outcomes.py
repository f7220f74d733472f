"""Each seat's outcome. The stand-in plays well, so a seat that relied on it forfeits."""

from collections.abc import Collection

from game.engines.core.outcomes import Outcome, SeatOutcome
from game.engines.strips.config import Phase
from game.engines.strips.state import StripsState


def compute_seat_outcomes(state: StripsState, departed_seats: Collection[int]) -> list[SeatOutcome]:
    is_complete = state.reason == "complete"
    forfeit_reasons = [_get_forfeit_reason(state, seat, departed_seats) for seat in range(len(state.desks))]
    ranked_scores = [
        round(standing.score, 2)
        for standing, forfeit_reason in zip(state.scoreboard, forfeit_reasons, strict=True)
        if not forfeit_reason
    ]

    def build_seat_outcome(seat: int) -> SeatOutcome:
        standing, forfeit_reason = state.scoreboard[seat], forfeit_reasons[seat]
        rank = 1 + sum(score > round(standing.score, 2) for score in ranked_scores)
        if forfeit_reason:
            outcome = Outcome.FORFEIT
        elif not is_complete:
            outcome = Outcome.CUT_SHORT
        elif rank > 1:
            outcome = Outcome.LOST
        else:
            outcome = Outcome.WON if ranked_scores.count(max(ranked_scores)) == 1 else Outcome.TIED
        return SeatOutcome(
            finish=outcome,
            place=None if forfeit_reason else rank,
            score=standing.score,
            counted=_sum_claim_penalties(state, seat) - standing.spend if forfeit_reason else standing.score,
            turns=state.turn if is_complete else state.turn - 1,
            bot_turns=len(state.desks[seat].missed),
            forfeit=forfeit_reason,
        )

    return [build_seat_outcome(seat) for seat in range(len(state.desks))]


def _sum_claim_penalties(state: StripsState, seat: int) -> float:
    """Return the sum of the seat's penalties for wrong claims, as a negative number."""
    claims = [claim for machine in state.finished for claim in machine.claims if claim.seat == seat]
    return sum(claim.amount for claim in claims if claim.amount < 0)


def _get_forfeit_reason(state: StripsState, seat: int, departed_seats: Collection[int]) -> str:
    missed_turns, schedule = state.desks[seat].missed, state.schedule
    if seat in departed_seats:
        return "left the game"
    if any(schedule[turn - 1] is Phase.TEST for turn in missed_turns):
        return "missed a test"
    return "missed over a fifth of its turns" if 5 * len(missed_turns) > len(schedule) else ""
