"""A report's tables. Each is shown on the page as text, and saved as CSV with more digits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from game.engines.core import tidy_data
from game.research.evaluation.analysis.formatting import (
    LOST_NOTE,
    LOST_PAIRS_NOTE,
    VERSUS_LOST_NOTE,
    format_cost,
    format_counts,
    format_figures,
    format_interval,
    format_sweep_rows,
)
from game.research.evaluation.analysis.intervals import Interval
from game.research.evaluation.analysis.results import AggregateMetrics
from game.research.evaluation.analysis.statistics import SCORE_FIELDS
from game.research.evaluation.analysis.summary import Contrast, compare_groups, compare_models
from game.research.evaluation.analysis.sweep_figures import find_sweeps, get_preset_pairs
from game.research.reports.sections import ReportSection


@dataclass
class ReportTable:
    key: str
    title: str
    note: str = ""
    display_rows: list[dict[str, str]] = field(default_factory=list)
    csv_rows: list[tidy_data.ExportRow] = field(default_factory=list)

    @property
    def csv(self) -> str:
        columns = list(dict.fromkeys(column for row in self.csv_rows for column in row))
        return tidy_data.format_header("csv", columns) + tidy_data.serialize_rows("csv", columns, self.csv_rows)


def build_tables(section: ReportSection) -> Iterator[ReportTable]:
    """Yield the tables that have rows. The first is the ranking."""
    tables = (
        _build_ranking(section),
        *_build_sweep_tables(section),
        _build_model_differences(section),
        _build_group_table(section),
        _build_preset_differences(section),
        _build_usage_table(section),
        _build_provenance_table(section),
    )
    return (table for table in tables if table.display_rows)


def _build_ranking(section: ReportSection) -> ReportTable:
    notes = [f"{measure.heading}: {measure.meaning}." for measure in section.measures.values() if measure.meaning]
    if section.has_lost_episodes:
        notes[:0] = [LOST_NOTE, VERSUS_LOST_NOTE] if section.runs[0].task_settings["versus"] else [LOST_NOTE]
    table = ReportTable("models", "Models, best first", " ".join(notes))
    for entry in section.entries:
        _add_metrics(table, section, {"Model": entry.name}, entry.figures)
    return table


def _build_group_table(section: ReportSection) -> ReportTable:
    name = section.suite.group_name
    table = ReportTable(section.suite.group_name_plural, f"By {name}")
    for entry in section.entries:
        for group, results in entry.groups.items():
            _add_metrics(table, section, {"Model": entry.name, name.capitalize(): group}, results.figures)
    return table


def _build_sweep_tables(section: ReportSection) -> list[ReportTable]:
    note = "Paired by seed. A change is from the first value, with its 95% interval in brackets."
    note += f" {LOST_PAIRS_NOTE}" if section.has_lost_episodes else ""
    tables: dict[str, ReportTable] = {}
    for entry in section.entries:
        for sweep in find_sweeps(entry):
            constant, names = sweep.constant, {"Model": entry.name, "Preset": sweep.preset}
            table = tables.setdefault(constant, ReportTable(f"sweep-{constant}", f"Response to {constant}", note))
            table.display_rows += [names | row for row in format_sweep_rows(sweep, show_lost=section.has_lost_episodes)]
            table.csv_rows += [
                {
                    **_get_name_columns(names),
                    constant: value,
                    "measure": measure_field,
                    "seeds": point.seed_count,
                    "lost": sweep.results[value].figures.lost,
                    "mean": point.estimate.mean,
                    **_get_interval_columns("", point.estimate.interval),
                    "change": point.change and point.change.lead,
                    **_get_interval_columns("change_", point.change.lead_interval if point.change else None),
                }
                for measure_field in sweep.measures
                for value, point in sweep.compute_response(measure_field).items()
            ]
    return list(tables.values())


def _build_model_differences(section: ReportSection) -> ReportTable:
    note = f"Paired by {section.suite.task_name}. Read these intervals, and not whether the models' own overlap."
    note += f" {LOST_PAIRS_NOTE}" if section.has_lost_episodes else ""
    table = ReportTable("differences", "Differences between models", note)
    for contrast in compare_models(combinations(section.entries, 2)):
        _add_contrast(table, section, contrast)
    return table


def _build_preset_differences(section: ReportSection) -> ReportTable:
    name = section.suite.group_name_plural
    table = ReportTable(f"differences-between-{name}", f"Differences between {name}", "Paired by seed, for each model.")
    for entry in section.entries:
        for contrast in compare_groups(entry, get_preset_pairs(entry)):
            _add_contrast(table, section, contrast)
    return table


def _build_usage_table(section: ReportSection) -> ReportTable:
    table = ReportTable("usage", "Endings, failures and cost")
    for entry in section.entries:
        figures, usage = entry.figures, entry.figures.usage
        table.display_rows.append(
            {
                "Model": entry.name,
                "Episodes ended": format_counts({**figures.stop_conditions, "lost": figures.lost}),
                "Invalid actions": format_counts(usage.invalid_actions),
                "Tokens in": f"{usage.tokens_in:,}",
                "Tokens out": f"{usage.tokens_out:,}",
                "Cost": format_cost(usage),
            }
        )
        table.csv_rows.append(
            {
                "model": entry.name,
                "lost": figures.lost,
                **usage.spending,
                "estimated_calls": usage.estimated_calls,
                **{f"ended_{condition}": count for condition, count in figures.stop_conditions.items()},
                **{f"invalid_{cause}": count for cause, count in usage.invalid_actions.items()},
            }
        )
    return table


def _build_provenance_table(section: ReportSection) -> ReportTable:
    table = ReportTable(
        "provenance", "Provenance", "Numbers of calls are in brackets. Each call's request ID is on its episode's page."
    )
    for entry in section.entries:
        usage, identity = entry.figures.usage, entry.run.get_model_identity(entry.model)
        if not usage.calls:
            continue
        row = {
            "Model": entry.name,
            "Requested model": identity["model"],
            "Base URL": identity["base_url"] or "default",
            "Reasoning effort": identity["reasoning_effort"] or "default",
            "Answered by": _format_call_counts(usage.response_models),
            "Finish reasons": _format_call_counts(usage.finish_reasons),
        }
        table.display_rows.append(row)
        table.csv_rows.append(_get_name_columns(row))
    return table


def _add_metrics(
    table: ReportTable, section: ReportSection, names: Mapping[str, str], figures: AggregateMetrics
) -> None:
    table.display_rows.append(
        {**names, **format_figures(figures, section.measures, show_lost=section.has_lost_episodes)}
    )
    row: tidy_data.ExportRow = {**_get_name_columns(names), "episodes": figures.episodes}
    for name in section.measures:
        estimate = figures.means[name]
        row |= {
            name: estimate and estimate.mean,
            **_get_interval_columns(f"{name}_", estimate.interval if estimate else None),
        }
    row["lost"] = figures.lost
    for name in SCORE_FIELDS:
        if estimate := figures.means.get(name):
            row[f"{name}_best_case"] = estimate.best_case
    table.csv_rows.append(row)


def _add_contrast(table: ReportTable, section: ReportSection, contrast: Contrast) -> None:
    names = {"Model": contrast.within} if contrast.within else {}
    names |= {"First": contrast.first, "Second": contrast.second}
    for name, difference in contrast.measures.items():
        measure = section.suite.measures[name]
        lost = f"{difference.first_lost} and {difference.second_lost}"
        table.display_rows.append(
            {
                **names,
                "Measure": measure.heading,
                "Pairs": str(difference.pairs),
                **({"Lost": lost} if section.has_lost_episodes else {}),
                "First less second": measure.format_value(difference.lead, signed=True),
                "95% interval": format_interval(measure, difference.lead_interval, signed=True),
                "Beyond luck": "yes" if difference.clear else "",
            }
        )
        table.csv_rows.append(
            {
                **_get_name_columns(names),
                "measure": name,
                "pairs": difference.pairs,
                "difference": difference.lead,
                **_get_interval_columns("", difference.lead_interval),
                "first_lost": difference.first_lost,
                "second_lost": difference.second_lost,
                "clear": difference.clear,
            }
        )


def _format_call_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items()) or "not recorded"


def _get_name_columns(names: Mapping[str, str]) -> tidy_data.ExportRow:
    return {heading.lower().replace(" ", "_"): name for heading, name in names.items()}


def _get_interval_columns(prefix: str, interval: Interval | None) -> tidy_data.ExportRow:
    low, high = interval or (None, None)
    return {f"{prefix}low": low, f"{prefix}high": high}
