"""Means and paired differences that a lost episode cannot improve."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from math import isfinite
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from game.research.evaluation.analysis.intervals import Interval, compute_bounded_interval, compute_t_interval
from game.research.evaluation.suites.base import Measure

SCORE_FIELDS = ("reward", "solved", "accuracy")
"""The measures whose mean counts a lost episode at its worst value. Other means are over finished episodes."""
BINARY_FIELDS = ("solved",)


class MeasureObservation(NamedTuple):
    """One measure of one episode, known to lie in `[minimum, maximum]`. The two are equal unless it `is_lost`."""

    unit: str
    task_key: Hashable
    minimum: float
    maximum: float
    is_lost: bool


class Estimate(Struct):
    """`best_case` is the mean with lost episodes at their best value. It is None for a measure that is not a score."""

    mean: float
    interval: Interval | None
    best_case: float | None = None


class PairedDifference(Struct):
    """Two means over the tasks that both models played, and `lead`, which is `first - second`."""

    pairs: int
    first: float
    second: float
    lead: float
    lead_interval: Interval | None
    """It covers both extremes: every lost episode in favor of the first side, and every one in favor of the second."""
    first_lost: int
    second_lost: int
    clear: bool
    """Whether `lead_interval` excludes zero."""


def estimate_mean_with_interval(
    observations: Sequence[MeasureObservation], field: str, measure: Measure
) -> Estimate | None:
    """Return None if no episode has a value of `field`."""
    if field not in SCORE_FIELDS:
        observations = [observation for observation in observations if not observation.is_lost]
    if not observations:
        return None
    worst_samples = [(observation.unit, observation.minimum) for observation in observations]
    best_samples = [(observation.unit, observation.maximum) for observation in observations]
    compute_interval = (
        compute_bounded_interval if isfinite(measure.upper_bound - measure.lower_bound) else compute_t_interval
    )
    intervals = [
        compute_interval(samples, measure.lower_bound, measure.upper_bound) for samples in (worst_samples, best_samples)
    ]
    return Estimate(
        mean=fmean(value for _, value in worst_samples),
        interval=_merge_intervals(intervals),
        best_case=fmean(value for _, value in best_samples) if field in SCORE_FIELDS else None,
    )


def compute_difference(
    first: Sequence[MeasureObservation],
    second: Sequence[MeasureObservation],
    field: str,
    measure: Measure,
    pair_by: str = "task_key",
) -> PairedDifference | None:
    """Pair observations by their attribute `pair_by`, averaging rollouts. Return None if there is no pair."""
    first_by_key, second_by_key = _group_by(first, attrgetter(pair_by)), _group_by(second, attrgetter(pair_by))
    pairs = [(rollouts, second_by_key[key]) for key, rollouts in first_by_key.items() if key in second_by_key]
    reported_pairs = pairs
    if field not in SCORE_FIELDS:
        finished_pairs = [
            (_drop_lost(first_rollouts), _drop_lost(second_rollouts)) for first_rollouts, second_rollouts in pairs
        ]
        reported_pairs = [pair for pair in finished_pairs if all(pair)]
    if not reported_pairs:
        return None

    scenarios = [
        [
            (first_rollouts[0].unit, _average_lower_bounds(first_rollouts) - _average_lower_bounds(second_rollouts))
            for first_rollouts, second_rollouts in reported_pairs
        ]
    ]
    first_lost = sum(observation.is_lost for first_rollouts, _ in pairs for observation in first_rollouts)
    second_lost = sum(observation.is_lost for _, second_rollouts in pairs for observation in second_rollouts)
    if first_lost or second_lost:
        scenarios.append(
            [
                (first_rollouts[0].unit, _average_lower_bounds(first_rollouts) - _average_upper_bounds(second_rollouts))
                for first_rollouts, second_rollouts in pairs
            ]
        )
        scenarios.append(
            [
                (first_rollouts[0].unit, _average_upper_bounds(first_rollouts) - _average_lower_bounds(second_rollouts))
                for first_rollouts, second_rollouts in pairs
            ]
        )
    # Student's t undercovers for binary outcomes with few discordant pairs.
    compute_interval = compute_bounded_interval if field in BINARY_FIELDS else compute_t_interval
    span = measure.upper_bound - measure.lower_bound
    interval = _merge_intervals([compute_interval(samples, -span, span) for samples in scenarios])
    return PairedDifference(
        pairs=len(reported_pairs),
        first=fmean(_average_lower_bounds(first_rollouts) for first_rollouts, _ in reported_pairs),
        second=fmean(_average_lower_bounds(second_rollouts) for _, second_rollouts in reported_pairs),
        lead=fmean(difference for _, difference in scenarios[0]),
        lead_interval=interval,
        first_lost=first_lost,
        second_lost=second_lost,
        clear=interval is not None and not interval[0] <= 0 <= interval[1],
    )


def _group_by(
    observations: Sequence[MeasureObservation], get_key: Callable[[MeasureObservation], Hashable]
) -> dict[Hashable, list[MeasureObservation]]:
    groups = defaultdict(list)
    for observation in observations:
        groups[get_key(observation)].append(observation)
    return groups


def _drop_lost(rollouts: Sequence[MeasureObservation]) -> list[MeasureObservation]:
    return [observation for observation in rollouts if not observation.is_lost]


def _average_lower_bounds(rollouts: Sequence[MeasureObservation]) -> float:
    return fmean([observation.minimum for observation in rollouts])


def _average_upper_bounds(rollouts: Sequence[MeasureObservation]) -> float:
    return fmean([observation.maximum for observation in rollouts])


def _merge_intervals(intervals: Sequence[Interval | None]) -> Interval | None:
    """Return the smallest interval that contains all of `intervals`, or None if any is undefined."""
    if None in intervals:
        return None
    endpoints = [endpoint for interval in intervals for endpoint in interval or ()]
    return min(endpoints), max(endpoints)
