"""Joining a class, coming late, changing device, and being removed."""

from collections.abc import Sequence

from django.db.models import Max

from game.engines.core.replies import quote_value
from game.models import Classroom, Participant, Seat, Sitting
from game.models.classroom import MAX_LABEL_LENGTH
from game.services.classrooms import classrooms, labels
from game.services.classrooms.dataset import format_seat_name
from game.services.classrooms.design import MAX_STUDENTS
from game.services.classrooms.state import ClassroomState
from game.services.tables import clock, limits
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import moderation
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import class_tables
from game.services.tables.storage.transactions import write_transaction


class LabelTakenError(RequestError):
    def __init__(self, label: str) -> None:
        super().__init__("label_taken", f"Someone has already joined as {label}.")
        self.label = label


class AmbiguousLabelError(RequestError):
    def __init__(self, matches: list[str]) -> None:
        super().__init__("ambiguous_label", "More than one student has a name like that. Which are you?")
        self.matches = matches


def join_classroom(
    code: str, identity: RequestIdentity, label_input: str, *, namesake: bool = False, exact: bool = False
) -> None:
    """Enrol a student, and seat them if a bot's seat is free. Joining twice is a no-op.

    With `namesake`, they are not the existing student whose name matches, and an equal label gains a number. With
    `exact`, `label_input` was chosen from `AmbiguousLabelError.matches`.
    """
    limits.CLASS_JOINS.increment(identity.address)
    with classrooms.edit_classroom(code) as classroom:
        if classroom.participants.filter(browser=identity.browser).exists():
            return
        label, student = clean_label(label_input), None
        if namesake and not classroom.has_roster:
            used_keys = {labels.get_exact_key(other.label) for other in classroom.participants.all()}
            label = labels.make_unique(label, used_keys)
        else:
            student = _find_student(classroom, label, exact=exact)
        if student and student.removed:
            raise RequestError("removed", f"The teacher has removed {student} from this class.", 403)
        if student and student.browser:
            raise LabelTakenError(student.label)
        if not classroom.is_enrolment_open:
            raise RequestError(
                "door_closed", "The teacher has closed this class to newcomers. Ask them to open it.", 403
            )
        state = ClassroomState.load(classroom) if classroom.games_started else None
        if state and state.is_over:
            raise RequestError("class_over", "This class has played its last game.")
        student = student or _build_new_participant(classroom, label)
        student.browser, student.joined_at, student.seen_at = identity.browser, clock.now(), clock.now()
        student.save()
        classroom.participants.filter(requesting_browser=identity.browser).update(requesting_browser="")
        if state:
            _seat_late_student(state, student)


def find_active_table_code(classroom: Classroom, identity: RequestIdentity) -> str | None:
    """Return the code of the student's current table. It uses one query, since a whole class calls it at once."""
    seats = Seat.objects.filter(
        episode__in=classroom.episodes.filter_unfinished(), browser=identity.browser, left=False
    )
    return seats.filter(kind=Seat.Kind.PERSON).values_list("episode__code", flat=True).first()


@write_transaction()
def record_visit(classroom: Classroom, identity: RequestIdentity) -> None:
    """Set the student's `seen_at` to now."""
    classroom.participants.filter(browser=identity.browser).update(seen_at=clock.now())


def take_late_seat(code: str, identity: RequestIdentity) -> None:
    """Seat a student who was not there when the game started. Their page says whether a seat was still free."""
    with classrooms.edit_classroom(code) as classroom:
        state = ClassroomState.load(classroom)
        if (student := state.participants_by_browser.get(identity.browser)) and not student.removed:
            _seat_late_student(state, student)


def request_device_transfer(code: str, identity: RequestIdentity, label: str) -> None:
    """Ask the teacher to move the participant with `label`, from `LabelTakenError.label`, to this browser."""
    limits.CLASS_JOINS.increment(identity.address)
    with classrooms.edit_classroom(code) as classroom:
        students = classroom.participants
        if not students.filter(browser=identity.browser).exists():
            students.filter(requesting_browser=identity.browser).update(requesting_browser="")
            student = _find_student(classroom, clean_label(label), exact=True)
            if student and student.browser and not student.removed:
                student.requesting_browser = identity.browser
                student.save()


