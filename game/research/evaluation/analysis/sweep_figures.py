"""How a model's measures respond to a swept constant, paired by seed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from game.research.evaluation.analysis.results import ModelResults
from game.research.evaluation.analysis.statistics import (
    SCORE_FIELDS,
    Estimate,
    MeasureObservation,
    PairedDifference,
    compute_difference,
    estimate_mean_with_interval,
)
from game.research.evaluation.records import PresetEvalRecord
from game.research.evaluation.suites.base import Measure
from game.research.runner.sweeps import ConstantValue

SWEEP_FIELDS = ("publish_rate", "reward")


@dataclass(frozen=True)
class ResponsePoint:
    seed_count: int
    estimate: Estimate
    change: PairedDifference | None
    """This value's mean minus the first value's mean. It is None for the first value."""


@dataclass(frozen=True)
class Sweep:
    """One model's results on one preset, by the value of `constant` in ascending order."""

    preset: str
    constant: str
    results: dict[ConstantValue, ModelResults]

    @property
    def measures(self) -> dict[str, Measure]:
        """Those of `SWEEP_FIELDS` that the game has."""
        measures = next(iter(self.results.values())).run.suite.measures
        return {field: measures[field] for field in SWEEP_FIELDS if field in measures}

    def compute_response(self, field: str) -> dict[ConstantValue, ResponsePoint]:
        """Estimate `field` at each value where it was measured, over the seeds that have it at all of those."""
        measure = self.measures[field]
        all_observations = {value: results.observations[field] for value, results in self.results.items()}
        shared_observations = _select_shared_seeds({value: items for value, items in all_observations.items() if items})
        counted_observations = _select_shared_seeds(
            {
                value: counted_items
                for value, items in shared_observations.items()
                if (counted_items := [item for item in items if field in SCORE_FIELDS or not item.is_lost])
            }
        )
        response: dict[ConstantValue, ResponsePoint] = {}
        for value, observations in counted_observations.items():
            if not (estimate := estimate_mean_with_interval(observations, field, measure)):
                continue
            change, first_value = None, next(iter(counted_observations))
            # The interval uses `shared_observations`, so that it covers lost episodes. `lead` uses the plotted means.
            if response and (
                change := compute_difference(
                    shared_observations[value], shared_observations[first_value], field, measure, "unit"
                )
            ):
                change.first, change.second = estimate.mean, response[first_value].estimate.mean
                change.lead = change.first - change.second
            response[value] = ResponsePoint(len({item.unit for item in observations}), estimate, change)
        return response


def find_sweeps(results: ModelResults) -> list[Sweep]:
    """Return a sweep for each preset that was played at two values or more."""
    sweeps: dict[str, Sweep] = {}
    for group in results.groups.values():
        record = group.records[0]
        if isinstance(record, PresetEvalRecord) and record.sweep_value is not None:
            sweep = sweeps.setdefault(record.preset, Sweep(record.preset, record.sweep_constant, {}))
            sweep.results[record.sweep_value] = group
    return [sweep for sweep in sweeps.values() if len(sweep.results) > 1]


def get_sweep_pairs(results: ModelResults) -> Iterator[tuple[str, str]]:
    """Yield the group of each swept value, with that of its preset's first value."""
    for sweep in find_sweeps(results):
        reference, *others = (group.records[0].group for group in sweep.results.values())
        yield from ((group, reference) for group in others)


def get_preset_pairs(results: ModelResults) -> Iterator[tuple[str, str]]:
    """Yield each pair of presets that can be compared by seed. In a sweep, both are at the same value."""
    if results.run.suite.groups_share_units:
        records = [
            record for group in results.groups.values() if isinstance(record := group.records[0], PresetEvalRecord)
        ]
        pairs = combinations(records, 2)
        yield from ((first.group, second.group) for first, second in pairs if first.sweep_value == second.sweep_value)


def format_value(value: ConstantValue) -> str:
    return str(value).lower().removesuffix(".0")


def _select_shared_seeds(
    observations: dict[ConstantValue, list[MeasureObservation]],
) -> dict[ConstantValue, list[MeasureObservation]]:
    """Keep the observations of the seeds that occur at every value."""
    value_counts = Counter(seed for items in observations.values() for seed in {item.unit for item in items})
    return {
        value: [item for item in items if value_counts[item.unit] == len(observations)]
        for value, items in observations.items()
    }
