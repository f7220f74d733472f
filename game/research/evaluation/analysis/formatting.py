"""Formatting of metrics, shared by the terminal output and the report."""

from collections.abc import Mapping
from typing import Any

from game.common.formatting import format_count, format_money
from game.research.evaluation.analysis.intervals import Interval
from game.research.evaluation.analysis.results import AggregateMetrics
from game.research.evaluation.analysis.sweep_figures import Sweep, format_value
from game.research.evaluation.suites.base import Measure
from game.research.runner.usage import Usage

LOST_NOTE = (
    "A lost episode counts at the worst possible score, and at the best in Best case. "
    "The intervals of scores and of differences cover both."
)
LOST_PAIRS_NOTE = "A lost episode counts at the worst possible score. Each interval also covers the best."
VERSUS_LOST_NOTE = "For the rank, a game that only a rival's provider lost counts at the best score."


def format_figures(figures: AggregateMetrics, measures: Mapping[str, Measure], *, show_lost: bool) -> dict[str, str]:
    """Return a table row, by heading. `show_lost` adds the columns Lost and Best case."""
    row = {"Episodes": str(figures.episodes + figures.lost)}
    if show_lost:
        row["Lost"] = str(figures.lost)
    for field, measure in measures.items():
        estimate = figures.means[field]
        row[measure.heading] = format_number(measure, estimate.mean if estimate else None)
        if field == "reward":
            if show_lost:
                row["Best case"] = format_number(measure, estimate.best_case if estimate else None)
            row["95% interval"] = format_interval(measure, estimate.interval if estimate else None)
    return row


def format_sweep_rows(sweep: Sweep, *, show_lost: bool) -> list[dict[str, str]]:
    """Return a table row for each swept value, with each measure's paired change from the first value."""
    rows = {value: {sweep.constant: format_value(value)} for value in sweep.results}
    if show_lost:
        for value, row in rows.items():
            row["Lost"] = str(sweep.results[value].figures.lost)
    for field, measure in sweep.measures.items():
        response = sweep.compute_response(field)
        for value, row in rows.items():
            point, change = response.get(value), ""
            if point and point.change:
                change = measure.format_value(point.change.lead, signed=True)
                if point.change.lead_interval:
                    change += f" ({format_interval(measure, point.change.lead_interval, signed=True)})"
            row[measure.heading] = format_number(measure, point.estimate.mean if point else None)
            row[f"{measure.heading} change"] = change
    return list(rows.values())


def format_number(measure: Measure, value: float | None) -> str:
    return "" if value is None else measure.format_value(value)


def format_interval(measure: Measure, interval: Interval | None, *, signed: bool = False) -> str:
    return " to ".join(measure.format_value(endpoint, signed=signed) for endpoint in interval or ())


def format_counts(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"


def format_cost(usage: Usage) -> str:
    if usage.cost is None:
        return ""
    return f"about {format_money(usage.cost, 4)}" if usage.estimated_calls else format_money(usage.cost, 4)


def format_estimate_note(usage: Usage) -> str:
    calls = f"{usage.estimated_calls:,} of {format_count(usage.calls, 'call')}"
    return f"Tokens and cost are estimates: the provider reported no usage for {calls}."
