"""An HTTP client for a site's API, which retries with backoff while the site is unavailable."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import httpx2
import msgspec

from game.engines.core.replies import parse_text_field

RETRY_TIMEOUT_SECONDS = 600
MAX_RETRY_DELAY_SECONDS = 5.0
REQUEST_TIMEOUT = httpx2.Timeout(40, connect=5)
"""The server holds a long poll for up to 25 seconds."""
SITE_URL_PATTERN = re.compile(r"(https?://[^/?#@\s]+)(?:/t/([\w-]+)(?:[/?#].*)?|/?)", re.IGNORECASE)


class SiteError(Exception):
    """The site is unreachable or unusable. The message gives the reason."""


class ApiResponseError(SiteError):
    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


@dataclass(frozen=True)
class SiteUrl:
    origin: str
    table_id: str
    """The id of the table, if this is an invitation link."""

    @classmethod
    def parse(cls, text: str) -> SiteUrl:
        if not (parts := SITE_URL_PATTERN.fullmatch(text.strip())):
            raise SiteError(f"{text!r} is not a site's address or a table's link, like http://127.0.0.1:8000/t/ID/.")
        return cls(origin=parts[1].lower(), table_id=parts[2] or "")


class SiteClient:
    def __init__(self, http: httpx2.Client, origin: str, print_status: Callable[[str], object]) -> None:
        self.http, self.origin, self.print_status = http, origin, print_status
        self.has_responded = False

    def call_api(
        self, path: str, body: Mapping[str, object] | None = None, *, authorization: str = "", idempotent: bool = True
    ) -> Any:
        """Return the response's JSON, or raise `ApiResponseError`. Retries require `has_responded`.

        A request that is not idempotent is retried only if the server cannot have processed it.
        """
        deadline, retry_delay, is_retrying = time.monotonic() + RETRY_TIMEOUT_SECONDS, 0.25, False
        while True:
            try:
                response = self.send_request(path, body, authorization)
            except httpx2.RequestError as error:
                error_message = str(error) or type(error).__name__
                is_unprocessed = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            else:
                is_unprocessed = response.status_code == HTTPStatus.TOO_MANY_REQUESTS
                if not (is_unprocessed or response.is_server_error):
                    self.has_responded = True
                    if is_retrying:
                        self.print_status("The site is answering again.")
                    return self._parse_response(response)
                error_message = str(_parse_error_response(response) or f"HTTP {response.status_code}")
            if not (self.has_responded and (idempotent or is_unprocessed) and time.monotonic() < deadline):
                raise SiteError(f"Cannot use {self.origin}: {error_message}")
            if not is_retrying:
                self.print_status(
                    f"Waiting for {self.origin}, for up to {RETRY_TIMEOUT_SECONDS // 60} minutes: {error_message}"
                )
            time.sleep(retry_delay)
            retry_delay, is_retrying = min(2 * retry_delay, MAX_RETRY_DELAY_SECONDS), True

    def send_request(self, path: str, body: Mapping[str, object] | None, authorization: str) -> httpx2.Response:
        """Send one request. Redirects are not followed, so `authorization` is sent to no other origin."""
        method, headers = "GET" if body is None else "POST", {"Authorization": authorization} if authorization else {}
        try:
            return self.http.request(
                method, f"{self.origin}/api/v1/{path}", json=body, headers=headers, timeout=REQUEST_TIMEOUT
            )
        except httpx2.InvalidURL as error:
            raise SiteError(f"{self.origin} is not an address: {error}") from None

    def _parse_response(self, response: httpx2.Response) -> Any:
        if response.is_redirect:
            raise SiteError(
                f"{self.origin} redirects to {response.headers.get('Location')!r}. Use that site's address."
            )
        try:
            if response.is_success:
                return msgspec.json.decode(response.content)
        except msgspec.DecodeError:
            pass
        raise _parse_error_response(response) or SiteError(f"{self.origin} does not answer as an Eleusis site does.")


def _parse_error_response(response: httpx2.Response) -> ApiResponseError | None:
    try:
        problem = msgspec.json.decode(response.content, type=dict[str, str])
        return ApiResponseError(
            response.status_code, problem["code"], parse_text_field(problem["detail"], "detail", 2000)
        )
    except msgspec.DecodeError, KeyError:
        return None
