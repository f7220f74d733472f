from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

import msgspec
from django.core.management import BaseCommand

from game.common.formatting import format_count
from game.common.structs import to_json
from game.management import terminal
from game.research.evaluation.analysis.comparison import Comparison, compare_runs
from game.research.evaluation.analysis.formatting import LOST_PAIRS_NOTE
from game.research.evaluation.analysis.statistics import PairedDifference
from game.research.evaluation.analysis.tables import build_difference_table, build_measures_table


class Command(BaseCommand):
    help = "Compare two models' results from eleusis eval, on the tasks that both met."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("runs", nargs="+", type=Path, metavar="DIR", help="Two runs, or one run of two models.")
        parser.add_argument("--json", action="store_true", help="Print JSON.")

    @override
    def handle(self, *, runs: list[Path], json: bool, **options: Any) -> None:
        with terminal.translate_errors():
            comparison = compare_runs(runs)
        if json:
            self.stdout.write(to_json(_build_json_report(comparison)))
            return
        first, second = comparison.models if len(set(comparison.models)) == 2 else map(str, runs)
        suite, overall = comparison.suite, comparison.overall["reward"]
        reward = suite.measures["reward"]
        by_group = {group: (reward, difference) for group, difference in {**comparison.groups, "all": overall}.items()}
        terminal.print_renderables(
            self,
            [
                build_difference_table(reward.heading, suite.group_name.capitalize(), (first, second), by_group),
                "",
                build_measures_table("In all", suite, (first, second), comparison.overall),
            ],
        )
        if overall.clear:
            leader = first if overall.lead > 0 else second
            self.stdout.write(f"{leader} is ahead, by more than the luck of the {suite.task_name}s would explain.")
        else:
            self.stdout.write(f"These {suite.task_name}s do not tell the two apart.")
        if overall.first_lost or overall.second_lost:
            self.stdout.write(LOST_PAIRS_NOTE)
        if comparison.unpaired:
            self.stdout.write(f"Left out: {format_count(comparison.unpaired, suite.task_name)} that only one run met.")
        for key, (first_value, second_value) in comparison.settings.items():
            self.stdout.write(f"The runs differ in {key}: {first_value!r} and {second_value!r}.")


def _build_json_report(comparison: Comparison) -> dict[str, object]:
    def serialize_difference(difference: PairedDifference) -> dict[str, object]:
        fields = msgspec.structs.asdict(difference)
        return {f"{comparison.suite.task_name}s": fields.pop("pairs"), **fields}

    return {
        "models": comparison.models,
        "settings": comparison.settings,
        "unpaired": comparison.unpaired,
        comparison.suite.group_name_plural: {
            group: serialize_difference(difference) for group, difference in comparison.groups.items()
        },
        "overall": serialize_difference(comparison.overall["reward"]),
        "measures": {field: serialize_difference(difference) for field, difference in comparison.overall.items()},
    }
