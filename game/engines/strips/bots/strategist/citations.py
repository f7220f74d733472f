"""Estimates of the credit that a fact would earn from neighbouring test strips."""

from math import ceil

import numpy as np

from game.engines.strips.bots.strategist.arrays import (
    NEIGHBOUR_INDICES,
    BoolArray,
    FloatArray,
    build_strip_mask,
    get_truth_tables,
)
from game.engines.strips.bots.strategist.forecast import SeatForecast
from game.engines.strips.config import SEAT_COUNT
from game.engines.strips.strip import NEIGHBOURS, STRIP_INDICES, STRIPS, Strip

MAX_SAMPLED_RULES = 68
"""All of the classic catalogue, and enough of a larger one."""
NON_NEIGHBOUR_PROBABILITY = 1 - len(NEIGHBOURS[STRIPS[0]]) / len(STRIPS)
"""The probability that a random strip is not a neighbour of a given strip."""


class CitationEstimator:
    """Tracks the strips that future tests may contain, and the seats with a citable fact for each."""

    def __init__(self, forecast: SeatForecast) -> None:
        self.forecast, view = forecast, forecast.view
        authors = [fact.author for fact in view.corkboard if fact.author is not None]
        strip_indices = [STRIP_INDICES[fact.strip] for fact in view.corkboard if fact.author is not None]
        self.pinned_mask = build_strip_mask(fact.strip for fact in view.corkboard)
        coverage = np.zeros((SEAT_COUNT, len(STRIPS)), bool)
        coverage[authors, NEIGHBOUR_INDICES[strip_indices].T] = True
        self.own_coverage = coverage[view.seat]
        self.rival_author_counts = coverage.sum(0) - self.own_coverage
        self.testable_mask = self._build_testable_mask()
        truth_tables = get_truth_tables(forecast.catalogue, forecast.rules)
        self.sampled_truth_tables = truth_tables[:: ceil(len(truth_tables) / MAX_SAMPLED_RULES)]
        self.test_probabilities = self._estimate_test_probabilities()

    def estimate_credit(self, strip: Strip) -> float:
        """Estimate the credit from publishing `strip` this turn."""
        return float(
            self._estimate_coverage_gains(self.forecast.view.turn)[NEIGHBOUR_INDICES[STRIP_INDICES[strip]]].sum()
        )

    def mark_pinned(self, strip: Strip) -> None:
        self.pinned_mask[STRIP_INDICES[strip]] = True
        self.own_coverage[NEIGHBOUR_INDICES[STRIP_INDICES[strip]]] = True

    def estimate_all_credits(self) -> FloatArray:
        """Estimate each strip's credit, if it were run now and published next turn."""
        neighbour_gains: FloatArray = self._estimate_coverage_gains(self.forecast.view.turn + 1)[NEIGHBOUR_INDICES].sum(
            1
        )
        return neighbour_gains + self._estimate_exclusion_gains()

    def _build_testable_mask(self) -> BoolArray:
        """Mask the strips not known to be used, plus those of earlier tests if the unused ones will run out."""
        view = self.forecast.view
        tested_mask = build_strip_mask(strip for test in [*view.tests, view.test] if test for strip in test.strips)
        unused_mask = ~(tested_mask | self.pinned_mask | build_strip_mask(result.strip for result in view.desk.log))
        return (
            unused_mask
            if unused_mask.sum() >= view.config.test_strips * len(self.forecast.tests)
            else unused_mask | tested_mask
        )

    def _estimate_test_probabilities(self) -> FloatArray:
        """Estimate each strip's probability of being in one test.

        Tests are balanced, so a rarer verdict is likelier.
        """
        strips_per_verdict = self.forecast.config.test_strips / 2
        passing_counts = (self.sampled_truth_tables & self.testable_mask).sum(1, keepdims=True)
        side_sizes = np.where(self.sampled_truth_tables, passing_counts, self.testable_mask.sum() - passing_counts)
        probabilities: FloatArray = (
            strips_per_verdict / len(self.sampled_truth_tables) / np.maximum(strips_per_verdict, side_sizes)
        ).sum(0)
        return probabilities * self.testable_mask

    def _estimate_coverage_gains(self, turn: int) -> FloatArray:
        """Estimate the gain from this seat's first citable fact for each strip, published in `turn`."""
        return np.where(self.own_coverage, 0, self.test_probabilities * self._estimate_payouts(turn))

    def _estimate_exclusion_gains(self) -> FloatArray:
        """Estimate a side effect: tests replace a strip that has been run by an average one of the same verdict."""
        earnings, passing_mask = (
            self._estimate_payouts(self.forecast.view.turn) * self.own_coverage,
            self.sampled_truth_tables[0],
        )
        sides = earnings[self.testable_mask & passing_mask], earnings[self.testable_mask & ~passing_mask]
        passing_mean, failing_mean = (side.sum() / max(1, len(side)) for side in sides)
        gains: FloatArray = self.test_probabilities * (np.where(passing_mask, passing_mean, failing_mean) - earnings)
        return gains

    def _estimate_payouts(self, turn: int) -> FloatArray:
        """Sum what each strip would pay the author of a citable fact, if it were in every test after `turn`."""
        publish_rates = [disclosure_rates.publish_rate for disclosure_rates in self.forecast.rival_rates.values()]
        publisher_count = sum(
            min(1, 2 * rate) for rate in publish_rates
        )  # A rate of 0.5 or more counts as one publisher.
        payouts = [0.0] * SEAT_COUNT
        for test in self.forecast.list_tests_after(turn):
            expected_new_authors = sum(
                1 - NON_NEIGHBOUR_PROBABILITY ** (rate * test.rounds_away) for rate in publish_rates
            )
            for author_count in range(SEAT_COUNT):
                pots = _count_pots(author_count + expected_new_authors * max(0, 1 - author_count / publisher_count))
                payouts[author_count] += self.forecast.config.cite_pot * pots
        payouts_by_strip: FloatArray = np.array(payouts)[self.rival_author_counts]
        return payouts_by_strip


def _count_pots(rival_author_count: float) -> float:
    """Count an author's pots when all answer correctly: 4 if alone, else an equal share of 5, interpolated."""
    sole_author_pots, two_author_pots = SEAT_COUNT - 1, SEAT_COUNT / 2
    return (
        sole_author_pots + (two_author_pots - sole_author_pots) * rival_author_count
        if rival_author_count < 1
        else SEAT_COUNT / (rival_author_count + 1)
    )
