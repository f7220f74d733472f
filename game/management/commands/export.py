from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from django.core.management import BaseCommand, CommandError

from game.common.formatting import format_count
from game.engines.registry import MAIN_GAME
from game.management import terminal
from game.research.evaluation.settings import EvalSettings, read_settings
from game.research.evaluation.stored import StoredRun
from game.research.evaluation.suites import SUITES
from game.research.training import sft

DEFAULT_EPISODES = 100
TEACHER_OPTIONS = ("game", "episodes", "preset", "dataset", "seed")


class Command(BaseCommand):
    help = "Write examples for fine-tuning a model, from a teacher's games or from a benchmark run."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("kind", choices=["sft"], help="Supervised fine-tuning: prompts, with the replies to learn.")
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--teacher", metavar="BOT", help="A bot's name, bot for the baseline, or FILE.py:NAME.")
        source.add_argument("--run", type=Path, metavar="DIR", help="A folder that eval wrote.")
        add(
            "--out",
            type=Path,
            required=True,
            metavar="DIR",
            help=f"Where {sft.TRAIN_FILE} and {sft.VALIDATION_FILE} go.",
        )
        add("--min-reward", type=float, metavar="R", help="Keep only the episodes whose reward is at least R.")
        add("--validation", type=float, default=0.1, metavar="SHARE", help="The share held out. Default: %(default)s.")
        add("-m", "--model", action="append", help="With --run, keep only this model or label. Give -m again for each.")
        add("--allow-test-split", action="store_true", help="With --run, export a Cards run of the test split.")
        add("--game", choices=list(SUITES), help=f"The teacher's game. Default: {MAIN_GAME.key}.")
        add(
            "--episodes",
            type=int,
            metavar="N",
            help=f"The teacher's games, of each preset. Default: {DEFAULT_EPISODES}.",
        )
        add("--preset", help="Presets, with commas between them, as eval takes them.")
        add("--dataset", help="Cards: a bank with a train split. Default: the built-in bank.")
        add("--seed", type=int, metavar="S", help="Cards: the seed of the deals. Others: the first seed. Default: 0.")

    @override
    def handle(self, *, run: Path | None, out: Path, **options: Any) -> None:
        if not 0 <= options["validation"] < 1:
            raise CommandError("--validation must be at least 0, and less than 1.")
        if run and (provided_options := [name for name in TEACHER_OPTIONS if options[name] is not None]):
            raise CommandError(f"--{provided_options[0]} is for a teacher. A run's games have already been played.")
        if not run and (options["model"] or options["allow_test_split"]):
            raise CommandError("--model and --allow-test-split are for --run.")
        export = sft.ExportOptions(
            output_directory=out, validation_fraction=options["validation"], min_reward=options["min_reward"]
        )
        try:
            with terminal.translate_errors(out), terminal.show_progress_bar() as progress:
                if run:
                    examples = sft.export_from_run(
                        export,
                        StoredRun.read(run),
                        progress,
                        models=options["model"] or (),
                        allow_test_split=options["allow_test_split"],
                    )
                else:
                    examples = sft.export_from_teacher(export, _build_settings(options), progress)
        except KeyboardInterrupt:
            raise CommandError("Stopped.", returncode=130) from None
        for name, count in examples.items():
            self.stdout.write(f"{out / name}: {format_count(count, 'example')}")


def _build_settings(options: dict[str, Any]) -> EvalSettings:
    game = options["game"] or MAIN_GAME.key
    episodes = DEFAULT_EPISODES if options["episodes"] is None else options["episodes"]
    if episodes < 1:
        raise CommandError("--episodes must be at least 1.")
    values = {
        **SUITES[game].training_settings,
        "model": options["teacher"],
        "game": game,
        "num_tasks": episodes,
        "seed": options["seed"] or 0,
        "preset": options["preset"],
        "dataset": options["dataset"],
    }
    return read_settings(None, values)
