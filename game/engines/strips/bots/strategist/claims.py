"""Claims: whether to name the rule now, or to wait until more is known and the prize is smaller."""

from collections.abc import Iterator
from math import log2

from game.engines.strips.bots.strategist.forecast import (
    RIVAL_STRIP_BITS,
    TEST_STRIP_BITS,
    SeatForecast,
    clamp_entropy_smoothly,
)
from game.engines.strips.config import Phase


def estimate_claim_now(forecast: SeatForecast, probability: float) -> float:
    """Return the expected value of claiming, in this turn, a rule that is correct with `probability`."""
    return _compute_claim_value(forecast, forecast.view.turn, probability)


def estimate_claim_later(forecast: SeatForecast, entropy: float) -> float:
    """Return the expected value of claiming in the best later turn, given `entropy` after this seat's move."""
    values = (
        _compute_claim_value(forecast, turn, 2 ** -clamp_entropy_smoothly(entropy - bits))
        for turn, bits in _iter_free_bits(forecast)
    )
    return max([0.0, *values])


def estimate_bit_value(forecast: SeatForecast, entropy: float) -> float:
    """Return what one bit of information adds to the claim value of a seat with `entropy` bits of uncertainty."""
    return estimate_claim_later(forecast, entropy - 1) - estimate_claim_later(forecast, entropy)


def _compute_claim_value(forecast: SeatForecast, turn: int, probability: float) -> float:
    return probability * forecast.config.compute_prize(turn) - (1 - probability) * forecast.config.claim_penalty


def _iter_free_bits(forecast: SeatForecast) -> Iterator[tuple[int, float]]:
    """Yield each later turn, and the bits expected from rivals' facts and the tests by then."""
    view, test_strips = forecast.view, forecast.config.test_strips
    published_bits = RIVAL_STRIP_BITS * sum(
        disclosure_rates.publish_rate for disclosure_rates in forecast.rival_rates.values()
    )
    # An open test also gives information, since the rule must pass exactly half of its strips.
    balance_bits = log2(test_strips) / 2
    bits = 0.0
    for turn in range(view.turn, view.last_turn):
        if turn > view.first_turn and view.schedule[turn - 2] is Phase.RESEARCH:
            bits += published_bits
        if view.schedule[turn - 1] is Phase.TEST:
            bits += TEST_STRIP_BITS * test_strips
        yield turn + 1, bits + (balance_bits if view.schedule[turn] is Phase.TEST else 0)
