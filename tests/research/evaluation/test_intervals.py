"""The coverage and monotonicity of the intervals of bounded measures."""

from itertools import pairwise
from math import comb
from random import Random

import pytest

from game.research.evaluation.analysis.statistics import (
    MeasureObservation,
    compute_difference,
    estimate_mean_with_interval,
)
from game.research.evaluation.suites.cards import CardsSuite


def build_observations(values_by_rule):
    return [
        MeasureObservation(str(rule), (rule, deal), value, value, is_lost=False)
        for rule, values in enumerate(values_by_rule)
        for deal, value in enumerate(values)
    ]


def compute_interval(values_by_rule, field="solved"):
    return estimate_mean_with_interval(build_observations(values_by_rule), field, CardsSuite.measures[field]).interval


def build_outcomes(solved_count, rule_count, deal_count=1):
    outcomes = [index < solved_count for index in range(rule_count * deal_count)]
    return [outcomes[start : start + deal_count] for start in range(0, len(outcomes), deal_count)]


@pytest.mark.parametrize(
    ("solved_count", "rule_count", "expected"),
    [(0, 64, (0, 0.0560)), (1, 64, (0.0004, 0.0840)), (5, 10, (0.1871, 0.8129)), (20, 20, (0.8316, 1))],
)
def test_solved_has_the_clopper_pearson_interval(solved_count, rule_count, expected):
    assert compute_interval(build_outcomes(solved_count, rule_count)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("rule_count", [8, 64])
def test_solved_is_covered_at_least_95_percent_of_the_time_at_every_rate(rule_count):
    intervals = [compute_interval(build_outcomes(count, rule_count)) for count in range(rule_count + 1)]
    for rate in (step / 200 for step in range(201)):
        coverage = sum(
            comb(rule_count, count) * rate**count * (1 - rate) ** (rule_count - count)
            for count, (low, high) in enumerate(intervals)
            if low <= rate <= high
        )
        assert coverage >= 0.95, rate


@pytest.mark.parametrize("deal_count", [1, 4])
def test_solving_one_more_episode_raises_both_endpoints(deal_count):
    intervals = [compute_interval(build_outcomes(count, 64, deal_count)) for count in range(64 * deal_count + 1)]
    assert all(low <= next_low and high <= next_high for (low, high), (next_low, next_high) in pairwise(intervals))


def test_repeating_each_rule_with_the_same_outcome_does_not_narrow_the_interval():
    assert compute_interval(build_outcomes(12, 32, 4)) == pytest.approx(compute_interval(build_outcomes(3, 32)))


def draw_clustered_outcomes(rng):
    rate = rng.betavariate(0.1, 1.9)
    return [rng.random() < rate for _ in range(4)]


@pytest.mark.parametrize(
    ("field", "draw_rule", "true_mean"),
    [
        ("solved", draw_clustered_outcomes, 0.05),
        ("reward", lambda rng: [(rng.random() < 0.97) * rng.uniform(0.85, 0.95)], 0.97 * 0.9),
        ("reward", lambda rng: [(rng.random() < 0.05) * rng.uniform(0.5, 0.9)], 0.05 * 0.7),
    ],
)
def test_clustered_and_skewed_measures_are_covered(field, draw_rule, true_mean):
    rng = Random(0)
    intervals = [compute_interval([draw_rule(rng) for _ in range(48)], field) for _ in range(200)]
    assert sum(low <= true_mean <= high for low, high in intervals) >= 190


@pytest.mark.parametrize(("extra_solved_count", "expected_clear"), [(4, False), (5, False), (7, True)])
def test_a_lead_in_solved_needs_more_than_a_few_discordant_pairs(extra_solved_count, expected_clear):
    first, second = (build_observations(build_outcomes(count, 64)) for count in (30 + extra_solved_count, 30))
    assert compute_difference(first, second, "solved", CardsSuite.measures["solved"]).clear == expected_clear
