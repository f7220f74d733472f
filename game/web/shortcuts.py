"""Request and response helpers that the views of several packages share."""

import segno
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRedirect

from game.engines.core.contract import GameDefinition
from game.engines.registry import GAMES, MAIN_GAME
from game.server import identity
from game.server.htmx import HtmxRequest
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import RequestIdentity


def get_game_or_404(key: str | None) -> GameDefinition:
    if key and key not in GAMES:
        raise Http404
    return GAMES[key] if key else MAIN_GAME


def persist_identity(request: HttpRequest) -> RequestIdentity:
    """Return the request's identity, after saving any posted nickname and renewing the browser cookie for a year."""
    if "nickname" in request.POST:
        identity.save_nickname(request, request.POST["nickname"])
    identity.set_cookie(request, identity.BROWSER_COOKIE, request.COOKIES[identity.BROWSER_COOKIE])
    return identity.get_identity(request)


def redirect_with_htmx(request: HtmxRequest, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)


def parse_posted_int(request: HttpRequest, name: str) -> int:
    try:
        return int(request.POST.get(name, ""))
    except ValueError:
        raise RequestError("bad_request", f"The form lacks its {name}. Reload the page.", 400) from None


def render_qr_code(link: str) -> HttpResponse:
    response = HttpResponse(content_type="image/svg+xml")
    segno.make_qr(link).save(response, "svg", light="white", omitsize=True)  # type: ignore[arg-type]
    return response
