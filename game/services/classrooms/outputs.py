"""A class's debrief and ZIP, from its stored games or from a rehearsal. The site computes them in worker processes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from game.engines.core.contract import SetupError
from game.engines.core.tidy_data import ExportRow
from game.services.classrooms import archive, classrooms, dataset, rehearsal, stored_data
from game.services.classrooms.dataset import RowsByTable
from game.services.classrooms.debrief import Debrief, DebriefChart, StudentRank, TreatmentForecast
from game.services.classrooms.design import ClassroomDesign, Treatment
from game.services.tables import uploads
from game.services.tables.errors import RequestError

NO_FORECAST = TreatmentForecast(means={}, curve={})
REHEARSAL_SEED = 0
"""Not the class's own seed, so that a rehearsal reveals none of its rules."""


@dataclass(frozen=True, kw_only=True)
class DebriefSummary:
    """What the debrief page shows, without the rows from which it was computed."""

    charts: list[DebriefChart]
    table_counts: Counter[str]
    """By treatment name."""
    rules_differ: bool
    ranking: list[StudentRank]


def compute_forecast(design: ClassroomDesign, treatment: Treatment) -> TreatmentForecast:
    try:
        return rehearsal.simulate_forecast(design, treatment, uploads.find_upload(design.game, treatment.constants))
    except SetupError:  # The treatment's bank has been deleted.
        return NO_FORECAST


def build_zip(code: str, rehearsal_size: int | None) -> bytes:
    return archive.build_zip(*_load_rows(code, rehearsal_size))


def build_debrief(
    code: str, rehearsal_size: int | None, forecasts: Sequence[TreatmentForecast] | None
) -> DebriefSummary:
    """With `forecasts` None, the charts show only the students."""
    design, participants, parts = _load_rows(code, rehearsal_size)
    tables = dataset.merge_table_rows(participants, map(_select_debrief_rows, parts))
    debrief = Debrief(design, tables, forecasts or [NO_FORECAST] * len(design.treatments))
    return DebriefSummary(
        charts=debrief.charts
        if forecasts
        else [replace(chart, treatments_without_forecast=()) for chart in debrief.charts],
        table_counts=Counter(row["treatment"] for row in tables["episodes"]),
        rules_differ=debrief.rules_differ,
        ranking=debrief.rank_students(),
    )


def _select_debrief_rows(part: RowsByTable) -> RowsByTable:
    """Drop the rows that `Debrief` ignores, which are most of the memory. It counts tables by their first moves."""
    moves = [move for index, move in enumerate(part["moves"]) if index == 0 or dataset.is_participant_move(move)]
    return {"episodes": part["episodes"], "seats": part["seats"], "moves": moves}


def _load_rows(code: str, rehearsal_size: int | None) -> tuple[ClassroomDesign, list[ExportRow], Iterator[RowsByTable]]:
    classroom = classrooms.find_classroom(code)
    design = classrooms.decode_design(classroom)
    if rehearsal_size:
        return (
            design,
            rehearsal.get_participant_rows(design, rehearsal_size),
            _iter_rehearsal_rows(design, rehearsal_size),
        )
    return design, stored_data.get_participant_rows(classroom), stored_data.iter_table_rows(classroom)


def _iter_rehearsal_rows(design: ClassroomDesign, student_count: int) -> Iterator[RowsByTable]:
    banks = [uploads.find_upload(design.game, treatment.constants) for treatment in design.treatments]
    try:
        yield from rehearsal.iter_table_rows(design, student_count, REHEARSAL_SEED, banks)
    except SetupError as error:
        raise RequestError("cannot_draw", str(error), 400) from None
