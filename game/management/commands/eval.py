import re
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from django.core.management import BaseCommand, CommandError

from game.common.formatting import format_count, format_list, format_money
from game.management import terminal
from game.research.evaluation import costs
from game.research.evaluation.analysis import tables
from game.research.evaluation.plan import RunPlan
from game.research.evaluation.resuming import split_plan
from game.research.evaluation.run import execute_plan
from game.research.evaluation.settings import (
    REPEATABLE_SETTINGS,
    SHORT_OPTIONS,
    EvalSettings,
    as_list,
    read_settings,
    split_by_entrant,
)
from game.research.evaluation.stored import StoredRun
from game.research.runner.functions import BotFile
from game.research.runner.run_directory import RunDirectory
from game.research.runner.sweeps import parse_assignment
from game.research.runner.usage import sum_usage


class Command(BaseCommand):
    help = "Benchmark models and bots. Run it again to continue a run, or with a higher -n or -r to extend it."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", nargs="?", type=Path, metavar="FILE.toml", help="Settings, named as the options are.")
        add("--out", type=Path, metavar="DIR", help="Where results go. Default: a folder in results/.")
        add("--dry-run", action="store_true", help="Say what the run may cost, and call no model.")
        terminal.add_options(parser, EvalSettings, SHORT_OPTIONS, REPEATABLE_SETTINGS)
        parser.epilog = (
            "Give each option from --label to --call-seconds once for all models, or once for each -m in order, "
            "with '' for a model's default."
        )

    @override
    def handle(self, *, file: Path | None, out: Path | None, dry_run: bool, **options: Any) -> None:
        with terminal.translate_errors():
            plan = RunPlan(read_settings(file, terminal.get_provided_options(options, EvalSettings)))
        out = out or _get_default_directory(plan)
        with terminal.translate_errors(out):
            if dry_run:
                forecasts = costs.iter_cost_forecasts(plan, *split_plan(plan, RunDirectory(out)))
                terminal.print_renderables(self, tables.render_forecasts(list(forecasts)))
                return
            try:
                with terminal.show_progress_bar() as progress:
                    result = execute_plan(plan, out, progress)
            except KeyboardInterrupt:
                raise CommandError("Stopped. Run the same command to continue.", returncode=130) from None
        terminal.print_renderables(self, tables.render_results(result))
        self.stdout.write(f"{result.suite.note}\nResults are in {out}")
        self.report_problems(plan, result)

    def report_problems(self, plan: RunPlan, result: StoredRun) -> None:
        """Report anything that distorts the scores. Exit 1 if an episode failed or a model made no legal move."""
        for key, value in plan.suite.identity.items():
            if result.identity[key] != value:
                self.stdout.write(f"This run was made with {key} {result.identity[key]}, which is now {value}.")
        if discarded_cost := result.summary.get("discarded_cost", 0.0):
            self.stdout.write(
                f"Another {format_money(discarded_cost)} went on failed attempts and unfinished episodes."
            )
        if unplayed_count := len(plan.episodes) - len({line.position for line in result.records}):
            cost_text, remaining_text = (
                format_money(discarded_cost + (sum_usage(result.records).cost or 0.0)),
                format_count(unplayed_count, "episode"),
            )
            self.stdout.write(f"Stopped at {cost_text}, with {remaining_text} left. Raise --max-cost to go on.")
        usages = {model: sum_usage(result.list_model_records(model)) for model in result.models}
        for model, usage in usages.items():
            if warning := usage.format_warning(model):
                self.stderr.write(warning)
        if failed_episodes := [line for line in result.records if not line.ok]:
            raise CommandError(
                f"{len(failed_episodes)} of {len(result.records)} episodes were lost, and count at the worst score. "
                f"The last: {failed_episodes[-1].error}\nRun the same command to retry them."
            )
        if models_without_moves := [model for model, usage in usages.items() if usage.never_moved]:
            raise CommandError(
                f"{format_list(models_without_moves)} never made a legal move, so the score says nothing of skill."
            )


def _get_default_directory(plan: RunPlan) -> Path:
    """Each version of a function has its own directory, so that its author can edit it and run the same command."""
    settings, entrants = plan.settings, {entrant.name: entrant for entrant in plan.entrants}
    parts = [] if settings.game == EvalSettings(model="").game else [settings.game]
    for name, entrant_settings in split_by_entrant(settings).items():
        file = entrants[name].function
        if isinstance(file, BotFile):
            parts.append(f"{file.path.stem}-{file.name}-{file.digest[:8]}")
        else:
            parts.append(entrant_settings.label or entrant_settings.model)
    parts += as_list(settings.set)
    if settings.sweep:
        parts.append(parse_assignment("--sweep", settings.sweep)[0])
    return Path("results", re.sub(r"[^\w.-]+|^\.+", "-", "_".join(dict.fromkeys(parts)))[:200])
