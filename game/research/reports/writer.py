"""Writing a report's directory. Its pages need no server and no network."""

import os
import shutil
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import django
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from game.common import processes
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.suites import SUITES
from game.research.llm.urls import redact_urls_in_text
from game.research.reports.charts import build_figures
from game.research.reports.output_directory import INDEX_PAGE, STATIC_FILES, prepare_output_directory
from game.research.reports.sections import ReportSection
from game.research.reports.tables import ReportTable, build_tables
from game.research.reports.transcripts import TRANSCRIPT_BUILDERS
from game.research.runner.run_directory import RunDirectory, RunError

PAGES_PER_WORKER = 100
"""Starting a process costs about as much as rendering this many pages."""


@dataclass(frozen=True)
class EpisodePage:
    path: str
    game: str
    model: str
    score: str
    line: EvalRecord
    run_directory: RunDirectory

    @property
    def ending(self) -> str:
        return self.line.stop_condition if self.line.ok else "lost"

    @property
    def tags(self) -> list[str]:
        """The stop condition, and each cause of an invalid action or a failed call."""
        return list(dict.fromkeys([self.ending, *self.line.invalid_actions, *self.line.failures]))


def write_report(sections: Sequence[ReportSection], output_directory: Path) -> Path:
    """Return the path of the index page."""
    contexts: list[dict[str, Any]] = []
    files: dict[str, str] = {}
    page_paths: dict[Hashable, str] = {}
    for number, section in enumerate(sections, 1):
        key = f"{number}-{section.suite.game.key}"
        episodes = _list_episode_pages(section, key, page_paths)
        figures = {f"figures/{key}-{figure.key}.svg": figure for figure in build_figures(section)}
        tables = {f"tables/{key}-{table.key}.csv": table for table in build_tables(section)}
        episode_table = ReportTable(
            "episodes", "Episodes", csv_rows=[_build_episode_row(section, page) for page in episodes]
        )
        files |= {path: figure.svg for path, figure in figures.items()}
        files |= {path: table.csv for path, table in tables.items()} | {f"tables/{key}-episodes.csv": episode_table.csv}
        contexts.append(_build_context(section, key, episodes) | {"figures": figures, "tables": tables})
    # The index page is the manifest, so it is written first, in case the rest is interrupted.
    files = {INDEX_PAGE: render_to_string("reports/index.html", {"sections": contexts})} | files
    pages = {page.path: page for context in contexts for page in context["episodes"]}
    prepare_output_directory(output_directory, [*files, *STATIC_FILES, *pages])
    for path, text in files.items():
        (output_directory / path).write_text(text, "utf-8", newline="")
    for name in STATIC_FILES:
        shutil.copyfile(str(finders.find(f"reports/{name}")), output_directory / name)
    _write_episodes(list(pages.values()), output_directory)
    return output_directory / INDEX_PAGE


def _build_context(section: ReportSection, key: str, episodes: Sequence[EpisodePage]) -> dict[str, Any]:
    suite = section.suite
    unused_settings = {name for other in SUITES.values() for name in other.game_settings} - set(suite.game_settings)
    return {
        "key": key,
        "title": suite.game.title,
        "description": section.description,
        "note": suite.note,
        "group_name": suite.group_name,
        "score_name": suite.measures["reward"].heading,
        "models": [entry.name for entry in section.entries],
        "warnings": section.warnings,
        "runs": [
            {
                "name": section.get_run_name(run),
                "identity": {name: value for name, value in run.identity.items() if name not in unused_settings},
                "packages": run.summary.get("packages", {}),
            }
            for run in section.runs
        ],
        "episodes": episodes,
        "tags": sorted({tag for page in episodes for tag in page.tags}),
    }


def _list_episode_pages(section: ReportSection, key: str, page_paths: dict[Hashable, str]) -> list[EpisodePage]:
    """Add new paths to `page_paths`, so that an episode that is in several sections has one page."""
    reward = section.suite.measures["reward"]
    entry_records = [
        (entry, record)
        for entry in section.entries
        for record in sorted(entry.records, key=lambda record: record.position)
    ]
    return [
        EpisodePage(
            path=page_paths.setdefault((entry.run.directory.path, record.key), f"episodes/{key}-{number}.html"),
            game=section.suite.game.key,
            model=entry.name,
            score="" if record.reward is None else reward.format_value(record.reward),
            line=record,
            run_directory=entry.run.directory,
        )
        for number, (entry, record) in enumerate(entry_records, 1)
    ]


def _build_episode_row(section: ReportSection, page: EpisodePage) -> dict[str, object]:
    record = page.line
    return {
        "model": page.model,
        section.suite.group_name: record.group,
        "task": record.title,
        "rollout": record.rollout,
        "ended": page.ending,
        **{name: getattr(record, name) for name in section.suite.measures},
        **record.spending,
        "error": record.error,
        "page": page.path,
        "attempts": record.attempts,
        "estimated_calls": record.estimated_calls,
    }


def _write_episodes(pages: Sequence[EpisodePage], output_directory: Path) -> None:
    if len(pages) <= PAGES_PER_WORKER:
        _write_pages(pages, output_directory)
        return
    chunks = [pages[start : start + PAGES_PER_WORKER] for start in range(0, len(pages), PAGES_PER_WORKER)]
    with processes.create_process_pool(min(len(chunks), os.cpu_count() or 1)) as pool:
        list(pool.map(_write_pages, chunks, repeat(output_directory)))


def _write_pages(pages: Sequence[EpisodePage], output_directory: Path) -> None:
    django.setup()  # Django is not set up in a new worker process.
    for page in pages:
        context: dict[str, Any] = {"page": page, "root": "../"}
        try:
            trace = page.run_directory.read_trace(page.line.trace)
        except RunError as error:
            context["missing"] = error
        else:
            for seat_calls in trace.calls:
                for call in seat_calls:
                    call.error = redact_urls_in_text(call.error)  # Up to 0.2.0, it could quote a base URL's password.
            if trace.replay and page.line.ok:
                transcript = TRANSCRIPT_BUILDERS[page.game](page.line, trace)
                context |= {"transcript": transcript.template, **transcript.context}
            else:
                context["calls"] = [call for seat_calls in trace.calls for call in seat_calls]
        (output_directory / page.path).write_text(render_to_string("reports/episode.html", context), "utf-8")
