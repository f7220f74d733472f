"""Django REST framework's parser, renderer, content negotiation and exception handler."""

from collections.abc import Iterator
from typing import IO, Any, override

import msgspec
from rest_framework import exceptions
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.response import Response

from game.api.structs import Problem
from game.services.tables.errors import RequestError


def parse_json_object(data: bytes | str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(data, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise RequestError("bad_json", f"Send one JSON object. {error}", 400) from None


class MsgspecParser(BaseParser):
    media_type = "application/json"

    @override
    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        return parse_json_object(stream.read())


class MsgspecRenderer(BaseRenderer):
    media_type, format, charset = "application/json", "json", None

    @override
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return msgspec.json.encode(data, enc_hook=str)


class JsonOnlyNegotiation(BaseContentNegotiation):
    """Every body is JSON whatever its headers say, so a bare `curl -d` works. No cookie grants anything here."""

    @override
    def select_parser(self, request: Any, parsers: Any) -> Any:
        return parsers[0]

    @override
    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def convert_authentication_error(error: exceptions.AuthenticationFailed) -> RequestError:
    return RequestError("bad_token", str(error.detail), 401)


def to_request_error(error: Exception) -> RequestError | None:
    if isinstance(error, exceptions.AuthenticationFailed):
        return convert_authentication_error(error)
    if isinstance(error, exceptions.ValidationError):
        return RequestError("invalid", " ".join(_iter_error_messages(error.detail)), 400)
    if isinstance(error, exceptions.APIException):
        return RequestError(error.default_code, str(error.detail), error.status_code)
    return error if isinstance(error, RequestError) else None


def handle_exception(error: Exception, context: Any) -> Response | None:
    if not (request_error := to_request_error(error)):
        return None
    headers = {401: {"WWW-Authenticate": "Token"}, 429: {"Retry-After": "60"}}.get(request_error.status)
    return Response(Problem(request_error.code, request_error.detail), request_error.status, headers=headers)


def _iter_error_messages(detail: Any, place: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _iter_error_messages(inner, place if name == "non_field_errors" else f"{place}{name}: ")
    elif isinstance(detail, list):
        for inner in detail:
            yield from _iter_error_messages(inner, place)
    else:
        yield f"{place}{detail}"
