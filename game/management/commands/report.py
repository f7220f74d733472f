from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from django.core.management import BaseCommand

from game.management import terminal
from game.research.reports.sections import build_sections
from game.research.reports.writer import write_report


class Command(BaseCommand):
    help = "Write static pages that rank the models in some runs of eleusis eval, with every transcript."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="The runs' folders.")
        parser.add_argument("--out", type=Path, default=Path("report"), metavar="DIR", help="Default: %(default)s.")

    @override
    def handle(self, *, runs: list[Path], out: Path, **options: Any) -> None:
        with terminal.translate_errors(out):
            first_page = write_report(build_sections(runs), out)
        self.stdout.write(f"The report is at {first_page}")
