"""What a seat knows, and what it expects of the turns to come."""

from math import log2
from typing import NamedTuple

from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import Phase
from game.engines.strips.notebook import find_remaining_rules, get_candidate_rules
from game.engines.strips.views import SeatView

# Entropy is measured in bits, and one bit halves the remaining rules. Rivals choose simultaneously and tests are
# random, so neither one's strip gives a whole bit.
RIVAL_STRIP_BITS = 0.8
TEST_STRIP_BITS = 0.7


def clamp_entropy_smoothly(entropy: float) -> float:
    """Return a smooth approximation of `max(entropy, 0)`, since a forecast of zero entropy may be wrong."""
    return log2(1 + 4**entropy) / 2


class UpcomingTest(NamedTuple):
    turn: int
    rounds_away: int
    tests_before: int


class DisclosureRates(NamedTuple):
    """The results that a rival has published and hoarded, per round."""

    publish_rate: float
    hoard_rate: float


class SeatForecast:
    def __init__(self, view: SeatView) -> None:
        self.view, self.config = view, view.config
        self.catalogue = get_catalogue(view.config.catalogue)
        self.rules = find_remaining_rules(view)
        self.corkboard_rules = get_candidate_rules(view)
        for fact in view.corkboard:
            self.corkboard_rules &= self.catalogue.rules_by_verdict[fact.verdict][fact.strip]
        self.is_rule_known = self.rules.bit_count() == 1
        self.rival_rates = self._estimate_rival_rates()
        test_turns = [turn for turn in range(view.turn, view.last_turn + 1) if view.schedule[turn - 1] is Phase.TEST]
        self.tests = [
            UpcomingTest(turn, turn - view.turn - tests_before, tests_before)
            for tests_before, turn in enumerate(test_turns)
        ]

    def list_tests_after(self, turn: int) -> list[UpcomingTest]:
        """List the tests that can cite a fact published in `turn`."""
        return [test for test in self.tests if test.turn > turn]

    def count_private_results(self, seat: int) -> int:
        """Count the results from this machine that a rival has not pinned."""
        view = self.view
        count = view.scoreboard[seat].experiments - view.scoreboard[seat].published
        if view.finished:
            previous_standing = view.finished[-1].scoreboard[seat]
            count -= previous_standing.experiments - previous_standing.published
        return count

    def _estimate_rival_rates(self) -> dict[int, DisclosureRates]:
        """Estimate rates from the scoreboard, which shows a round's disclosure two turns later.

        The prior treats publishing and hoarding as equally likely.
        """
        view = self.view
        round_count = view.schedule[: max(view.first_turn - 1, view.turn - 2)].count(Phase.RESEARCH) + 0.5
        round_count -= len(view.finished)  # A finished machine's last round was never disclosed.
        return {
            seat: DisclosureRates((standing.published + 0.25) / round_count, (standing.hoarded + 0.25) / round_count)
            for seat, standing in enumerate(view.scoreboard)
            if seat != view.seat
        }
