from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any, override

from django.core.management import BaseCommand, CommandError
from rich.table import Table
from rich.text import Text

from game.common.formatting import format_list, format_money
from game.common.structs import to_json
from game.engines.core import tidy_data
from game.engines.strips.config import SEAT_COUNT, Config
from game.engines.strips.game import STRIPS
from game.management import terminal
from game.management.site_lookups import find_entrant, find_preset
from game.research.llm.providers import check_base_url
from game.research.runner.functions import BotFile
from game.research.runner.model_options import ModelOptions, parse_options
from game.research.runner.players import Entrant
from game.research.runner.sweeps import SET_HELP, SWEEP_HELP, expand_sweep, parse_assignment
from game.research.simulation.batches import SimulationBatch
from game.research.simulation.run import run_simulation
from game.research.simulation.saved_replays import ReplaySelector, SavedReplay, write_replays
from game.research.simulation.totals import PlayerSummary, SimulationTotals, sum_totals

MAX_EPISODES = 100_000_000


class Command(BaseCommand):
    help = "Play Strips without the site, and report what each player earns."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--preset", default="standard", help="The site's, if there is a database, or else a shipped one.")
        add(
            "--seats",
            metavar="A,B,C,D,E",
            help=f"Each is {', '.join(STRIPS.players.bots)}, your function as FILE.py:NAME, a policy as OWNER/NAME, "
            "or model:NAME. One to four functions play the preset's house bots, which are the default.",
        )
        add("--fixed-seats", action="store_true", help="Keep each player in one seat, instead of rotating them.")
        add("--episodes", type=int, default=200, metavar="N", help="Default: %(default)s.")
        add("--seed", type=int, default=0, metavar="S", help="Episodes take the seeds from S upwards. Default: 0.")
        add("--jobs", type=int, metavar="J", help="Processes (default: every core); with models, episodes at once (4).")
        add("--set", action="append", default=[], metavar="NAME=VALUE", help=f"{SET_HELP}.")
        add("--sweep", metavar="NAME=V1,V2,…", help=f"{SWEEP_HELP}.")
        add("--out", type=Path, metavar="DIR", help="Write episodes, seats and moves there, as tidy tables.")
        add("--format", choices=tidy_data.FORMATS, help="Of those tables. Default: csv.")
        add(
            "--save-replays",
            metavar="worst:N",
            help="Keep the N worst (or best:N) games of the first function, or else of the first player, in replays/.",
        )
        add("--json", action="store_true", help="Print JSON instead of a table.")
        terminal.add_options(parser, ModelOptions)

    @override
    def handle(self, **options: Any) -> None:
        jobs, out = options["jobs"], options["out"]
        if not 1 <= options["episodes"] <= MAX_EPISODES:
            raise CommandError(f"--episodes must be from 1 to {MAX_EPISODES:,}.")
        if jobs is not None and jobs < 1:
            raise CommandError("--jobs must be at least 1.")
        if options["format"] and not out:
            raise CommandError("--format is the format of the tables that --out writes. Give --out too.")
        try:
            with terminal.translate_errors(out), terminal.show_progress_bar() as progress:
                batches = _build_batches(options)
                replay_directory = Path(out or "", "replays")
                if options["save_replays"]:  # Fail before any game if it cannot be created.
                    replay_directory.mkdir(parents=True, exist_ok=True)
                totals = run_simulation(batches, jobs, out, progress)
                saved: dict[Path, SavedReplay] = {}
                for batch in batches:
                    if batch.replay_selector:
                        saved |= batch.replay_selector.assign_paths(
                            totals[batch.label].kept, replay_directory, batch.label
                        )
                backup_directory = write_replays(saved, replay_directory)
        except KeyboardInterrupt:
            raise CommandError("Stopped.", returncode=130) from None
        if options["json"]:
            reports = [_build_json_report(batch, totals[batch.label]) for batch in batches]
            axis = options["sweep"] and parse_assignment("--sweep", options["sweep"])[0]
            self.stdout.write(to_json({"sweep": axis, "points": reports} if axis else reports[0]))
        else:
            terminal.print_renderables(self, [_build_summary_table(batch, totals[batch.label]) for batch in batches])
        if backup_directory:
            self.stderr.write(f"Earlier replays of the same names are now in {backup_directory}", style_func=str)
        for path, saved_replay in saved.items():
            line = f"{path}: seed {saved_replay.seed}, seat {saved_replay.seat}, {format_money(saved_replay.score)}"
            self.stderr.write(line, style_func=str)
        self.report_problems(batches[0], sum_totals(totals.values()))

    def report_problems(self, batch: SimulationBatch, totals: SimulationTotals) -> None:
        """Report the models' failed moves. Exit 1 if one made no legal move, since its score is meaningless."""
        models_without_moves = []
        for entrant, player in zip(batch.entrants, totals.players, strict=True):
            if warning := player.usage.format_warning(entrant.name):
                self.stderr.write(warning)
            if player.usage.never_moved:
                models_without_moves.append(entrant.name)
        if models_without_moves:
            raise CommandError(
                f"{format_list(models_without_moves)} never made a legal move, so the score says nothing of skill."
            )


