"""Means and differences, with 95% intervals whose unit is the table.

Students at one table affect each other, so each table gives one value: the mean of its students'. Tables of a group
that was kept together count as one unit, and so do groups that a new draw filled with the same students. Regrouped
students carry their habits from table to table, so the variance also gains the covariance between each student's
tables, as in two-way clustering (by group and by student).
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from game.common.average import compute_t_quantile


class StudentObservation(NamedTuple):
    """One student's value at one table."""

    table: str
    group: int
    student: int
    value: float


class ClusteredEstimate(NamedTuple):
    value: float
    margin: float | None
    """Half the width of the interval. It is None if a treatment has only one unit."""

    def compute_interval(
        self, minimum: float = float("-inf"), maximum: float = float("inf")
    ) -> tuple[float, float] | None:
        if self.margin is None:
            return None
        return max(minimum, self.value - self.margin), min(maximum, self.value + self.margin)


def estimate_mean(sample: Sequence[StudentObservation]) -> ClusteredEstimate:
    return _estimate_contrast([(1, sample)])


def estimate_difference(
    sample: Sequence[StudentObservation], baseline: Sequence[StudentObservation]
) -> ClusteredEstimate:
    return _estimate_contrast([(1, sample), (-1, baseline)])


def _estimate_contrast(signed_samples: Sequence[tuple[int, Sequence[StudentObservation]]]) -> ClusteredEstimate:
    """Estimate a signed sum of the samples' means."""
    # Rounding keeps a share from exceeding 1.
    value = round(sum(sign * _compute_weighted_mean(sample) for sign, sample in signed_samples), 12)
    clusters = _merge_nested_groups([observation for _, sample in signed_samples for observation in sample])
    cluster_counts = [len({clusters[observation.group] for observation in sample}) for _, sample in signed_samples]
    if min(cluster_counts) < 2:
        return ClusteredEstimate(value, None)
    by_group: dict[int, float] = defaultdict(float)
    by_student: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for (sign, sample), count in zip(signed_samples, cluster_counts, strict=True):
        centre, correction = _compute_weighted_mean(sample), sqrt(count / (count - 1))
        for observation, weight in zip(sample, _compute_weights(sample), strict=True):
            residual = sign * weight * (observation.value - centre) * correction
            by_group[clusters[observation.group]] += residual
            by_student[observation.student][clusters[observation.group]] += residual
    variance = sum(residual**2 for residual in by_group.values())
    covariance = sum(
        sum(residuals.values()) ** 2 - sum(part**2 for part in residuals.values()) for residuals in by_student.values()
    )
    # Groups that played both treatments are compared with themselves, which costs one degree of freedom and not two.
    mean_count = len(signed_samples) if len(by_group) == sum(cluster_counts) else 1
    # A few students who are regrouped for many games make more groups than there are students.
    degrees_of_freedom = max(1, min(len(by_group), len(by_student)) - mean_count)
    # A negative covariance is left out, since with so few tables it could cancel the whole variance by chance.
    return ClusteredEstimate(value, compute_t_quantile(degrees_of_freedom) * sqrt(variance + max(covariance, 0)))


def _merge_nested_groups(observations: Sequence[StudentObservation]) -> dict[int, int]:
    """Map each group to its cluster: the largest group that contains all of its students, which may be itself."""
    students: dict[int, set[int]] = defaultdict(set)
    for observation in observations:
        students[observation.group].add(observation.student)
    clusters: dict[int, int] = {}
    clusters_by_student: dict[int, list[int]] = defaultdict(list)
    for group, members in sorted(students.items(), key=lambda item: -len(item[1])):
        candidates = clusters_by_student[min(members)]
        clusters[group] = next((other for other in candidates if members <= students[other]), group)
        if clusters[group] == group:
            for student in members:
                clusters_by_student[student].append(group)
    return clusters


def _compute_weights(sample: Sequence[StudentObservation]) -> list[float]:
    """Give every table the same weight, and share it equally among its students."""
    sizes = Counter(observation.table for observation in sample)
    return [1 / (len(sizes) * sizes[observation.table]) for observation in sample]


def _compute_weighted_mean(sample: Sequence[StudentObservation]) -> float:
    return sum(observation.value * weight for observation, weight in zip(sample, _compute_weights(sample), strict=True))