def derive_confirmation_code(browser: str) -> str:
    """Return the code that identifies a transfer request on both the student's page and the teacher's."""
    return browser[:4].upper()


def resolve_device_transfer(code: str, number: int, confirmation_code: str, *, granted: bool) -> None:
    with classrooms.edit_classroom(code) as classroom:
        student = _get_participant(classroom, number)
        if not student.requesting_browser or derive_confirmation_code(student.requesting_browser) != confirmation_code:
            return
        if granted:
            student.browser, student.seen_at = student.requesting_browser, clock.now()
            for table_code, seat in student.sittings.values_list("table__episode__code", "seat"):
                class_tables.move_to_browser(table_code, seat, student.browser)
        student.requesting_browser = ""
        student.save()


def remove_student(code: str, number: int) -> None:
    """Take a student out of the class and of any game that they are in. The data keeps the games that they played."""
    with classrooms.edit_classroom(code) as classroom:
        student = _get_participant(classroom, number)
        student.removed, student.requesting_browser = True, ""
        student.save()
        if (assignment := ClassroomState.load(classroom).seat_assignments.get(number)) and assignment.in_play:
            moderation.remove_player(assignment.code, assignment.seat.pk)


def restore_student(code: str, number: int) -> None:
    with classrooms.edit_classroom(code) as classroom:
        classroom.participants.filter(number=number).update(removed=False)


def build_student_seat(student: Participant) -> Seat:
    return Seat(kind=Seat.Kind.PERSON, name=format_seat_name(student.number), browser=student.browser)


def _seat_late_student(state: ClassroomState, student: Participant) -> None:
    if not (assignment := state.find_late_seat(student)):
        return
    if first_turn := class_tables.replace_bot(assignment.code, assignment.seat.number, build_student_seat(student)):
        Sitting.objects.create(
            table=assignment.table, participant=student, seat=assignment.seat.number, first_turn=first_turn
        )


def clean_label(label_input: str) -> str:
    label = labels.normalize_label(label_input)
    if not labels.get_exact_key(label):
        raise RequestError("no_label", "Type your name first.", 400)
    if len(label) > MAX_LABEL_LENGTH:
        raise RequestError("long_label", f"A name can have at most {MAX_LABEL_LENGTH} characters.", 400)
    return label


def get_next_number(classroom: Classroom) -> int:
    last_number: int = classroom.participants.aggregate(last=Max("number", default=0))["last"]
    return last_number + 1


def build_participants(classroom: Classroom, new_labels: Sequence[str]) -> list[Participant]:
    """Return unsaved participants, numbered after the existing ones. Raise if they would exceed `MAX_STUDENTS`."""
    if new_labels and classroom.participants.count() + len(new_labels) > MAX_STUDENTS:
        raise RequestError("class_full", f"The limit is {MAX_STUDENTS} students in a class.")
    numbered = enumerate(new_labels, get_next_number(classroom))
    return [Participant(classroom=classroom, number=number, label=label) for number, label in numbered]


def _find_student(classroom: Classroom, label_input: str, *, exact: bool) -> Participant | None:
    all_labels = list(classroom.participants.values_list("label", flat=True))
    matches = [label_input] if exact and label_input in all_labels else labels.find_matches(label_input, all_labels)
    if len(matches) > 1:
        raise AmbiguousLabelError(matches)
    return classroom.participants.get(label=matches[0]) if matches else None


def _build_new_participant(classroom: Classroom, label: str) -> Participant:
    if classroom.has_roster:
        raise RequestError(
            "not_on_roster", f"{quote_value(label)} is not on the roster. Type it as your teacher has it.", 403
        )
    return build_participants(classroom, [label])[0]


def _get_participant(classroom: Classroom, number: int) -> Participant:
    if student := classroom.participants.filter(number=number).first():
        return student
    raise RequestError("not_found", "This class has no such student. Reload the page.", 404)
