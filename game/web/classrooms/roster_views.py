"""The preview of a roster, and the page on which a teacher edits the roster of an open class."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import reswap, retarget

from game.common.formatting import format_count
from game.models import Classroom
from game.models.classroom import MAX_LABEL_LENGTH
from game.server.htmx import HtmxRequest
from game.server.identity import get_identity
from game.services.classrooms import classrooms, enrolment, roster_editing
from game.services.tables.errors import RequestError
from game.web.classrooms.roster_forms import RosterPicker
from game.web.shortcuts import parse_posted_int


@require_POST
def preview_roster(request: HttpRequest, code: str | None = None) -> HttpResponse:
    """Render the picker again. Its requests target `#trouble`, so that an error response does not replace it."""
    existing_labels = _get_labels(classrooms.find_own_classroom(code, get_identity(request))) if code else []
    context = {
        "picker": RosterPicker.from_request(request, existing_labels),
        "preview_url": request.path,
        "focus": "roster-sheets" not in request.POST,
    }
    return reswap(retarget(render(request, "classes/roster_picker.html", context), "#roster-picker"), "outerHTML")


@require_http_methods(["GET", "HEAD", "POST"])
def edit_roster(request: HttpRequest, code: str) -> HttpResponse:
    classroom = classrooms.find_own_classroom(code, get_identity(request))
    picker = RosterPicker.from_request(request, _get_labels(classroom))
    labels, error = picker.get_confirmed_labels(), ""
    if labels:
        try:
            added_count = roster_editing.add_students(code, labels)
        except RequestError as request_error:
            error = request_error.detail
        else:
            skipped = f" Already in the class: {len(labels) - added_count}." if added_count < len(labels) else ""
            messages.info(request, f"Added {format_count(added_count, 'student')}.{skipped}")
            return redirect("class-roster", code)
    elif labels is not None:
        error = "Choose a file or paste some names first."
    context = {
        "picker": picker,
        "error": error,
        "is_adding": request.method == "POST",
    }
    return render(request, "classes/roster.html", context | _get_list_context(classroom))


@require_POST
def apply_roster_action(request: HtmxRequest, code: str, action: str) -> HttpResponse:
    """Apply one button of the roster page. With htmx, only the list is replaced, so other input on the page stays."""
    classrooms.find_own_classroom(code, get_identity(request))
    match action:
        case "rename":
            roster_editing.rename_student(code, parse_posted_int(request, "student"), request.POST.get("label", ""))
        case "release":
            roster_editing.release_label(code, parse_posted_int(request, "student"), request.POST.get("word", ""))
        case "delete":
            roster_editing.delete_student(code, parse_posted_int(request, "student"))
        case "restrict" | "unrestrict":
            roster_editing.set_restricted(code, is_restricted=action == "restrict")
        case _:
            raise Http404
    if not request.htmx:
        return redirect("class-roster", code)
    response = render(request, "classes/roster.html#students", _get_list_context(classrooms.find_classroom(code)))
    return reswap(retarget(response, "#roster-students"), "outerHTML")


def _get_list_context(classroom: Classroom) -> dict[str, object]:
    return {
        "classroom": classroom,
        "students": [
            (student, enrolment.derive_confirmation_code(student.browser)) for student in classroom.participants.all()
        ],
        "max_label_length": MAX_LABEL_LENGTH,
    }


def _get_labels(classroom: Classroom) -> list[str]:
    return list(classroom.participants.values_list("label", flat=True))
