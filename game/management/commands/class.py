from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

import msgspec
from django.core.management import BaseCommand, CommandError

from game.common.formatting import format_count
from game.common.spreadsheets import FileFormatError
from game.engines.core.contract import GameDefinition
from game.engines.core.replies import quote_value
from game.engines.registry import MAIN_GAME
from game.management.site_lookups import find_preset
from game.management.strict_options import StrictSubparser
from game.management.terminal import translate_errors
from game.services.classrooms import archive, dataset, rehearsal, roster, roster_sheets
from game.services.classrooms.debrief import Debrief
from game.services.classrooms.design import MAX_GAMES, MAX_STUDENTS, MAX_TREATMENTS, ClassroomDesign, Treatment
from game.services.classrooms.outputs import NO_FORECAST
from game.services.classrooms.studies import STUDIES
from game.services.tables import uploads


class Command(BaseCommand):
    help = "Rehearse a class with bots, or check a roster. Neither needs a running site."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, parser_class=StrictSubparser)
        roster_help = "Print the students that a roster's preview would preselect, or say what is ambiguous."
        roster_parser = actions.add_parser("roster", help=roster_help, description=roster_help)
        roster_parser.add_argument("file", type=Path, metavar="FILE", help="CSV, text or a workbook.")
        rehearse_help = "Play a class with bots, and write the data that a teacher would get."
        parser = actions.add_parser("rehearse", help=rehearse_help, description=rehearse_help)
        parser.add_argument("--students", type=int, default=40, help="Default: 40.")
        parser.add_argument("--treatments", metavar="A,B", help=f"One to {MAX_TREATMENTS} presets.")
        parser.add_argument("--games", type=int, default=2, help="Default: 2.")
        parser.add_argument("--game", choices=STUDIES, default=MAIN_GAME.key)
        parser.add_argument("--rotate", action="store_true", help="Move students on to the next treatment each game.")
        parser.add_argument("--keep-groups", action="store_true", help="Keep each table's students together.")
        parser.add_argument("--share-rules", action="store_true", help="Give all tables of a game the same rule.")
        parser.add_argument("--bot", help="The bot that fills a table's gaps.")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--out", type=Path, required=True, metavar="FILE.zip", help="It is never overwritten.")

    @override
    def handle(self, *, action: str, **options: Any) -> None:
        if action == "roster":
            self.print_roster(options["file"])
        else:
            self.simulate_class(**options)

    def print_roster(self, file: Path) -> None:
        try:
            with file.open("rb") as stream:
                sheets = roster_sheets.read_roster_file(stream.read(roster_sheets.MAX_BYTES + 1), file.name)
            if len(sheets) > 1:
                raise FileFormatError(
                    f"The sheets {', '.join(quote_value(sheet.name) for sheet in sheets)} could each be the roster."
                )
            preselection = roster.build_preselection(sheets[0])
            if preselection.ambiguities:
                raise FileFormatError("\n".join(preselection.ambiguities))
            students = roster.select_students(sheets[0], preselection.columns, preselection.lines)
        except FileFormatError as error:
            raise CommandError(f"{file}: {error}") from None
        except OSError as error:
            raise CommandError(f"{file} cannot be read: {error.strerror}.") from None
        for student in students:
            self.stdout.write(student.name)

    def simulate_class(self, *, students: int, out: Path, seed: int, **options: Any) -> None:
        for name, value, maximum in (("students", students, MAX_STUDENTS), ("games", options["games"], MAX_GAMES)):
            if not 1 <= value <= maximum:
                raise CommandError(f"--{name} must be from 1 to {maximum}, not {value}.")
        if out.exists():
            raise CommandError(f"{out} already exists. Choose another name, or delete it.")
        design = _build_design(options)
        treatment_uploads = [uploads.find_upload(design.game, treatment.constants) for treatment in design.treatments]
        participants = rehearsal.get_participant_rows(design, students)
        parts = list(rehearsal.iter_table_rows(design, students, seed, treatment_uploads))
        with translate_errors(out):
            out.write_bytes(archive.build_zip(design, participants, parts))
        no_forecast = [NO_FORECAST] * len(design.treatments)
        for chart in Debrief(design, dataset.merge_table_rows(participants, parts), no_forecast).charts:
            for difference in chart.differences:
                self.stdout.write(
                    f"{chart.title}, {difference.treatment} less {difference.baseline}: {difference.text}"
                )
        self.stdout.write(f"Wrote {out}: {format_count(students, 'student')} at {format_count(len(parts), 'table')}.")


def _build_design(options: dict[str, Any]) -> ClassroomDesign:
    study = STUDIES[options["game"]]
    treatments_option = options["treatments"]
    names = (
        list(study.default_treatments)
        if treatments_option is None
        else [name.strip().lower() for name in treatments_option.split(",")]
    )
    if len(names) > MAX_TREATMENTS or len(set(names)) < len(names):
        raise CommandError(f"--treatments takes one to {MAX_TREATMENTS} different presets, with commas between them.")
    if options["bot"] not in (None, *study.game.players.bots):
        raise CommandError(f"There is no bot {options['bot']!r}. Choose from: {', '.join(study.game.players.bots)}.")
    return ClassroomDesign(
        game_key=study.game.key,
        treatments=[_build_treatment(study.game, name) for name in names],
        games=options["games"],
        table_size=study.default_table_size,
        rotate=options["rotate"],
        regroup=not options["keep_groups"],
        share_rules=options["share_rules"],
        bot=options["bot"] or study.default_bot,
    )


def _build_treatment(game: GameDefinition, name: str) -> Treatment:
    preset, config = find_preset(game, name)
    return Treatment(name=name, constants=msgspec.to_builtins(config), preset=preset)
