"""The jobs behind a class's forecasts, debrief and ZIP."""

from collections.abc import Callable, Sequence
from functools import partial

from game.common.formatting import format_count
from game.common.structs import JsonStruct
from game.models import Bank, Classroom
from game.server import jobs, workers
from game.server.jobs import WorkerJob
from game.services.classrooms import classrooms, outputs, simulation, stored_data
from game.services.classrooms.debrief import TreatmentForecast
from game.services.classrooms.design import ClassroomDesign
from game.services.classrooms.studies.strips import FORECAST_BUDGET_SECONDS
from game.services.tables.errors import RequestError

SECONDS_PER_STORED_EVENT = 100e-6
SECONDS_PER_PARTICIPANT = 50e-6


def build_verdict_job(verdict: Callable[[JsonStruct], Sequence[str]], config: JsonStruct) -> WorkerJob[Sequence[str]]:
    return WorkerJob(
        function=partial(verdict, config),
        key=jobs.build_key("verdict", verdict.__module__, config),
        cost_seconds=FORECAST_BUDGET_SECONDS / 2,
        worker=workers.SIMULATIONS,
    )


def build_forecast_jobs(design: ClassroomDesign) -> list[WorkerJob[TreatmentForecast]]:
    """Return one job for each treatment. They hold nothing of the class, so classes share their results."""
    version = _get_banks_version()
    return [
        WorkerJob(
            function=partial(outputs.compute_forecast, design, treatment),
            key=jobs.build_key("forecast", design.game_key, design.table_size, treatment.constants),
            version=version,
            cost_seconds=simulation.count_forecast_games(design, treatment)
            * simulation.estimate_table_seconds(design, treatment),
            worker=workers.SIMULATIONS,
        )
        for treatment in design.treatments
    ]


def build_output_job[*Args, T](
    function: Callable[[str, int | None, *Args], T], classroom: Classroom, rehearsal_size: int | None, *args: *Args
) -> WorkerJob[T]:
    """Build the job for `outputs.build_zip` or `outputs.build_debrief`. Reject a rehearsal over its cost limit."""
    if rehearsal_size:
        design = classrooms.decode_design(classroom)
        check_rehearsal_size(design, rehearsal_size)
        worker, version = workers.SIMULATIONS, _get_banks_version()
        cost_seconds = simulation.estimate_rehearsal_seconds(design, rehearsal_size)
    else:
        episodes = list(classroom.episodes.filter_revealed().order_by("pk").values_list("pk", "version", "event_count"))
        participants = stored_data.get_participant_rows(classroom)
        worker, version = workers.CLASS_DATA, jobs.hash_values(episodes, participants)
        event_count = sum(count for *_, count in episodes)
        cost_seconds = SECONDS_PER_STORED_EVENT * event_count + SECONDS_PER_PARTICIPANT * len(participants)
    return WorkerJob(
        function=partial(function, classroom.code, rehearsal_size, *args),
        key=jobs.build_key(function.__name__, classroom.code, rehearsal_size, args, tag=classroom.code),
        version=version,
        cost_seconds=cost_seconds,
        worker=worker,
    )


def evict_class_results(instance: Classroom, **signal: object) -> None:
    jobs.evict_results(instance.code)


def check_rehearsal_size(design: ClassroomDesign, student_count: int) -> None:
    max_count = simulation.get_max_rehearsal_size(design)
    if student_count > max_count:
        limit = f"The limit for a rehearsal of these games is {format_count(max_count, 'student')}."
        raise RequestError("too_large", limit if max_count else "These games are too long to rehearse.", 400)


def _get_banks_version() -> bytes:
    """A treatment names its bank, which an admin can delete or replace."""
    return jobs.hash_values(list(Bank.objects.order_by("pk").values_list("pk", flat=True)))
