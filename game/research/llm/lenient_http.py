"""The HTTP client of the `compatible` provider. It repairs the responses of gateways and local servers."""

import re
from contextlib import suppress
from typing import Any, override

import httpx2
import msgspec

from game.common.structs import to_json

STATUS_BY_ERROR_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class LenientClient(httpx2.AsyncClient):
    @override
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await super().send(request, **options)
        if not response.is_success:
            return response
        await response.aread()
        document = _decode_body(response.text)
        headers = {"Retry-After": response.headers.get("Retry-After", "")}
        if error := _find_error(document):
            return httpx2.Response(_infer_error_status(error), json={"error": error}, headers=headers, request=request)
        with suppress(AttributeError, LookupError, TypeError):  # Any other response shape is left to the library.
            _fill_required_fields(document)
        return httpx2.Response(response.status_code, json=document, request=request)


def _decode_body(text: str) -> dict[str, Any]:
    """Decode `text` as JSON. From an event stream, which some gateways send unrequested, use only an error."""
    for candidate in (text, *re.findall(r'^data:(.*"error".*)$', text, re.MULTILINE)):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(candidate, type=dict[str, Any])
    return {}


def _find_error(document: dict[str, Any]) -> dict[str, Any] | None:
    match document:
        case {"error": dict(error)} | {"choices": [{"error": dict(error)}, *_]} if error:
            return error
        case {"error": str(message)} | {"object": "error", "message": str(message)} if message:
            return {"message": message}
    return None


def _infer_error_status(error: dict[str, Any]) -> int:
    """Return the HTTP status that corresponds to `error`, which arrived in a 200 response."""
    code = str(error.get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    if "rate_limit" in code:
        return 429
    return STATUS_BY_ERROR_TYPE.get(str(error.get("type")), 500)


def _fill_required_fields(completion: dict[str, Any]) -> None:
    """Fill in the fields that a chat completion must have, and that some servers leave out."""
    choices = completion["choices"]
    completion.update(id=str(completion.get("id") or ""), model=completion.get("model") or "", object="chat.completion")
    if usage := completion.get("usage"):
        for field_name in ("prompt_tokens", "completion_tokens", "total_tokens"):
            usage[field_name] = usage.get(field_name) or 0
    for index, choice in enumerate(choices):
        choice["index"] = index
        choice["message"]["role"] = "assistant"
        for call in choice["message"].get("tool_calls") or ():
            call["id"] = str(call.get("id") or "")  # The library generates an id if it is empty.
            if not isinstance(arguments := call["function"].get("arguments"), str):
                call["function"]["arguments"] = to_json(arguments)
