"""The teacher's pages: setting up a class and running it."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from game.realtime import presence
from game.server import identity
from game.server.htmx import HtmxRequest
from game.server.identity import get_identity
from game.services.classrooms import classrooms, controls, enrolment, simulation
from game.services.classrooms.state import ClassroomState
from game.services.classrooms.studies import STUDIES
from game.services.tables import listing
from game.services.tables.errors import RequestError
from game.web.classrooms.data_views import get_study
from game.web.classrooms.forms import ClassForm
from game.web.classrooms.monitor import build_monitor_context
from game.web.classrooms.roster_forms import RosterPicker
from game.web.shortcuts import parse_posted_int, persist_identity, redirect_with_htmx, render_qr_code

DEFAULT_REHEARSAL_SIZE = 40


@require_http_methods(["GET", "HEAD", "POST"])
def create_class(request: HttpRequest) -> HttpResponse:
    study = get_study(request)
    form = ClassForm(study, request.POST or None)
    picker = RosterPicker.from_request(request)
    if form.is_valid() and (labels := picker.get_confirmed_labels()) is not None:
        title, instructions = form.cleaned_data["title"], form.cleaned_data["instructions"]
        try:
            classroom = classrooms.create_classroom(
                persist_identity(request), title, form.build_design(), instructions, labels
            )
        except RequestError as error:
            form.add_error(None, error.detail)
        else:
            return redirect("teach", classroom.code)
    context = {
        "form": form,
        "picker": picker,
        "game": study.game,
        "games": [one.game for one in STUDIES.values()],
        "classes": classrooms.get_teacher_classrooms(get_identity(request)),
    }
    return render(request, "classes/new.html", context)


@require_safe
def show_teacher_page(request: HtmxRequest, code: str) -> HttpResponse:
    classroom = classrooms.find_own_classroom(code, get_identity(request))
    origin, state = identity.get_origin(request), ClassroomState.load(classroom)
    max_rehearsal_size = simulation.get_max_rehearsal_size(state.design)
    context = build_monitor_context(state, presence.get_merged_presence()) | {
        "classroom": classroom,
        "code": code,
        "site": origin.partition("://")[2],
        "link": origin + classroom.get_absolute_url(),
        "short_code": listing.format_short_code(code),
        "rehearsal_size": min(
            max_rehearsal_size, len(state.participants) if classroom.has_roster else DEFAULT_REHEARSAL_SIZE
        ),
        "most_rehearsed": max_rehearsal_size,
    }
    return render(request, "classes/monitor.html" if request.htmx else "classes/teach.html", context)


@require_POST
def apply_teacher_action(request: HtmxRequest, code: str, action: str) -> HttpResponse:
    """Apply `action` from the teacher's page, and trigger a refresh of that page."""
    teacher = get_identity(request)
    classrooms.find_own_classroom(code, teacher)
    match action:
        case "start":
            game, everyone = parse_posted_int(request, "game"), "everyone" in request.POST
            controls.start_game(code, teacher, game, presence.get_merged_presence(), everyone=everyone)
        case "pause" | "resume":
            controls.set_paused(code, paused=action == "pause")
        case "end":
            controls.end_game(code, parse_posted_int(request, "game"))
        case "advance":
            controls.end_turn_early(code, request.POST.get("table", ""), parse_posted_int(request, "turn"))
        case "hand-to-bot":
            controls.skip_student(code, parse_posted_int(request, "student"))
        case "open-door" | "close-door":
            classrooms.set_enrolment_open(code, is_open=action == "open-door")
        case "remove":
            enrolment.remove_student(code, parse_posted_int(request, "student"))
        case "readmit":
            enrolment.restore_student(code, parse_posted_int(request, "student"))
        case "answer":
            student, word = parse_posted_int(request, "student"), request.POST.get("word", "")
            enrolment.resolve_device_transfer(code, student, word, granted="grant" in request.POST)
        case _:
            raise Http404
    return (
        HttpResponse(status=204, headers={"HX-Trigger": "class-changed"}) if request.htmx else redirect("teach", code)
    )


@require_POST
def delete_class(request: HtmxRequest, code: str) -> HttpResponse:
    classroom = classrooms.find_own_classroom(code, get_identity(request))
    classrooms.delete_classroom(code)
    messages.info(request, f"{classroom} has been deleted, with its names and its games.")
    return redirect_with_htmx(request, reverse("new-class"))


@require_safe
def show_class_invitation(request: HttpRequest, code: str) -> HttpResponse:
    return render_qr_code(identity.get_origin(request) + classrooms.find_classroom(code).get_absolute_url())
