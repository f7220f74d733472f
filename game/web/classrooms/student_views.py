"""The student's views of a class: the join form and the waiting page."""

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from game.models import Classroom
from game.models.classroom import MAX_LABEL_LENGTH
from game.server import identity
from game.server.htmx import HtmxRequest
from game.services.classrooms import classrooms, enrolment
from game.services.classrooms.state import ClassroomState
from game.services.tables.errors import RequestError
from game.web.classrooms.screen import StudentAudience, StudentStatus
from game.web.rendering import render_screen
from game.web.shortcuts import persist_identity, redirect_with_htmx


@require_http_methods(["GET", "HEAD", "POST"])
def show_class(request: HttpRequest, code: str) -> HttpResponse:
    """Joining takes a click even with `?label=`, since a chat app fetches a link in order to preview it."""
    classroom = classrooms.find_classroom(code)
    if request.method == "POST":
        return _join_class(request, classroom)
    request_identity = identity.get_identity(request)
    if table := enrolment.find_active_table_code(classroom, request_identity):
        return redirect("table", table)
    enrolment.record_visit(classroom, request_identity)
    state = ClassroomState.load(classroom)
    audience = StudentAudience.from_state(state, request_identity.browser)
    if audience.status is StudentStatus.STRANGER or (
        audience.status is StudentStatus.ASKING and "label" in request.GET
    ):
        return _render_join_form(request, classroom, request.GET.get("label", ""))
    get_token(request)  # Frames carry no token, so the page's script sends the cookie's.
    context = {"classroom": classroom, "game": state.design.game, "live": render_screen(audience.build_screen(state))}
    return render(request, "classes/waiting.html", context)


@require_POST
def take_late_seat(request: HtmxRequest, code: str) -> HttpResponse:
    enrolment.take_late_seat(code, identity.get_identity(request))
    return redirect_with_htmx(request, classrooms.find_classroom(code).get_absolute_url())


def _join_class(request: HttpRequest, classroom: Classroom) -> HttpResponse:
    request_identity, label = persist_identity(request), request.POST.get("choice") or request.POST.get("label", "")
    try:
        if "resume" in request.POST:
            enrolment.request_device_transfer(classroom.code, request_identity, request.POST["resume"] or label)
        elif classroom.instructions and "agree" not in request.POST:
            raise RequestError("not_agreed", "Tick the box to say that you have read this and agree.", 400)
        else:
            enrolment.join_classroom(
                classroom.code,
                request_identity,
                label,
                namesake="namesake" in request.POST,
                exact="choice" in request.POST,
            )
    except RequestError as error:
        return _render_join_form(request, classroom, label, error)
    return redirect(classroom)


def _render_join_form(
    request: HttpRequest, classroom: Classroom, label: str, error: RequestError | None = None
) -> HttpResponse:
    context = {
        "classroom": classroom,
        "game": classrooms.decode_design(classroom).game,
        "label": label,
        "longest": MAX_LABEL_LENGTH,
        "agreed": "agree" in request.POST,
        "join_error": error,
        "taken": error.label if isinstance(error, enrolment.LabelTakenError) else "",
        "matches": error.matches if isinstance(error, enrolment.AmbiguousLabelError) else [],
    }
    return render(request, "classes/join.html", context, status=error.status if error else 200)
