"""Identification of the sender of a request or a WebSocket handshake."""

import re
from datetime import date
from functools import cache
from io import BytesIO
from typing import Any
from urllib.parse import quote, unquote, urlsplit
from zoneinfo import available_timezones

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import DisallowedHost, ObjectDoesNotExist
from django.core.handlers.asgi import ASGIRequest
from django.db import DatabaseError, OperationalError
from django.http import HttpRequest, HttpResponseBase

from game.models import User
from game.services.tables.errors import RequestError
from game.services.tables.names.nicknames import GUEST_SUFFIX, MAX_NICKNAME_LENGTH, clean_nickname, resembles_bot_name
from game.services.tables.request_identity import RequestIdentity, hash_token

BROWSER_COOKIE = "eleusis_browser"
NICKNAME_COOKIE = "eleusis_nickname"
TIME_ZONE_COOKIE = "eleusis_time_zone"
"""Set by static/site/time_zone.js."""
OPENED_PUZZLES_COOKIE = "eleusis_opened_puzzles"
MAX_HOST_LENGTH = 259
"""A DNS name of 253 characters, and a port."""
YEAR_SECONDS = 365 * 24 * 3600


def has_browser_token(request: HttpRequest) -> bool:
    return bool(re.fullmatch(r"[\w-]{32}", request.COOKIES.get(BROWSER_COOKIE, "")))


def get_nickname(request: HttpRequest) -> str:
    """Return the cookie's nickname, or "" if it is absent or invalid."""
    name = clean_nickname(unquote(request.COOKIES.get(NICKNAME_COOKIE, "")))
    return "" if resembles_bot_name(name) else name


def save_nickname(request: HttpRequest, text: str) -> None:
    name = clean_nickname(text[:MAX_NICKNAME_LENGTH])
    if resembles_bot_name(name):
        raise RequestError("bad_nickname", "That nickname looks like the name of one of the bots. Choose another.", 400)
    set_cookie(request, NICKNAME_COOKIE, name)


def get_identity(request: HttpRequest) -> RequestIdentity:
    return build_identity(request, request.user)


def build_identity(request: HttpRequest, user: User | AnonymousUser) -> RequestIdentity:
    """Return the identity of the browser that sent `request`, given its session's `user`."""
    guest = name + GUEST_SUFFIX if (name := get_nickname(request)) else ""
    return RequestIdentity(
        address=request.META.get("REMOTE_ADDR", ""),
        browser=hash_token(request.COOKIES[BROWSER_COOKIE]) if has_browser_token(request) else "",
        user_id=user.pk,
        is_staff=user.is_staff,
        name=user.get_username() or guest,
        gallery_key=request.GET.get("key", ""),
        time_zone=_get_time_zone(request),
        opened_puzzle_days=_get_opened_puzzle_days(request),
    )


get_time_zone_keys = cache(available_timezones)


def _get_time_zone(request: HttpRequest) -> str:
    key = request.COOKIES.get(TIME_ZONE_COOKIE, "")
    return key if key and key in get_time_zone_keys() else "UTC"


def _get_opened_puzzle_days(request: HttpRequest) -> tuple[date, ...]:
    try:
        return tuple(map(date.fromisoformat, request.COOKIES.get(OPENED_PUZZLES_COOKIE, "").split("_", 1)))
    except ValueError:
        return ()


def save_opened_puzzle_day(request: HttpRequest, day: date) -> None:
    """Record `day`, and keep the date recorded before it, whose first move may still come after midnight."""
    if day not in (opened := _get_opened_puzzle_days(request)):
        set_cookie(request, OPENED_PUZZLES_COOKIE, "_".join(map(str, sorted({*opened, day})[-2:])))


def get_deleted_account_error(request: HttpRequest, exception: Exception) -> RequestError | None:
    """Return the error for a request that raised `exception` because its account was deleted after authentication."""
    if isinstance(exception, OperationalError) or not isinstance(exception, DatabaseError | ObjectDoesNotExist):
        return None
    user_id = request.user.pk  # In an API view, REST framework has set this to the token's user.
    if user_id is None or User.objects.filter(pk=user_id).exists():
        return None
    return RequestError("account_deleted", "Your account has just been deleted, so nothing was done.", 403)


def set_cookie(request: HttpRequest, name: str, value: str) -> None:
    """Set one of the site's cookies for the rest of this request too. The middleware sends it."""
    request.COOKIES[name] = request.META.setdefault("NEW_COOKIES", {})[name] = quote(value)


def send_cookies(request: HttpRequest, response: HttpResponseBase) -> None:
    for name, value in request.META.get("NEW_COOKIES", {}).items():
        response.set_cookie(
            name, value, YEAR_SECONDS, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax"
        )


def parse_handshake(scope: Any) -> HttpRequest:
    """Convert `scope` to a request. Call it in a thread. The cookies of a cross-origin handshake are dropped."""
    request = ASGIRequest(scope | {"method": "GET"}, BytesIO())
    origin = request.headers.get("Origin")
    if origin and origin != settings.PUBLIC_URL and urlsplit(origin).netloc != request.headers.get("Host"):
        request.COOKIES = {}
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    request.user = get_user(request)
    return request


def get_origin(request: HttpRequest) -> str:
    """Return the origin at which other clients can reach the site."""
    try:
        host = request.get_host()
    except DisallowedHost:  # From a socket. The middleware rejects such a request.
        raise RequestError("bad_request", "The site does not answer to this host name.", 400) from None
    if len(host) > MAX_HOST_LENGTH:
        raise RequestError("bad_request", f"The Host header is longer than {MAX_HOST_LENGTH} characters.", 400)
    is_local = urlsplit(f"//{host}").hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0")
    return settings.PUBLIC_URL or (is_local and settings.LAN_URL) or f"http://{host}"
