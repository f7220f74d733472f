"""A report's figures, each with the key that names its file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from game.common.figures import Axis, EstimateRow, Point, Series, render_interval_figure, render_xy_figure
from game.research.evaluation.analysis.results import ModelResults
from game.research.evaluation.analysis.sweep_figures import Sweep, find_sweeps, format_value
from game.research.evaluation.settings import BOT
from game.research.evaluation.suites.base import Measure
from game.research.reports.sections import ReportSection


class ReportFigure(NamedTuple):
    key: str
    title: str
    svg: str


def build_figures(section: ReportSection) -> Iterator[ReportFigure]:
    sweep_figures = list(_plot_sweeps(section))
    yield from sweep_figures
    yield from _plot_ranking(section)
    yield from _plot_solved_by_turn(section)
    yield from _plot_score_against_cost(section)
    if not sweep_figures:
        yield from _plot_by_group(section)


def _plot_sweeps(section: ReportSection) -> Iterator[ReportFigure]:
    """Each run of a sweep has its own copy of the baseline, which is plotted once."""
    curves: dict[tuple[str, str], dict[str, tuple[int, Sweep]]] = defaultdict(dict)
    for colour, entry in enumerate(section.entries):
        is_baseline = entry.model == entry.run.summary.get("baseline")
        name = (
            f"{BOT} ({section.suite.baseline_names[-1]})" if is_baseline and entry.model == BOT else _get_label(entry)
        )
        for sweep in find_sweeps(entry):
            curves[sweep.preset, sweep.constant].setdefault(name, (colour, sweep))
    for (preset, constant), sweeps in curves.items():
        _, first_sweep = next(iter(sweeps.values()))
        for field, measure in first_sweep.measures.items():
            title = f"{measure.heading} by {constant} in {preset} (95% intervals)"
            if svg := _render_response(title, field, measure, sweeps):
                yield ReportFigure(f"{field}-against-{constant}-in-{preset}", title, svg)


def _render_response(title: str, field: str, measure: Measure, sweeps: dict[str, tuple[int, Sweep]]) -> str:
    """Render a series for each model, or a row for each value of a non-numeric constant."""
    series, rows, constant, is_integer = [], [], "", False
    for name, (colour, sweep) in sweeps.items():
        points, constant = [], sweep.constant
        for value, point in sweep.compute_response(field).items():
            mean, interval = point.estimate.mean, point.estimate.interval
            if isinstance(value, bool | str):
                rows.append(EstimateRow(f"{format_value(value)}: {name}", mean, interval, colour))
            else:
                points.append(Point(value, mean, interval))
                is_integer = isinstance(value, int)
        if points:
            series.append(Series(name, points, colour))
    if series:
        return render_xy_figure(
            title, Axis(constant, "{:g}".format, integer_ticks=is_integer), _get_axis(measure), series, bands=True
        )
    return render_interval_figure(title, _get_axis(measure), rows) if rows else ""


def _plot_ranking(section: ReportSection) -> Iterator[ReportFigure]:
    measure = section.suite.measures["reward"]
    rows = []
    for colour, entry in enumerate(section.entries):
        if estimate := entry.figures.means["reward"]:
            lost_label = f"{entry.figures.lost} lost" if entry.figures.lost else ""
            rows.append(EstimateRow(entry.name, estimate.mean, estimate.interval, colour, value_text=lost_label))
    if rows:
        title = f"{measure.heading}, with 95% intervals"
        yield ReportFigure("ranking", title, render_interval_figure(title, _get_axis(measure), rows))


def _plot_solved_by_turn(section: ReportSection) -> Iterator[ReportFigure]:
    if max_turns := section.runs[0].max_turns:
        series = [
            Series(_get_label(entry), _compute_solved_fractions(entry, max_turns))
            for entry in section.entries
            if entry.records
        ]
        axes = Axis("Turn", "{:g}".format, integer_ticks=True), Axis("Episodes solved", "{:.0%}".format)
        yield ReportFigure("solved-by-turn", "Solved by turn", render_xy_figure("Solved by turn", *axes, series))


def _compute_solved_fractions(entry: ModelResults, max_turns: int) -> list[Point]:
    """A lost episode counts as unsolved."""
    solved_turns = [record.solved_at for record in entry.records if record.ok and record.solved_at]
    return [
        Point(turn, sum(solved_turn <= turn for solved_turn in solved_turns) / len(entry.records))
        for turn in range(max_turns + 1)
    ]


def _plot_score_against_cost(section: ReportSection) -> Iterator[ReportFigure]:
    """The cost is in tokens unless every model that was called has a price."""
    measure = section.suite.measures["reward"]
    usages = [entry.figures.usage for entry in section.entries if entry.figures.usage.calls]
    is_priced = all(usage.cost is not None for usage in usages)
    series = []
    for entry in section.entries:
        usage, estimate = entry.figures.usage, entry.figures.means["reward"]
        cost = (usage.cost or 0.0) if is_priced else usage.tokens_in + usage.tokens_out
        if estimate:
            name = _get_label(entry) + (", cost estimated" if usage.estimated_calls else "")
            series.append(Series(name, [Point(cost / len(entry.records), estimate.mean, estimate.interval)]))
    if usages and series:
        axis = Axis("Dollars an episode", "${:g}".format) if is_priced else Axis("Tokens an episode", "{:,.0f}".format)
        title = f"{measure.heading} against cost"
        yield ReportFigure("score-against-cost", title, render_xy_figure(title, axis, _get_axis(measure), series))


def _plot_by_group(section: ReportSection) -> Iterator[ReportFigure]:
    """Groups that share their units are treatments, and so get a figure for every measure."""
    suite = section.suite
    for field, measure in section.measures.items():
        rows = [
            EstimateRow(f"{group}: {entry.name}", estimate.mean, estimate.interval, colour)
            for colour, entry in enumerate(section.entries)
            for group, results in entry.groups.items()
            if (estimate := results.figures.means[field])
        ]
        if any(row.value for row in rows) and (field == "reward" or suite.groups_share_units):
            title = f"{measure.heading} by {suite.group_name}"
            yield ReportFigure(
                f"{field}-by-{suite.group_name}", title, render_interval_figure(title, _get_axis(measure), rows)
            )


def _get_label(entry: ModelResults) -> str:
    """A figure may be used without its page, so its legend states the lost episodes."""
    return f"{entry.name} ({entry.figures.lost} lost)" if entry.figures.lost else entry.name


def _get_axis(measure: Measure) -> Axis:
    is_percentage = measure.format.endswith("%")
    return Axis(measure.heading, lambda tick: f"{100 * tick:g}%" if is_percentage else f"{tick:g}")
