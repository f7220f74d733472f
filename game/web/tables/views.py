"""A table's page and its actions. An action returns 204, since the socket delivers its effect."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST, require_safe

from game.models import Episode
from game.server import identity
from game.server.htmx import HtmxRequest
from game.server.identity import get_identity
from game.services.tables import access, listing
from game.services.tables.refereeing import submissions
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import joining, rematch
from game.services.tables.storage import store
from game.services.tables.table import Table
from game.web.lobby.screen import load_house_table
from game.web.rendering import render_screen
from game.web.shortcuts import parse_posted_int, persist_identity, redirect_with_htmx
from game.web.tables.screen import TableAudience

GALLERY_COOKIE = "eleusis_gallery"
"""The gallery key that a browser presented at one table. It grants no access, and only marks a seat taken later."""


def _render_table_page(request: HttpRequest, table: Table, socket: str, *, watching: bool) -> HttpResponse:
    get_token(request)  # Frames are shared, so their forms carry no token: the page's script sends the cookie's.
    request_identity, episode = get_identity(request), table.episode
    audience = TableAudience.from_identity(table, request_identity, identity.get_origin(request), watching=watching)
    query = {"key": request_identity.gallery_key, "watch": "1" if watching else ""}
    query = {name: value for name, value in query.items() if value}
    is_custom = episode.kind in (Episode.Kind.CUSTOM, Episode.Kind.CLASS)
    context = {
        "live": render_screen(audience.build_screen(table)),
        "socket": f"{socket}?{urlencode(query)}".rstrip("?"),
        "game": table.game,
        "episode": episode,
        "name": f"table {listing.format_short_name(episode.code)}" if is_custom else episode.preset_name,
        "nickname": identity.get_nickname(request),
    }
    response = render(request, "table/page.html", context)
    if access.has_gallery_key(episode, request_identity):
        path = episode.get_absolute_url()
        response.set_cookie(
            GALLERY_COOKIE,
            request_identity.gallery_key,
            identity.YEAR_SECONDS,
            path=path,
            httponly=True,
            samesite="Lax",
        )
    return response


def persist_joining_identity(request: HttpRequest) -> RequestIdentity:
    """Return `persist_identity` with the cookie's gallery key, so that other players learn that it was used."""
    return replace(persist_identity(request), gallery_key=request.COOKIES.get(GALLERY_COOKIE, ""))


def _build_empty_response() -> HttpResponse:
    return HttpResponse(status=204)


@require_safe
def show_table(request: HttpRequest, code: str, watching: bool = False) -> HttpResponse:
    table = store.load_table(code)
    if table.live and table.episode.kind == Episode.Kind.HOUSE:
        return redirect("house")
    return _render_table_page(request, table, f"/ws/pages/t/{code}/", watching=watching)


@require_safe
def show_house_table(request: HttpRequest) -> HttpResponse:
    return _render_table_page(request, load_house_table(), "/ws/pages/house/", watching=True)


@require_POST
def submit_move(request: HttpRequest, code: str) -> HttpResponse:
    submissions.submit_form(code, get_identity(request), parse_posted_int(request, "turn"), request.POST.dict())
    return _build_empty_response()


@require_POST
def save_draft(request: HttpRequest, code: str) -> HttpResponse:
    submissions.save_unsent_form(code, get_identity(request), parse_posted_int(request, "turn"), request.POST.dict())
    return _build_empty_response()


@require_POST
def request_hint(request: HttpRequest, code: str) -> HttpResponse:
    submissions.request_hint(code, get_identity(request), parse_posted_int(request, "turn"))
    return _build_empty_response()


@require_POST
def send_message(request: HttpRequest, code: str) -> HttpResponse:
    submissions.submit_message(
        code, get_identity(request), request.POST.get("message"), request.POST.get("idempotency_key", "")
    )
    return _build_empty_response()


@require_POST
def join_table(request: HtmxRequest, code: str) -> HttpResponse:
    joining.join_table(code, persist_joining_identity(request))
    return redirect_with_htmx(request, reverse("table", args=[code]))


@require_POST
def rename_player(request: HttpRequest, code: str) -> HttpResponse:
    joining.rename_guest(code, persist_identity(request))
    return _build_empty_response()


@require_POST
def start_table(request: HttpRequest, code: str) -> HttpResponse:
    joining.start_with_bots(code, persist_identity(request))
    return _build_empty_response()


@require_POST
def release_seat(request: HttpRequest, code: str) -> HttpResponse:
    joining.clear_seat(code, get_identity(request), parse_posted_int(request, "seat"))
    return _build_empty_response()


@require_POST
def close_table(request: HtmxRequest, code: str) -> HttpResponse:
    request_identity = get_identity(request)
    joining.close_table(code, request_identity)
    return redirect_with_htmx(
        request, reverse("hosting" if listing.get_hosted_episodes(request_identity).exists() else "front")
    )


@require_POST
def leave_table(request: HttpRequest, code: str) -> HttpResponse:
    joining.leave_table(code, get_identity(request))
    return _build_empty_response()


@require_POST
def resume_seat(request: HttpRequest, code: str) -> HttpResponse:
    joining.clear_away_status(code, get_identity(request))
    return _build_empty_response()


@require_POST
def start_rematch(request: HtmxRequest, code: str) -> HttpResponse:
    rematch_code = rematch.join_or_create_rematch(code, persist_identity(request))
    return redirect_with_htmx(request, reverse("table", args=[rematch_code]))
