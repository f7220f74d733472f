"""Terminal tables of a run's metrics."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from game.common.formatting import format_count, format_money
from game.research.evaluation.analysis.formatting import (
    LOST_NOTE,
    VERSUS_LOST_NOTE,
    format_cost,
    format_counts,
    format_estimate_note,
    format_figures,
    format_interval,
    format_sweep_rows,
)
from game.research.evaluation.analysis.results import AggregateMetrics, ModelResults, get_model_results, rank_results
from game.research.evaluation.analysis.statistics import PairedDifference
from game.research.evaluation.analysis.summary import compare_groups, compare_models
from game.research.evaluation.analysis.sweep_figures import find_sweeps, get_preset_pairs
from game.research.evaluation.costs import CostForecast, UsageEstimate
from game.research.evaluation.stored import StoredRun
from game.research.evaluation.suites.base import Measure, Suite
from game.research.llm.prices import find_price
from game.research.runner.usage import sum_usage


def render_results(run: StoredRun) -> Iterator[RenderableType]:
    """Yield each model's tables and notes, best first, then differences of adjacent models and of presets."""
    ranked = rank_results(get_model_results(run))
    contrasts = list(compare_models(pairwise(ranked)))
    for model_results in ranked:
        yield _build_model_table(model_results)
        yield Text(_format_notes(model_results.figures) + "\n")
        contrasts += compare_groups(model_results, get_preset_pairs(model_results))
    for contrast in contrasts:
        if contrast.measures:
            title = f"{contrast.first} less {contrast.second}"
            title = f"{contrast.within}: {title}" if contrast.within else title
            yield build_measures_table(title, run.suite, (contrast.first, contrast.second), contrast.measures)
            yield Text()
    for model_results in ranked:
        for sweep in find_sweeps(model_results):
            title = f"{model_results.name}: {sweep.preset} by {sweep.constant}, paired by seed"
            yield _build_table(title, format_sweep_rows(sweep, show_lost=model_results.figures.lost > 0))
            yield Text()
    if len(ranked) > 2:
        yield Text("Each model is compared with the next. For every pair, see summary.json or run eleusis report.")
    if any(model_results.figures.lost for model_results in ranked):
        yield Text(f"{LOST_NOTE} {VERSUS_LOST_NOTE}" if run.task_settings["versus"] else LOST_NOTE)


def build_measures_table(
    title: str, suite: type[Suite], side_names: tuple[str, str], differences: Mapping[str, PairedDifference]
) -> Table:
    rows = {suite.measures[field].heading: (suite.measures[field], item) for field, item in differences.items()}
    return build_difference_table(title, "Measure", side_names, rows)


def build_difference_table(
    title: str, row_heading: str, side_names: tuple[str, str], rows: Mapping[str, tuple[Measure, PairedDifference]]
) -> Table:
    has_lost = any(difference.first_lost or difference.second_lost for _, difference in rows.values())
    table = Table(row_heading, title=Text(title), box=None)
    for heading in ("Pairs", *side_names, "Difference", "95% interval", *["Lost"] * has_lost):
        table.add_column(Text(heading), justify="right")
    for name, (measure, difference) in rows.items():
        table.add_row(
            Text(name),
            str(difference.pairs),
            measure.format_value(difference.first),
            measure.format_value(difference.second),
            measure.format_value(difference.lead, signed=True),
            format_interval(measure, difference.lead_interval, signed=True),
            *[f"{difference.first_lost} and {difference.second_lost}"] * has_lost,
        )
    return table


def render_forecasts(forecasts: Sequence[CostForecast]) -> Iterator[RenderableType]:
    for forecast in forecasts:
        yield Text(f"{forecast.model}, {format_count(forecast.episode_count, 'episode')} to play:")
        yield _build_forecast_table(forecast)
        if (incurred_cost := sum_usage(forecast.finished_records).cost) is not None:
            expected_cost = format_money(incurred_cost / len(forecast.finished_records) * forecast.episode_count)
            yield Text(
                f"At the mean cost of the {len(forecast.finished_records):,} that it has finished: "
                f"about {expected_cost}."
            )
        yield Text()
    if forecasts:
        yield Text(
            "A reply includes its thinking. A range runs from a provider that caches the conversation to one that does "
            "not.\nFor a closer figure, play a few episodes with a low -n, and then ask again."
        )
    else:
        yield Text("No model has an episode left to play, so this costs nothing.")


def _build_forecast_table(forecast: CostForecast) -> Table:
    price, cached_price = find_price(forecast.endpoint), find_price(forecast.endpoint, cached=True)

    def format_cell(estimate: UsageEstimate) -> str:
        if not (price and cached_price):
            return f"{estimate.tokens_in:,.0f} in, {estimate.tokens_out:,.0f} out"
        return " to ".join(
            dict.fromkeys(
                [
                    format_money(estimate.compute_cached_cost(price, cached_price)),
                    format_money(estimate.compute_cost(price)),
                ]
            )
        )

    table = Table(box=None, caption=None if price else "These are tokens, since no price is listed. Give --price.")
    for heading in (
        "Calls an episode",
        *(f"Replies of {reply_tokens:,} tokens" for reply_tokens in forecast.reply_token_counts),
    ):
        table.add_column(heading, justify="right")
    for row in forecast.estimates:
        table.add_row(f"{row[0].calls / forecast.episode_count:.0f}", *map(format_cell, row))
    return table


def _build_model_table(results: ModelResults) -> Table:
    suite, overall = results.run.suite, results.figures
    measures = {field: item for field, item in suite.measures.items() if overall.means[field] or field == "reward"}
    figures_by_group = [(name, group.figures) for name, group in results.groups.items()]
    if len(figures_by_group) != 1:
        figures_by_group.append(("all", overall))
    rows = [
        {suite.group_name.capitalize(): name, **format_figures(figures, measures, show_lost=overall.lost > 0)}
        for name, figures in figures_by_group
    ]
    return _build_table(results.name, rows)


def _build_table(title: str, rows: Sequence[Mapping[str, str]]) -> Table:
    """Each row maps headings to cells. Headings wrap at every word, to keep the columns narrow."""
    table = Table(title=Text(title), box=None)
    for index, heading in enumerate(rows[0]):
        table.add_column(Text(heading.replace(" ", "\n")), justify="right" if index else "left", no_wrap=not index)
    for row in rows:
        table.add_row(*map(Text, row.values()))
    return table


def _format_notes(figures: AggregateMetrics) -> str:
    usage = figures.usage
    notes = [f"Episodes ended: {format_counts({**figures.stop_conditions, 'lost': figures.lost})}."]
    if usage.invalid_actions:
        notes.append(f"Invalid actions: {format_counts(usage.invalid_actions)}.")
    if usage.tokens_in:
        cost = "The price is not listed: give --price." if usage.cost is None else f"Cost: {format_cost(usage)}."
        notes.append(
            f"Tokens: {usage.tokens_in:,} in ({usage.tokens_cached:,} cached), "
            f"{usage.tokens_out:,} out ({usage.tokens_reasoning:,} reasoning). {cost}"
        )
    if usage.estimated_calls:
        notes.append(format_estimate_note(usage))
    return "\n".join(notes)
