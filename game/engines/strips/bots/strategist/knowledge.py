"""The knowledge pool: how to answer a test, and the value of information to this seat and to its rivals."""

from collections.abc import Iterator, Mapping
from math import log2

import numpy as np

from game.engines.strips.bots.strategist import claims
from game.engines.strips.bots.strategist.arrays import FloatArray, get_truth_tables
from game.engines.strips.bots.strategist.forecast import (
    RIVAL_STRIP_BITS,
    TEST_STRIP_BITS,
    SeatForecast,
    UpcomingTest,
    clamp_entropy_smoothly,
)
from game.engines.strips.catalogue import Rule, RuleSet
from game.engines.strips.strip import FAIL, PASS, STRIP_INDICES, STRIPS, Strip, Verdict
from game.engines.strips.views import OpenTest, Result


def compute_rule_probabilities(forecast: SeatForecast) -> dict[Rule, float]:
    """Return each remaining rule's posterior probability. The rule passes exactly half of any open test.

    Opening facts and test strips are sampled from a rule's passing and failing sets, so a smaller set gives each of its
    strips a higher likelihood.
    """
    view, config = forecast.view, forecast.config
    rules = forecast.catalogue.list_rules(forecast.rules)
    if view.test:
        test_mask = sum(1 << STRIP_INDICES[strip] for strip in view.test.strips)
        rules = [rule for rule in rules if 2 * (rule.truth_table & test_mask).bit_count() == config.test_strips]
    drawn_count = config.opening_facts + config.test_strips * (len(view.tests) + bool(view.test))
    failing_count = drawn_count // 2
    passing_count = drawn_count - failing_count
    pass_fractions = [rule.truth_table.bit_count() / len(STRIPS) for rule in rules]
    weights = [
        pass_fraction**-passing_count * (1 - pass_fraction) ** -failing_count for pass_fraction in pass_fractions
    ]
    total = sum(weights)
    return {rule: weight / total for rule, weight in zip(rules, weights, strict=True)}


def compute_weighted_verdicts(probabilities: Mapping[Rule, float], test: OpenTest) -> tuple[Verdict, ...]:
    """Answer `test` by the majority of the rules, each weighted by its probability."""

    def compute_pass_margin(strip: Strip) -> float:
        return sum(
            probability if rule.get_verdict(strip) is PASS else -probability
            for rule, probability in probabilities.items()
        )

    return tuple(PASS if compute_pass_margin(strip) >= 0 else FAIL for strip in test.strips)


def estimate_information_values(forecast: SeatForecast, *, will_claim: bool) -> FloatArray:
    """Estimate the value of each strip's verdict to this seat, in tests and, if `will_claim`, in a claim."""
    return _estimate_split_values(forecast, forecast.rules, _iter_gains_per_bit(forecast, will_claim))


def _iter_gains_per_bit(forecast: SeatForecast, will_claim: bool) -> Iterator[float]:
    for test in forecast.tests:
        yield _estimate_pool_share(forecast, test, learned_bits=1) - _estimate_pool_share(forecast, test)
    if will_claim:
        yield claims.estimate_bit_value(forecast, _compute_entropy(forecast.rules))


def estimate_all_leak_costs(forecast: SeatForecast) -> FloatArray:
    """Estimate the loss from informing rivals of each strip, if it were run now and published next turn."""
    return _estimate_split_values(
        forecast, forecast.corkboard_rules, _iter_losses_per_bit(forecast, forecast.view.turn + 1)
    )


def estimate_leak_cost(forecast: SeatForecast, result: Result) -> float:
    """Estimate the loss from informing rivals of `result`, if it were published now."""
    rules_before = forecast.corkboard_rules
    bits = _compute_entropy(rules_before) - _compute_entropy(
        rules_before & forecast.catalogue.rules_by_verdict[result.verdict][result.strip]
    )
    return bits and bits * sum(_iter_losses_per_bit(forecast, forecast.view.turn))


def _estimate_split_values(forecast: SeatForecast, rules: RuleSet, dollars_per_bit: Iterator[float]) -> FloatArray:
    """Value each strip's information: one bit if it splits `rules` evenly, and none if they agree on it."""
    rule_count = rules.bit_count()
    if rule_count == 1:
        return np.zeros(len(STRIPS))
    pass_fraction: FloatArray = get_truth_tables(forecast.catalogue, rules).sum(0, np.uint16) / rule_count
    return sum(dollars_per_bit) * 4 * pass_fraction * (1 - pass_fraction)


def _iter_losses_per_bit(forecast: SeatForecast, turn: int) -> Iterator[float]:
    """Yield what one bit, published in `turn`, would cost this seat in each later test.

    A claim prize is not paid from the pool, but it still raises a rival's score, so the average rival's gain in claims
    counts too.
    """
    for test in forecast.list_tests_after(turn):
        yield _estimate_pool_share(forecast, test) - _estimate_pool_share(forecast, test, leaked_bits=1)
    for seat in forecast.rival_rates:
        if forecast.config.claim_prize and forecast.view.scoreboard[seat].claimed is None:
            entropy = _compute_entropy(forecast.corkboard_rules) - RIVAL_STRIP_BITS * (
                forecast.count_private_results(seat) + 1
            )
            yield claims.estimate_bit_value(forecast, entropy) / len(forecast.rival_rates)


def _estimate_pool_share(
    forecast: SeatForecast, test: UpcomingTest, learned_bits: int = 0, leaked_bits: int = 0
) -> float:
    """Forecast this seat's dollars from one test's pool."""
    expected_publications = (
        sum(disclosure_rates.publish_rate for disclosure_rates in forecast.rival_rates.values()) * test.rounds_away
    )
    free_bits = RIVAL_STRIP_BITS * expected_publications
    test_bits = TEST_STRIP_BITS * forecast.config.test_strips * test.tests_before
    own_accuracy = _estimate_accuracy(forecast, _compute_entropy(forecast.rules) - free_bits - test_bits - learned_bits)
    rival_accuracy_sum = sum(
        _estimate_accuracy(forecast, entropy - free_bits - leaked_bits)
        for entropy in _iter_rival_entropies(forecast, test)
    )
    return forecast.config.knowledge_pool * own_accuracy / (own_accuracy + rival_accuracy_sum)


def _iter_rival_entropies(forecast: SeatForecast, test: UpcomingTest) -> Iterator[float]:
    """Yield each rival's entropy given the corkboard and its drawer.

    Settled tests are ignored, which gives the most that a rival could still learn.
    """
    for seat, disclosure_rates in forecast.rival_rates.items():
        private_result_count = forecast.count_private_results(seat) + disclosure_rates.hoard_rate * test.rounds_away
        yield _compute_entropy(forecast.corkboard_rules) - RIVAL_STRIP_BITS * private_result_count


def _estimate_accuracy(forecast: SeatForecast, entropy: float) -> float:
    """Interpolate accuracy from 0.5 at maximum entropy to 1 at zero entropy."""
    return 1 - min(1, clamp_entropy_smoothly(entropy) / log2(len(forecast.catalogue.rules))) / 2


def _compute_entropy(rules: RuleSet) -> float:
    return log2(rules.bit_count())
