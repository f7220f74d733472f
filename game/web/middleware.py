"""The middleware that applies to every page."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.contrib import messages
from django.db import DataError
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, HttpResponseRedirect
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from game.server import host_faults, identity
from game.server.htmx import HtmxRequest
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import generate_token
from game.web import errors


class SiteMiddleware:
    """Issues each browser's token, renders `RequestError`s, and sets the headers that every page needs."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HtmxRequest) -> HttpResponse:
        # Before it takes a seat, so that a socket that it already has open is known as the same browser.
        if not identity.has_browser_token(request) and not request.path.startswith(("/api/", "/healthz")):
            identity.set_cookie(request, identity.BROWSER_COOKIE, generate_token())
        response = self.build_response(request)
        identity.send_cookies(request, response)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def build_response(self, request: HtmxRequest) -> HttpResponse:
        if error := getattr(request, "scope", {}).get("request_error"):
            return errors.render_error_response(request, error)
        response = self.get_response(request)
        if (request.method == "POST" or request.htmx) and _is_sign_in_redirect(response):
            return _redirect_to_sign_in(request)
        if isinstance(response, HttpResponseNotAllowed) and request.method == "GET":
            detail = "This address belongs to a button, and has no page of its own."
            page = errors.render_error_response(request, RequestError("method_not_allowed", detail, 405))
            page["Allow"] = response["Allow"]
            return page
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, RequestError):
            return errors.render_error_response(request, exception)
        if isinstance(exception, DataError) and "NUL" in str(exception):  # PostgreSQL cannot even look for one.
            return errors.render_error_response(
                request, RequestError("bad_request", "Text cannot hold a NUL character.", 400)
            )
        if error := identity.get_deleted_account_error(request, exception):
            return errors.render_error_response(request, error)
        if error := host_faults.handle_host_fault(exception):
            return errors.render_error_response(request, error)
        return None


def _is_sign_in_redirect(response: HttpResponse) -> bool:
    if not isinstance(response, HttpResponseRedirect):
        return False
    return urlsplit(response.url).path in (reverse("sign-in"), reverse("admin:login"))


def _redirect_to_sign_in(request: HtmxRequest) -> HttpResponse:
    """Redirect to sign-in with the referrer as `next`. Django would use the action's own URL, and then GET it."""
    messages.info(request, "You had been signed out, so nothing was done. Sign in, then try again.")
    url = reverse("sign-in", query={"next": errors.get_safe_referrer(request) or reverse("front")})
    return HttpResponseClientRedirect(url) if request.htmx else HttpResponseRedirect(url)
