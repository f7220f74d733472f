"""Simulating a class with bots as its students. Nothing is stored, and no running site is needed."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from game.engines.core import tidy_data
from game.engines.core.contract import SetupParams
from game.engines.core.steppers import create_stepper
from game.services.classrooms import dataset, simulation
from game.services.classrooms.assignment import PreviousAssignment, TableAssignment, assign_tables
from game.services.classrooms.dataset import FinishedClassTable, RowsByTable, SeatedStudent
from game.services.classrooms.debrief import TreatmentForecast, build_treatment_forecast
from game.services.classrooms.design import ClassroomDesign, Treatment
from game.services.classrooms.studies import STUDIES


def get_participant_rows(design: ClassroomDesign, student_count: int) -> list[tidy_data.ExportRow]:
    bots = _assign_bots(design, student_count)
    return [{"participant": number, "label": f"{bot} {number}", "removed": False} for number, bot in bots.items()]


def iter_table_rows(
    design: ClassroomDesign, student_count: int, seed: int, uploads: Sequence[object] = ()
) -> Iterator[RowsByTable]:
    """Play one table at a time. `uploads` has the bank of each treatment, if any treatment names an uploaded one."""
    return _iter_game_rows(design, _assign_bots(design, student_count), seed, uploads)


def _assign_bots(design: ClassroomDesign, student_count: int) -> dict[int, str]:
    bot_names = STUDIES[design.game_key].rehearsal_bots
    return {number: bot_names[(number - 1) % len(bot_names)] for number in range(1, student_count + 1)}


def simulate_forecast(design: ClassroomDesign, treatment: Treatment, upload: object) -> TreatmentForecast:
    """Play some tables of the study's forecasting bot under one treatment."""
    study = STUDIES[design.game_key]
    single_treatment_design = replace(design, treatments=[treatment], games=1, share_rules=False)
    bots = dict.fromkeys(
        range(simulation.count_forecast_games(design, treatment) * design.table_size), study.forecast_bot
    )
    return build_treatment_forecast(
        design, dataset.merge_table_rows([], _iter_game_rows(single_treatment_design, bots, 0, [upload]))
    )


def _iter_game_rows(
    design: ClassroomDesign, bots: dict[int, str], seed: int, uploads: Sequence[object]
) -> Iterator[RowsByTable]:
    previous_assignments: dict[int, PreviousAssignment] = {}
    for game in range(1, design.games + 1):
        for number, assignment in enumerate(assign_tables(design, seed, game, bots, previous_assignments), 1):
            previous = PreviousAssignment(arm=design.get_arm_index(assignment.treatment, game), group=assignment.group)
            previous_assignments |= {student: previous for student in assignment.students if student is not None}
            upload = uploads[assignment.treatment] if uploads else None
            yield dataset.build_table_rows(design, _play_table(design, game, number, assignment, bots, upload))


def _play_table(
    design: ClassroomDesign, game: int, number: int, assignment: TableAssignment, bots: dict[int, str], upload: object
) -> FinishedClassTable:
    names = [design.bot if student is None else bots[student] for student in assignment.students]
    setup_params = SetupParams(design.get_config(assignment.treatment), assignment.seed, len(names), upload=upload)
    stepper = create_stepper(design.game, design.game.rules.draw_setup(setup_params))
    # Tables that share a rule share its seed, so their bots need seeds of their own in order not to play alike.
    stepper.play_to_end(
        [design.game.create_bot(name, assignment.seed + number, seat, upload) for seat, name in enumerate(names)]
    )
    match = stepper.match
    seat_outcomes = design.game.records.placings(match, ())
    return FinishedClassTable(
        code=f"rehearsal-{game}-{number}",
        game=game,
        number=number,
        group=assignment.group,
        treatment=assignment.treatment,
        seed=assignment.seed,
        ending="played",
        match=match,
        results=msgspec.to_builtins(match.results(match.aliases)),
        players=[
            tidy_data.ExportedPlayer(
                name=name,
                kind="bot",
                finish=seat_outcome.finish,
                place=seat_outcome.place,
                turns=seat_outcome.turns,
                bot_turns=seat_outcome.bot_turns,
                forfeit=seat_outcome.forfeit,
            )
            for name, seat_outcome in zip(names, seat_outcomes, strict=True)
        ],
        students={
            seat: SeatedStudent(student) for seat, student in enumerate(assignment.students) if student is not None
        },
    )
