"""Comparing a class's treatments: estimates, the charts that show them, and a ranking."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isclose
from statistics import fmean
from typing import NamedTuple

from game.common import figures
from game.engines.core.tidy_data import ExportRow
from game.services.classrooms import estimates
from game.services.classrooms.dataset import RowsByTable, is_participant_move
from game.services.classrooms.design import ClassroomDesign
from game.services.classrooms.estimates import ClusteredEstimate, StudentObservation
from game.services.classrooms.studies import STUDIES
from game.services.classrooms.studies.base import StudyMeasure, format_percent


class TreatmentForecast(NamedTuple):
    """The bots' mean results under one treatment."""

    means: dict[str, float]
    """By the measure's column."""
    curve: dict[int, float]


class TreatmentDifference(NamedTuple):
    treatment: str
    baseline: str
    estimate: ClusteredEstimate
    text: str


@dataclass(frozen=True, kw_only=True)
class DebriefChart:
    slug: str
    title: str
    svg: str
    differences: Sequence[TreatmentDifference] = ()
    treatments_without_forecast: Sequence[str] = ()
    """The treatments in which the bots gave no value, as when they never ran an experiment."""


class StudentRank(NamedTuple):
    place: int
    label: str
    treatment: str
    games: int
    total: str
    lead: str


def build_treatment_forecast(design: ClassroomDesign, tables: RowsByTable) -> TreatmentForecast:
    """Summarize `tables`, which were all played under one treatment."""
    samples = {
        measure.column: _collect_observations(tables["seats"], measure.column)
        for measure in STUDIES[design.game_key].measures
    }
    steps = _group_observations_by_step(design, tables["moves"], tables["episodes"][0])
    return TreatmentForecast(
        means={column: estimates.estimate_mean(sample).value for column, sample in samples.items() if sample},
        curve={step: estimates.estimate_mean(sample).value for step, sample in steps.items()},
    )


@dataclass(frozen=True)
class Debrief:
    design: ClassroomDesign
    tables: RowsByTable
    forecasts: Sequence[TreatmentForecast]
    """For each treatment."""

    @cached_property
    def charts(self) -> list[DebriefChart]:
        """Chart the curve and each measure, leaving out any for which no student has a value."""
        charts = [self._build_curve_chart(), *map(self._build_comparison_chart, STUDIES[self.design.game_key].measures)]
        return [chart for chart in charts if chart]

    @property
    def rules_differ(self) -> bool:
        """Whether, despite `share_rules`, a game's rule was shared only within each treatment."""
        # A Strips table may end before its last machine, so only the first rules are compared.
        episodes = self.tables["episodes"]
        game_rules = {(row["game"], (row.get("rules") or row["rule"]).partition("; ")[0]) for row in episodes}
        return self.design.share_rules and len(game_rules) > len({game for game, _ in game_rules})

    def filter_rows(self, table: str, treatment: str) -> list[ExportRow]:
        return [row for row in self.tables[table] if row["treatment"] == treatment]

    def rank_students(self) -> list[StudentRank]:
        """Rank students by their lead over others in the same treatment and game, since treatments pay differently."""
        counted_seats = [seat for seat in self.tables["seats"] if seat["counted"]]
        peer_scores, seats_by_participant = defaultdict(list), defaultdict(list)
        for seat in counted_seats:
            peer_scores[seat["game"], seat["treatment"]].append(seat["score"])
            seats_by_participant[seat["participant"]].append(seat)
        mean_scores = {key: fmean(scores) for key, scores in peer_scores.items()}
        ranked = [
            row
            for row in self.tables["participants"]
            if row["participant"] in seats_by_participant and not row["removed"]
        ]
        leads = [
            round(
                sum(
                    seat["score"] - mean_scores[seat["game"], seat["treatment"]]
                    for seat in seats_by_participant[row["participant"]]
                ),
                2,
            )
            for row in ranked
        ]
        format_score = self.design.game.records.format_score
        return sorted(
            StudentRank(
                place=1 + sum(other > lead for other in leads),
                label=row["label"],
                treatment=row["treatment"],
                games=len(seats_by_participant[row["participant"]]),
                total=format_score(row["totalScore"]),
                lead=("+" if lead > 0 else "") + format_score(lead),
            )
            for row, lead in zip(ranked, leads, strict=True)
        )

    def _build_comparison_chart(self, measure: StudyMeasure) -> DebriefChart | None:
        samples, maxima, rows, without_forecast = {}, {}, [], []
        for treatment_index, (treatment, forecast) in enumerate(
            zip(self.design.treatments, self.forecasts, strict=True)
        ):
            if not (sample := _collect_observations(self.filter_rows("seats", treatment.name), measure.column)):
                continue
            samples[treatment.name] = sample
            mean = estimates.estimate_mean(sample)
            maxima[treatment.name] = measure.get_maximum(self.design.get_config(treatment_index))
            interval = mean.compute_interval(measure.minimum, maxima[treatment.name])
            rows.append(
                figures.EstimateRow(
                    treatment.name, mean.value, interval, treatment_index, value_text=measure.format_value(mean.value)
                )
            )
            if (bot_forecast := forecast.means.get(measure.column)) is not None:
                rows.append(
                    figures.EstimateRow(
                        "bots' forecast",
                        bot_forecast,
                        None,
                        treatment_index,
                        forecast=True,
                        value_text=measure.format_value(bot_forecast),
                    )
                )
            else:
                without_forecast.append(treatment.name)
        if not samples:
            return None
        axis = figures.Axis(
            measure.unit, lambda tick: measure.format_value(tick).removesuffix(".00").removesuffix(".0")
        )
        return DebriefChart(
            slug=measure.column,
            title=measure.title,
            svg=figures.render_interval_figure(measure.title, axis, rows),
            differences=_compare_with_baseline(measure, samples, maxima),
            treatments_without_forecast=without_forecast,
        )

    def _build_curve_chart(self) -> DebriefChart | None:
        curve, series = STUDIES[self.design.game_key].curve, []
        for treatment_index, (treatment, forecast) in enumerate(
            zip(self.design.treatments, self.forecasts, strict=True)
        ):
            steps = _group_observations_by_step(
                self.design, self.filter_rows("moves", treatment.name), treatment.constants
            )
            means = {step: estimates.estimate_mean(sample) for step, sample in steps.items()}
            points = [figures.Point(step, mean.value, mean.compute_interval(0, 1)) for step, mean in means.items()]
            if points:
                series.append(figures.Series(treatment.name, points, treatment_index))
            if points and forecast.curve:
                bot_forecast = [figures.Point(step, share) for step, share in forecast.curve.items()]
                series.append(
                    figures.Series(f"bots' forecast for {treatment.name}", bot_forecast, treatment_index, forecast=True)
                )
        if not series:
            return None
        steps_axis = figures.Axis(curve.step, "{:g}".format, integer_ticks=True)
        svg = figures.render_xy_figure(
            curve.title, steps_axis, figures.Axis(curve.unit, format_percent), series, bands=True
        )
        return DebriefChart(slug="curve", title=curve.title, svg=svg)


