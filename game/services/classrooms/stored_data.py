"""The data of a class that was played on the site."""

from collections.abc import Iterator

from game.engines.core import tidy_data
from game.models import Classroom, ClassTable, Participant
from game.services.classrooms import classrooms, dataset
from game.services.classrooms.dataset import FinishedClassTable, RowsByTable, SeatedStudent
from game.services.tables.storage import store

UTC_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def get_participant_rows(classroom: Classroom) -> list[tidy_data.ExportRow]:
    return [_build_participant_row(student) for student in classroom.participants.all()]


def iter_table_rows(classroom: Classroom) -> Iterator[RowsByTable]:
    """Yield the rows of each finished table, except those whose rule another table is still playing."""
    design = classrooms.decode_design(classroom)
    finished = ClassTable.objects.filter(episode__in=classroom.episodes.filter_revealed()).select_related("episode")
    for table in finished.order_by("episode__class_game", "number"):
        yield dataset.build_table_rows(design, _load_finished_table(table))


def _build_participant_row(student: Participant) -> tidy_data.ExportRow:
    return {
        "participant": student.number,
        "label": student.label,
        "joined": student.joined_at and student.joined_at.strftime(UTC_FORMAT),
        "removed": student.removed,
    }


def _load_finished_table(table: ClassTable) -> FinishedClassTable:
    episode = table.episode
    _, match = store.replay_events(episode)
    seats = episode.seats.order_by("number").values_list(*tidy_data.ExportedPlayer._fields)
    sittings = table.sittings.values_list("seat", "participant__number", "first_turn")
    moves = episode.moves.values_list("seat", "turn", "seconds")
    return FinishedClassTable(
        code=episode.code,
        game=episode.class_game,
        number=table.number,
        group=table.group,
        treatment=table.treatment,
        seed=int(episode.seed),
        ended=episode.changed_at.strftime(UTC_FORMAT),
        ending=episode.ending,
        match=match,
        results=episode.results or {},
        players=[tidy_data.ExportedPlayer(*seat) for seat in seats],
        students={seat: SeatedStudent(number, first_turn) for seat, number, first_turn in sittings},
        seconds={(seat, turn): seconds for seat, turn, seconds in moves if seconds is not None},
    )
