"""Creating, finding and deleting classes, and authorizing their teachers."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from django.db.models import Q, QuerySet

from game.common.structs import to_json
from game.models import Classroom, Participant, User
from game.services.classrooms.design import ClassroomDesign
from game.services.tables import clock, limits, listing, notifications
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating.creation import DUPLICATE_WINDOW
from game.services.tables.storage.transactions import write_transaction


@write_transaction()
def create_classroom(
    teacher: RequestIdentity, title: str, design: ClassroomDesign, instructions: str = "", roster: Sequence[str] = ()
) -> Classroom:
    limits.NEW_CLASSES.increment(teacher.address)
    fields = {"title": title, "design": to_json(design), "instructions": instructions, "has_roster": bool(roster)}
    if (
        duplicate := get_teacher_classrooms(teacher)
        .filter(created_at__gt=clock.now() - DUPLICATE_WINDOW, **fields)
        .first()
    ):
        return duplicate
    classroom = Classroom.objects.create(
        teacher_id=teacher.user_id,
        teacher_browser=teacher.browser,
        seed=str(secrets.randbits(128)),
        created_at=clock.now(),
        **fields,
    )
    Participant.objects.bulk_create(
        Participant(classroom=classroom, number=number, label=label) for number, label in enumerate(roster, 1)
    )
    return classroom


def decode_design(classroom: Classroom) -> ClassroomDesign:
    return msgspec.json.decode(classroom.design, type=ClassroomDesign)


def find_classroom(code: str, queryset: QuerySet[Classroom] | None = None) -> Classroom:
    if classroom := (Classroom.objects.all() if queryset is None else queryset).filter(code=code).first():
        return classroom
    raise RequestError(
        "not_found", "There is no such class. Check the link, or ask the teacher whether it was deleted.", 404
    )


def find_by_short_code(code_input: str, identity: RequestIdentity) -> Classroom | None:
    """Return the matching class or None. The caller looks for a table next, and counts a failed lookup."""
    limits.WRONG_CODES.check(identity.address)
    return Classroom.objects.filter(listing.build_short_code_filter(code_input)).order_by("pk").last()


def get_teacher_classrooms(identity: RequestIdentity) -> QuerySet[Classroom]:
    owner_filter = (
        Q(teacher=identity.user_id) if identity.user_id else Q(teacher=None, teacher_browser=identity.browser)
    )
    return Classroom.objects.filter(owner_filter).order_by("-pk")


def find_own_classroom(code: str, identity: RequestIdentity) -> Classroom:
    classroom = find_classroom(code)
    if not get_teacher_classrooms(identity).filter(pk=classroom.pk).exists():
        instruction = "Sign in to the account" if classroom.teacher_id else "Use the browser"
        raise RequestError("not_teacher", f"Only this class's teacher can do that. {instruction} that set it up.", 403)
    return classroom


def claim_guest_classrooms(browser: str, user: User) -> None:
    """Transfer to `user` the classes that `browser` created as a guest."""
    if browser:
        with write_transaction():
            Classroom.objects.filter(teacher=None, teacher_browser=browser).update(teacher=user)


def get_room_name(code: str) -> str:
    """Return the name of the room to which the students' waiting pages subscribe."""
    return f"/class/{code}"


@contextmanager
def edit_classroom(code: str) -> Iterator[Classroom]:
    """Yield the locked class in a write transaction, and then broadcast the change to its students' pages."""
    with write_transaction():
        yield find_classroom(code, Classroom.objects.select_for_update())
    notifications.broadcast_table_changed(get_room_name(code))


def set_enrolment_open(code: str, *, is_open: bool) -> None:
    with edit_classroom(code) as classroom:
        classroom.is_enrolment_open = is_open
        classroom.save()


def delete_classroom(code: str) -> None:
    with edit_classroom(code) as classroom:
        classroom.delete()