def _collect_observations(seats: Sequence[ExportRow], column: str) -> list[StudentObservation]:
    return [
        StudentObservation(table=seat["episode"], group=seat["group"], student=seat["participant"], value=seat[column])
        for seat in seats
        if seat.get(column) is not None
    ]


def _group_observations_by_step(
    design: ClassroomDesign, moves: Sequence[ExportRow], constants: ExportRow
) -> dict[int, list[StudentObservation]]:
    """Group the curve's observations by step. Omit steps that under half of the tables have, as too noisy."""
    steps = defaultdict(list)
    for move in filter(is_participant_move, moves):
        if point := STUDIES[design.game_key].curve.get_point(move, constants):
            step, value = point
            observation = StudentObservation(
                table=move["episode"], group=move["group"], student=move["participant"], value=value
            )
            steps[step].append(observation)
    table_count = len({move["episode"] for move in moves})
    return {
        step: sample
        for step, sample in sorted(steps.items())
        if 2 * len({member.table for member in sample}) >= table_count
    }


def _compare_with_baseline(
    measure: StudyMeasure, samples: Mapping[str, list[StudentObservation]], maxima: Mapping[str, float]
) -> list[TreatmentDifference]:
    """Compare each treatment with the first. `maxima` has the measure's largest possible value in each treatment."""
    baseline, *others = samples
    differences = []
    for name in others:
        estimate = estimates.estimate_difference(samples[name], samples[baseline])
        bounds = (measure.minimum - maxima[baseline], maxima[name] - measure.minimum)
        differences.append(TreatmentDifference(name, baseline, estimate, _format_difference(measure, estimate, bounds)))
    return differences


def _format_difference(measure: StudyMeasure, difference: ClusteredEstimate, bounds: tuple[float, float]) -> str:
    """Describe `difference`, with its interval clipped to `bounds`, the range of possible differences."""

    def format_signed(value: float) -> str:
        text = measure.format_value(value)
        return ("+" if value > 0 and text != measure.format_value(0) else "") + text.removesuffix("%")

    size = format_signed(difference.value) + measure.difference_unit
    if not (interval := difference.compute_interval(*bounds)):
        return f"{size}. An interval needs two separate groups of students in each treatment."
    low, high = interval
    if isclose(low, high, abs_tol=1e-9):
        return f"{size}. The tables of each treatment did not vary, so there is no interval."
    if interval == bounds:
        return f"{size}. With so few tables, the 95% interval covers every possible difference."
    caveat = ", which could be chance" if low <= 0 <= high else ""
    return f"{size} (95% interval {format_signed(low)} to {format_signed(high)}){caveat}."
