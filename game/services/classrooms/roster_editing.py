"""A teacher's changes to the students of an open class.

A student is addressed by primary key, since the number of a deleted one may be given out again.
"""

from collections.abc import Sequence

from game.models import Classroom, Participant
from game.models.classroom import MAX_LABEL_LENGTH
from game.services.classrooms import classrooms, enrolment, labels
from game.services.classrooms.state import ClassroomState
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import moderation
from game.services.tables.request_identity import generate_token
from game.services.tables.seating import class_tables

RELEASED_SUFFIX = " [released]"


def add_students(code: str, new_labels: Sequence[str]) -> int:
    """Add those of `new_labels` that the class lacks, and return their count."""
    with classrooms.edit_classroom(code) as classroom:
        existing = _get_students_by_key(classroom)
        missing = [label for label in new_labels if labels.get_exact_key(label) not in existing]
        Participant.objects.bulk_create(enrolment.build_participants(classroom, missing))
    return len(missing)


def set_restricted(code: str, *, is_restricted: bool) -> None:
    """Set whether only the class's existing participants may join."""
    with classrooms.edit_classroom(code) as classroom:
        classroom.has_roster = is_restricted
        classroom.save()


def rename_student(code: str, student_id: int, label_input: str) -> None:
    """Change a label. If a student who has joined is given that of one who has not, the two exchange labels."""
    label = enrolment.clean_label(label_input)
    with classrooms.edit_classroom(code) as classroom:
        student = _get_student(classroom, student_id)
        other = _get_students_by_key(classroom).get(labels.get_exact_key(label))
        if other and other != student:
            if other.browser or other.removed or not student.browser:
                raise RequestError("label_taken", f"The class already has {other}. Add an initial or a number.")
            label, other.label = other.label, student.label
            other.save()
        student.label = label
        student.save()


def release_label(code: str, student_id: int, confirmation_code: str) -> None:
    """Detach the browser that joined under a label, so that the right student can join under it.

    Games that were played stay with a removed participant, and are not credited to whoever joins next. A
    `confirmation_code` that is not the current browser's is from a stale page, and changes nothing.
    """
    with classrooms.edit_classroom(code) as classroom:
        student = _get_student(classroom, student_id)
        if not student.browser or enrolment.derive_confirmation_code(student.browser) != confirmation_code:
            return
        student.browser = student.requesting_browser = ""
        if sittings := list(student.sittings.values_list("table__episode__code", "seat")):
            assignment = ClassroomState.load(classroom).seat_assignments.get(student.number)
            if assignment and assignment.in_play:
                moderation.remove_player(assignment.code, assignment.seat.pk)
            for table_code, seat_number in sittings:
                class_tables.move_to_browser(table_code, seat_number, generate_token())
            number = enrolment.get_next_number(classroom)
            Participant.objects.create(classroom=classroom, number=number, label=student.label)
            released_label = student.label[: MAX_LABEL_LENGTH - len(RELEASED_SUFFIX)] + RELEASED_SUFFIX
            student.label, student.removed = labels.make_unique(released_label, _get_students_by_key(classroom)), True
        else:
            student.joined_at, student.seen_at, student.removed = None, None, False
        student.save()


def delete_student(code: str, student_id: int) -> None:
    """Delete a student who has not joined. Deleting twice is not an error."""
    with classrooms.edit_classroom(code) as classroom:
        if student := classroom.participants.filter(pk=student_id).first():
            if student.joined_at or student.browser:
                raise RequestError(
                    "joined", f"{student} has joined. Release the name first, or remove them from the class."
                )
            student.delete()


def _get_students_by_key(classroom: Classroom) -> dict[labels.LabelKey, Participant]:
    return {labels.get_exact_key(student.label): student for student in classroom.participants.all()}


def _get_student(classroom: Classroom, student_id: int) -> Participant:
    if student := classroom.participants.filter(pk=student_id).first():
        return student
    raise RequestError("not_found", "This class has no such student. Reload the page.", 404)