def _build_batches(options: dict[str, Any]) -> list[SimulationBatch]:
    preset, preset_config = find_preset(STRIPS, options["preset"])
    assert isinstance(preset_config, Config)
    points = expand_sweep(preset_config, options["set"], options["sweep"])
    entrants = _build_entrants(options, expand_sweep(preset_config, options["set"], None)[0].config)
    tracked_index = next((index for index, entrant in enumerate(entrants) if entrant.function), 0)
    batch = SimulationBatch(
        preset=preset,
        config=preset_config,
        entrants=entrants,
        seeds=range(options["seed"], options["seed"] + options["episodes"]),
        rotate=not options["fixed_seats"],
        table_format=(options["format"] or "csv") if options["out"] else "",
        replay_selector=ReplaySelector.parse(options["save_replays"], tracked_index)
        if options["save_replays"]
        else None,
    )
    return [
        replace(batch, config=point.config, label=f"{point.constant}={point.text}:" if point.constant else "")
        for point in points
    ]


def _build_entrants(options: dict[str, Any], config: Config) -> list[Entrant]:
    house_bots = STRIPS.players.get_lineup(config)
    names = [name.strip() for name in options["seats"].split(",")] if options["seats"] else [*house_bots, house_bots[0]]
    if len(names) < SEAT_COUNT and all(map(BotFile.from_specifier, names)):
        names += house_bots[: SEAT_COUNT - len(names)]
    if len(names) != SEAT_COUNT:
        raise CommandError(
            f"--seats needs {SEAT_COUNT} names with commas between them, and has {len(names)}. "
            "Or give one to four functions, like ./mybot.py:decide, to meet the house bots."
        )
    model_options = terminal.get_provided_options(options, ModelOptions)
    settings = parse_options(model_options, ModelOptions)
    entrants = [find_entrant(STRIPS, name) for name in names]
    endpoints = [entrant.endpoint for entrant in entrants if entrant.endpoint]
    if model_options and not endpoints:
        option = next(iter(model_options)).replace("_", "-")
        raise CommandError(f"--{option} is for a language model, and --seats has none. Leave it out.")
    for endpoint in endpoints:
        check_base_url(endpoint)
    return [
        replace(entrant, endpoint=settings.apply_to(entrant.endpoint)) if entrant.endpoint else entrant
        for entrant in entrants
    ]


def _build_json_report(batch: SimulationBatch, totals: SimulationTotals) -> dict[str, object]:
    return {
        "preset": batch.preset,
        "config": batch.config,
        "episodes": totals.episode_count,
        "seed": batch.seeds[0],
        "rotated": batch.rotate,
        "models": {entrant.name: entrant.redacted_endpoint for entrant in batch.entrants if entrant.endpoint},
        "cpuMsPerEpisode": round(1000 * totals.cpu_seconds / totals.episode_count, 4),
        "seats": batch.build_summaries(totals),
    }


def _build_summary_table(batch: SimulationBatch, totals: SimulationTotals) -> Table:
    seats = "with seats rotated" if batch.rotate else "in fixed seats"
    table = Table(
        "Player",
        title=Text(f"{batch.preset} {batch.label.rstrip(':')}".strip()),
        caption=f"Means of {totals.episode_count:,} episodes, {seats}. ± is one standard error.",
    )
    rows = [_format_cells(batch, player) for player in batch.build_summaries(totals)]
    for heading in rows[0]:
        table.add_column(heading, justify="right")
    for entrant, cells in zip(batch.entrants, rows, strict=True):
        table.add_row(Text(entrant.name), *cells.values())
    return table


def _format_cells(batch: SimulationBatch, player: PlayerSummary) -> dict[str, str]:
    cells = {
        "Score": format_money(player.score),
        "±": "" if player.score_error is None else f"{player.score_error:.2f}",
        "Wins": f"{player.win_rate:.1%}",
        "Spent": format_money(player.spend),
        "Citations": format_money(player.credit),
        "Right": f"{player.accuracy:.1%}",
    }
    if batch.config.claim_prize:
        cells["Claims"] = format_money(player.claims)
    if any(entrant.endpoint for entrant in batch.entrants):
        cells["Failed turns"] = f"{player.fallbacks:.1f}"
    return cells
