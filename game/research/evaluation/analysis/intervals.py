"""95% confidence intervals for a mean. Samples are `(unit, value)`, and those of one unit are not independent."""

from collections import defaultdict
from collections.abc import Sequence
from math import isclose, isfinite
from statistics import fmean

from game.common.average import Average

type Interval = tuple[float, float]
type Samples = Sequence[tuple[str, float]]

TAIL_PROBABILITY = 0.025


def compute_bounded_interval(samples: Samples, lower_bound: float, upper_bound: float) -> Interval | None:
    """Return Gaffke's interval for the mean of values in `[lower_bound, upper_bound]`, or None for fewer than 2 units.

    If each unit's mean is `lower_bound` or `upper_bound`, this is exactly the Clopper-Pearson interval of a proportion.
    """
    values_by_unit = _group_by_unit(samples)
    if len(values_by_unit) < 2:
        return None
    # The weights sum to Kish's effective sample size. Each is 1 if all units have the same number of values.
    scale = len(samples) / sum(len(values) ** 2 for values in values_by_unit)
    weighted_means = [(fmean(values), len(values) * scale) for values in values_by_unit]
    return (
        _compute_dirichlet_quantile([*weighted_means, (lower_bound, 1)], TAIL_PROBABILITY),
        _compute_dirichlet_quantile([*weighted_means, (upper_bound, 1)], 1 - TAIL_PROBABILITY),
    )


def compute_t_interval(samples: Samples, lower_bound: float, upper_bound: float) -> Interval | None:
    """Return Student's t interval, clipped to `[lower_bound, upper_bound]`, or None for fewer than 2 units.

    With zero variance that would be a point, so the result is the bounded interval, or None if a bound is infinite.
    """
    unit_means = [fmean(values) for values in _group_by_unit(samples)]
    margin = sum(map(Average.from_value, unit_means), Average()).margin
    if margin is None:
        return None
    if isclose(min(unit_means), max(unit_means), abs_tol=1e-9):
        return (
            compute_bounded_interval(samples, lower_bound, upper_bound) if isfinite(upper_bound - lower_bound) else None
        )
    mean = fmean(value for _, value in samples)
    return max(lower_bound, mean - margin), min(upper_bound, mean + margin)


def _group_by_unit(samples: Samples) -> list[list[float]]:
    values_by_unit = defaultdict(list)
    for unit, value in samples:
        values_by_unit[unit].append(value)
    return list(values_by_unit.values())


def _compute_dirichlet_quantile(weighted_values: Sequence[tuple[float, float]], probability: float) -> float:
    """Return a quantile of the Dirichlet-weighted mean of `(value, weight)` pairs.

    It uses the beta distribution with the same range, mean and variance, which is exact for two distinct values.
    """
    from scipy.special import betaincinv  # Imported here because it takes about 0.2 s.

    values, weights = zip(*weighted_values, strict=True)
    minimum, span = float(min(values)), max(values) - min(values)
    if span < 1e-9:
        return minimum
    scaled_values = [(value - minimum) / span for value in values]
    mean = fmean(scaled_values, weights)
    variance = fmean([(value - mean) ** 2 for value in scaled_values], weights) / (sum(weights) + 1)
    concentration = mean * (1 - mean) / variance - 1
    return float(minimum + span * betaincinv(mean * concentration, (1 - mean) * concentration, probability))
