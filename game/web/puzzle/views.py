"""The daily puzzle's views. They use no socket: each action responds with the updated puzzle."""

import calendar
from dataclasses import replace
from datetime import date

from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST, require_safe

from game.engines.core.screen import TableContext
from game.engines.puzzle.game import PUZZLE
from game.models import Preset, User
from game.server import identity
from game.server.htmx import HtmxRequest
from game.server.identity import get_identity
from game.services.daily import attempts, days, streaks
from game.services.daily.attempts import AttemptState, StaleMoveError
from game.services.daily.histogram import build_histogram
from game.services.tables import clock
from game.services.tables.request_identity import hash_token
from game.web.rendering import format_live_region, render_screen
from game.web.shortcuts import parse_posted_int, persist_identity


def claim_attempts(request: HttpRequest, user: User, **signal: object) -> None:
    """Transfer a guest's attempts, and so their streak, to `user` on sign-in."""
    if identity.has_browser_token(request):
        attempts.claim_guest_attempts(hash_token(request.COOKIES[identity.BROWSER_COOKIE]), user)


@require_safe
def show_daily_puzzle(request: HttpRequest, day: date | None = None) -> HttpResponse:
    get_token(request)  # The page's script sends the cookie's token with each form.
    today = days.get_today(get_identity(request).time_zone)
    day = day or today
    context = {"game": PUZZLE, "day": day, "today": today}
    if day == today:
        identity.save_opened_puzzle_day(request, day)
    try:
        return render(request, "puzzle/daily_page.html", {**context, "live": _render_puzzle(request, day)})
    except days.NotOutYetError:  # On a first visit the time zone is unknown, so this page may reload as the puzzle.
        return render(request, "puzzle/not_out.html", context, status=404)


@require_POST
def submit_daily_move(request: HtmxRequest, day: date) -> HttpResponse:
    try:
        attempts.submit_move(day, persist_identity(request), parse_posted_int(request, "turn"), request.POST.dict())
    except StaleMoveError:
        return _build_action_response(request, day, "This page was out of date. Here is where your puzzle stands now.")
    return _build_action_response(request, day)


@require_POST
def take_daily_hint(request: HtmxRequest, day: date) -> HttpResponse:
    attempts.request_hint(day, persist_identity(request))
    return _build_action_response(request, day)


@require_POST
def give_up_daily_puzzle(request: HtmxRequest, day: date) -> HttpResponse:
    attempts.end_attempt_unsolved(day, persist_identity(request))
    return _build_action_response(request, day)


@require_safe
def check_daily_rule(request: HttpRequest, day: date) -> HttpResponse:
    progress = attempts.load_attempt_state(day, get_identity(request))
    panel = PUZZLE.pages.build_aid(
        progress.engine.get_seat_view(0), _build_puzzle_context(progress), request.GET.dict()
    )
    return render(request, panel.template, panel.context)


@require_safe
def show_archive(request: HttpRequest, day: date | None = None) -> HttpResponse:
    """Show the month that contains `day`, with the requester's result for each date."""
    request_identity = get_identity(request)
    today, earliest = days.get_today(request_identity.time_zone), days.get_earliest_day()
    month_start = (day or today).replace(day=1)
    if not earliest.replace(day=1) <= month_start <= today:
        raise Http404
    weeks = calendar.Calendar().monthdatescalendar(month_start.year, month_start.month)
    month_attempts = (
        attempts.get_attempts(request_identity).filter(daily__day__range=(month_start, weeks[-1][-1])).defer("events")
    )
    by_day = {attempt.daily_id: attempt for attempt in month_attempts}
    next_month = (month_start + 31 * days.DAY).replace(day=1)
    context = {
        "month": month_start,
        "weeks": [[(calendar_day, by_day.get(calendar_day)) for calendar_day in week] for week in weeks],
        "today": today,
        "presets": Preset.objects.filter(game=PUZZLE.key),
        "earliest": earliest,
        "before": month_start - days.DAY if month_start > earliest else None,
        "after": next_month if next_month <= today else None,
    }
    return render(request, "puzzle/archive.html", context)


def _build_action_response(request: HtmxRequest, day: date, notice: str = "") -> HttpResponse:
    if not request.htmx:
        return redirect("daily", day)
    hint = render_to_string("site/hint.html", {"detail": notice}) if notice else ""
    return HttpResponse(hint + format_live_region(_render_puzzle(request, day)))


def _build_puzzle_context(progress: AttemptState) -> TableContext:
    hints = [progress.engine.turn] if progress.attempt.hinted else []
    return TableContext(seats=(), viewer_seat=0, can_request_hint=True, hint_turns=hints)


def _render_puzzle(request: HttpRequest, day: date) -> SafeString:
    """Render the requester's seat view. The gallery view, which contains the seed, is never built."""
    request_identity = get_identity(request)
    progress = attempts.load_attempt_state(day, request_identity)
    screen = PUZZLE.pages.build_screen(progress.engine.get_seat_view(0), _build_puzzle_context(progress))
    daily_status = streaks.load_daily_status(request_identity)
    context: dict[str, object] = {
        "day": day,
        "is_today": day >= daily_status.day,  # After a change of time zone, an attempt can be dated tomorrow.
        "counts": progress.counts,
        "deadline": days.format_time(progress.deadline, request_identity.time_zone),
        "daily": daily_status,
    }
    if progress.engine.is_over:
        bars = build_histogram(progress)
        context |= {
            "bars": bars,
            "players": sum(bar.players for bar in bars),
            "streak": daily_status.streak,
            "seconds_to_next": int(
                (days.get_day_end(daily_status.day, request_identity.time_zone) - clock.now()).total_seconds()
            ),
            "link": identity.get_origin(request) + reverse("daily", args=[day]),
        }
    return render_screen(replace(screen, template="puzzle/daily.html", context={**screen.context, **context}))
