"""Studying a game: the replay viewer, the review, the replay file, and a seat's aid."""

from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from game.engines.core.contract import ReplayStep
from game.engines.core.match import Match
from game.engines.core.screen import Panel
from game.server import jobs, replay_jobs
from game.server.htmx import HtmxRequest
from game.server.identity import get_identity
from game.services.tables import access, limits
from game.services.tables.context import build_table_context
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.storage import store
from game.services.tables.table import Table, TableRoster
from game.templatetags.filters import render_fragment
from game.web.rendering import render_screen

STEP_SECONDS = 0.005
"""The estimated cost of rendering a step, beyond that of reading the table's events."""


def _parse_seat(request: HttpRequest, table: TableRoster) -> int | None:
    return {str(seat.number): seat.number for seat in table.seats}.get(request.GET.get("seat", ""))


def parse_step(request: HttpRequest) -> int | None:
    step = request.GET.get("step", "")[:6]
    return int(step) if step.isdecimal() else None


def rewind_to_step(table: Table, step: int) -> Match:
    """Rewind to just after a turn. Step 0 is the start, and any step past the last turn is the end."""
    return table.rebuild_match(lambda match: match.turn == step + 1)


def _format_aid_query(step: int, seat: int | None) -> str:
    return f"step={step}&seat={seat}"


def _render_step(table: Table, number: int, step: ReplayStep, seat: int | None) -> SafeString:
    """Render the state after turn `number`, with `step` as its heading."""
    rewound_match = rewind_to_step(table, number)
    permissions = access.get_replay_permissions(table, seat, at_end=rewound_match.is_over)
    screen = table.game.pages.build_screen(
        permissions.build_view(table, rewound_match), replace(build_table_context(table, permissions), is_replay=True)
    )
    heading = Panel("table/replay.html#step", {"step": step, "number": number})
    context = {**screen.context, "code": table.episode.code, "aid_query": _format_aid_query(number, seat)}
    return render_screen(replace(screen, parts={**screen.parts, "progress": heading}, context=context))


def _build_replay_context(table: Table, turn: int, seat: int | None, with_scrubber: bool) -> dict[str, object]:
    played_steps = table.game.pages.list_steps(access.get_replay_permissions(table, None).build_view(table))
    steps = [ReplayStep("The start"), *played_steps, ReplayStep("Game over")]
    if turn >= len(steps):
        raise Http404
    live = _render_step(table, turn, steps[turn], seat)
    if not with_scrubber:
        return {"live": live}
    return {
        "live": live,
        "steps": steps,
        "has_highlights": any(step.highlights for step in steps),
        "turn": turn,
        "last": len(steps) - 1,
        "seat": seat,
        "seats": list(zip(table.match.aliases, table.names, strict=True)),
    }


@require_safe
@vary_on_headers("HX-Request")
def show_replay(request: HtmxRequest, code: str, turn: int = 0) -> HttpResponse:
    roster, identity = replay_jobs.load_revealed_roster(code), get_identity(request)
    args = turn, _parse_seat(request, roster), not request.htmx
    job = replay_jobs.build_job(roster, identity, _build_replay_context, *args, extra_seconds=STEP_SECONDS)
    context = jobs.get_result(request, job)
    if request.htmx:
        return HttpResponse(context["live"])
    return render(request, "table/replay.html", {**context, "episode": roster.episode, "game": roster.game})


def _render_review(table: Table, seat: int | None, own_seat: int | None) -> SafeString:
    permissions = access.get_review_permissions(table, RequestIdentity(), seat)
    panel = table.game.pages.build_review(permissions.build_view(table), build_table_context(table, permissions))
    context = {"episode": table.episode, "code": table.episode.code, "game": table.game, "own": own_seat}
    return render_fragment(panel.template, {**panel.context, **context})


@require_safe
def show_review(request: HttpRequest, code: str) -> HttpResponse:
    roster, identity = replay_jobs.load_revealed_roster(code), get_identity(request)
    own_seat, chosen_seat = access.get_player_permissions(roster, identity).seat, _parse_seat(request, roster)
    seat = own_seat if chosen_seat is None else chosen_seat
    review_seconds = roster.game.pages.review_seconds
    job = replay_jobs.build_job(roster, identity, _render_review, seat, own_seat, extra_seconds=review_seconds)
    context = {"episode": roster.episode, "code": code, "game": roster.game, "body": jobs.get_result(request, job)}
    return render(request, "table/review.html", context)


@require_safe
def download_replay(request: HttpRequest, code: str) -> HttpResponse:
    content = replay_jobs.get_replay_file(request, code, get_identity(request))
    headers = {"Content-Disposition": f'attachment; filename="eleusis-{code}.json"'}
    return HttpResponse(content, "application/json", headers=headers)


def show_aid(request: HttpRequest, code: str) -> HttpResponse:
    """Render the aid panel for the requester's seat, or for any seat at a step of a replay."""
    table, step = access.get_visible_table(store.load_table(code), get_identity(request)), parse_step(request)
    if step is not None and (seat := _parse_seat(request, table)) is not None:
        permissions = access.get_replay_permissions(table, seat)
        view, aid_query = permissions.build_view(table, rewind_to_step(table, step)), _format_aid_query(step, seat)
    else:
        permissions = access.get_seat_permissions(table, get_identity(request))
        view, aid_query = permissions.build_view(table), ""
    table_context = replace(build_table_context(table, permissions), is_replay=bool(aid_query))
    with limits.limit_seat_concurrency(code, permissions.seat):
        panel = table.game.pages.build_aid(view, table_context, (request.POST or request.GET).dict())
    return render(request, panel.template, {**panel.context, "code": code, "aid_query": aid_query})
