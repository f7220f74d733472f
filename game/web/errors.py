"""Error responses: a page, a hint beside a form, or JSON."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme

from game.services.tables.errors import RequestError

TITLES = {
    400: "That did not work",
    403: "Not allowed",
    404: "Nothing here",
    405: "Nothing was done",
    409: "Too late",
    413: "Too large",
    429: "Not just now",
}


def get_safe_referrer(request: HttpRequest) -> str:
    """Return the `Referer` header if it is a URL of this site, or else ""."""
    referrer = request.headers.get("Referer", "")
    return referrer if url_has_allowed_host_and_scheme(referrer, request.headers.get("Host")) else ""


def render_error_response(request: HttpRequest, error: RequestError) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"code": error.code, "detail": error.detail}, status=error.status)
    # A request that Django rejects before the middleware has run has no `htmx`.
    template = "site/hint.html" if getattr(request, "htmx", False) else "site/error.html"
    context = {
        "title": TITLES.get(error.status, "Something broke"),
        "code": error.code,
        "detail": error.detail,
        "back": get_safe_referrer(request) if request.method == "POST" else "",
    }
    if error.status >= 500:  # Without the request, whose user needs a database.
        return HttpResponse(render_to_string(template, context), status=error.status)
    return render(request, template, context, status=error.status)


def handle_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render_error_response(
        request, RequestError("bad_request", "The site could not read that request. Check its address.", 400)
    )


def handle_forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render_error_response(request, RequestError("forbidden", "Your account is not allowed to do that.", 403))


def handle_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render_error_response(
        request, RequestError("not_found", "Nothing has this address. Check that it was copied whole.", 404)
    )


def handle_server_error(request: HttpRequest) -> HttpResponse:
    return render_error_response(
        request, RequestError("server_error", "The fault is ours. Accepted moves are safe: try again.", 500)
    )


def handle_csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "That page was out of date, or cookies are blocked. Open it afresh, and try again."
    return render_error_response(request, RequestError("stale_form", detail, 403))
