import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from django.core.management import BaseCommand, CommandError

from game.common.structs import to_json
from game.engines.core.contract import BadReplay
from game.management.strict_options import StrictSubparser
from game.research import replays


class Command(BaseCommand):
    help = "Check replay files against the rules, or print what a seat observed in one."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, parser_class=StrictSubparser)
        verify = actions.add_parser("verify", help="Print each file's recomputed results as a JSON line.")
        verify.add_argument("files", nargs="+", type=Path, metavar="FILE")
        observe = actions.add_parser("observe", help="Print the observation that a seat had as a turn opened.")
        observe.add_argument("file", type=Path, metavar="FILE")
        observe.add_argument("--seat", type=int, required=True, metavar="S", help="From 0.")
        observe.add_argument("--turn", type=int, required=True, metavar="T", help="From 1.")

    @override
    def handle(self, *, action: str, **options: Any) -> None:
        if action == "verify":
            self.verify_files(options["files"])
        else:
            self.print_observation(options["file"], options["seat"], options["turn"])

    def verify_files(self, files: list[Path]) -> None:
        errors = []
        for path in files:
            try:
                self.stdout.write(to_json(replays.verify_replay_document(replays.load_replay_document(path))))
            except BadReplay as error:
                errors.append(f"{path}: {error}")
        if errors:
            raise CommandError("\n".join(errors))

    def print_observation(self, path: Path, seat: int, turn: int) -> None:
        try:
            observation = replays.read_replay(path).observation(seat, turn)
        except (BadReplay, LookupError) as error:
            raise CommandError(f"{path}: {error}") from None
        self.stdout.write(json.dumps(observation, indent=2))
