"""The first checks on every request: which address it comes from, and whether it is too large or malformed.

They are outside Django, which sees a request only once its whole body has been read, and never sees a socket's.
"""

import re
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.http import HttpRequest, parse_cookie

from game.server.threads import VIEW_POOL
from game.services.tables.errors import RequestError

MAX_BODY_BYTES = 64_000
"""The limit for an incoming frame, and for a request body that is neither a roster nor a bank."""
UPLOAD_PATH, UPLOAD_BYTES = "/admin/game/bank/add/", 20_000_000
ROSTER_PATHS, ROSTER_BYTES = re.compile(r"/classes/(roster/)?|/c/[^/]+/roster/(preview/)?"), 1_000_000


class RequestLimitsMiddleware:
    """ASGI middleware. It puts any `RequestError` in the scope, for Django's middleware to render as HTML or JSON."""

    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = [header for header in scope["headers"] if not _is_cookie_with_nul(*header)]
        scope = scope | {"client": (get_client_address(scope), 0), "headers": headers}
        if settings.PUBLIC_URL.startswith("https:"):
            scope["scheme"] = "https" if scope["type"] == "http" else "wss"
        if scope["type"] == "http":
            await self.serve_request(scope, receive, send)
        else:
            await self.application(scope, receive, send)

    async def serve_request(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        try:
            _reject_nul(scope)
            body = await _read_body(receive, await _get_body_limit(scope), scope["path"])
        except RequestError as error:
            scope["request_error"], body = error, b""
        # Django reads no body without a length, and a client that sends chunks gives none.
        headers = [header for header in scope["headers"] if header[0] != b"content-length"]
        scope["headers"] = [*headers, (b"content-length", b"%d" % len(body))]
        unread = [{"type": "http.request", "body": body}]

        async def receive_buffered() -> Any:
            return unread.pop() if unread else await receive()

        await self.application(scope, receive_buffered, send)


async def _get_body_limit(scope: dict[str, Any]) -> int:
    if ROSTER_PATHS.fullmatch(scope["path"]):
        return ROSTER_BYTES
    if scope["path"] == UPLOAD_PATH:
        cookie_headers = [value for name, value in scope["headers"] if name == b"cookie"]
        if await VIEW_POOL.run(can_upload_bank, cookie_headers):
            return UPLOAD_BYTES
    return MAX_BODY_BYTES


def can_upload_bank(cookie_headers: list[bytes]) -> bool:
    """Return whether the session cookie is that of an active staff user with the `add_bank` permission."""
    cookies = parse_cookie(b"; ".join(cookie_headers).decode("latin-1"))
    request = HttpRequest()
    request.session = SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    try:
        user = get_user(request)
        return user.is_staff and user.has_perm("game.add_bank")
    except DatabaseError:  # This runs outside the middleware that turns a database outage into a 503.
        return False


async def _read_body(receive: Any, max_bytes: int, path: str) -> bytes:
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > max_bytes:
            size = f"{max_bytes // 1_000_000} MB" if max_bytes >= 1_000_000 else f"{max_bytes // 1000} kB"
            is_unauthorized_upload = path == UPLOAD_PATH and max_bytes < UPLOAD_BYTES
            advice = "To upload a bank, you must be signed in as an admin." if is_unauthorized_upload else "Send less."
            raise RequestError("too_large", f"The limit for what you can send here is {size}. {advice}", 413)
        if not message.get("more_body"):
            return bytes(body)


def _reject_nul(scope: dict[str, Any]) -> None:
    """PostgreSQL raises an error when asked to look for text that holds a NUL."""
    if "\0" in scope["path"]:
        raise RequestError("not_found", "Nothing has this address, which holds a NUL character.", 404)
    if b"%00" in scope["query_string"]:
        raise RequestError("bad_request", "An address cannot hold a NUL character.", 400)


def _is_cookie_with_nul(name: bytes, value: bytes) -> bool:
    return name == b"cookie" and (b"\0" in value or rb"\000" in value)


def get_client_address(scope: dict[str, Any]) -> str:
    """Behind a proxy, take the last address in X-Forwarded-For: the proxy wrote it, and the client wrote the rest.

    A site with a public address is taken to be behind a proxy when the connection comes from a private one.
    """
    peer = str(scope["client"][0]) if scope.get("client") else "127.0.0.1"
    if settings.PUBLIC_URL and ip_address(peer).is_private:
        forwarded = b",".join(value for name, value in scope["headers"] if name == b"x-forwarded-for")
        return forwarded.rpartition(b",")[2].strip().decode("latin-1") or peer
    return peer
