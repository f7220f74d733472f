"""Conversion between our stored messages and Pydantic AI's messages and responses."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition

from game.common.structs import to_json
from game.engines.core.prompt import ToolSpec
from game.research.llm.call import ChatMessage, ToolCall

ECHOED_FIELDS_KEY = "echoed"
"""The key in `provider_details` for the fields of a Chat Completions message that are resent unchanged."""
PARTS_ADAPTER = TypeAdapter(list[ModelResponsePart])


def build_tool_definition(tool: ToolSpec) -> ToolDefinition:
    properties = {name: {"type": "string", "description": text} for name, text in tool.parameters.items()}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=schema, strict=False)


def build_history(system: str, messages: Sequence[ChatMessage], provider: str) -> list[ModelMessage]:
    model_messages: list[ModelMessage] = []
    request_parts: list[ModelRequestPart] = [SystemPromptPart(system)]
    tool_names: dict[str, str] = {}
    for message in messages:
        if message.role == "assistant":
            model_messages += [ModelRequest(request_parts), _build_response(message, provider)]
            request_parts = []
            tool_names = {call.id: call.name for call in message.calls}
        elif message.role == "tool":
            request_parts.append(ToolReturnPart(tool_names[message.call_id], message.text, message.call_id))
        else:
            request_parts.append(UserPromptPart(message.text))
    return [*model_messages, ModelRequest(request_parts)]


def parse_response(response: ModelResponse) -> ChatMessage:
    """Convert `response` to a `ChatMessage`. A truncated reply loses its tool calls, since one may be partial."""
    is_truncated = response.finish_reason == "length"
    parts = [part for part in response.parts if not (is_truncated and isinstance(part, ToolCallPart))]
    calls = []
    for part in parts:
        if isinstance(part, ToolCallPart):
            calls.append(ToolCall(id=part.tool_call_id, name=part.tool_name, arguments=_parse_arguments(part.args)))
            part.args = _get_sendable_arguments(calls[-1])
    is_plain = not any(isinstance(part, ThinkingPart) or part.provider_name for part in parts)
    return ChatMessage(
        role="assistant",
        text=response.text or "",
        calls=tuple(calls),
        cut_off=is_truncated,
        thinking=(response.thinking or "").strip(),
        parts=[] if is_plain else PARTS_ADAPTER.dump_python(parts, mode="json", exclude_none=True),
        reasoning=(response.provider_details or {}).get(ECHOED_FIELDS_KEY) or None,
    )


def _build_response(message: ChatMessage, provider: str) -> ModelResponse:
    parts = PARTS_ADAPTER.validate_python(message.parts) if message.parts else _build_plain_parts(message)
    # Providers reject blank text, and a message that has neither text nor a tool call.
    parts = [part for part in parts if not isinstance(part, TextPart) or part.content.strip()]
    if not (message.text.strip() or message.calls):
        parts.append(TextPart("(no reply)"))
    return ModelResponse(
        parts,
        provider_name=provider,
        finish_reason="length" if message.cut_off else None,
        provider_details={ECHOED_FIELDS_KEY: message.reasoning} if isinstance(message.reasoning, dict) else None,
    )


def _build_plain_parts(message: ChatMessage) -> list[ModelResponsePart]:
    blocks = message.reasoning if isinstance(message.reasoning, list) else []
    calls = [ToolCallPart(call.name, _get_sendable_arguments(call), call.id) for call in message.calls]
    return [*map(_parse_anthropic_thinking, blocks), TextPart(message.text), *calls]


def _parse_anthropic_thinking(block: dict[str, str]) -> ThinkingPart:
    if block["type"] == "redacted_thinking":
        return ThinkingPart("", id="redacted_thinking", signature=block["data"], provider_name="anthropic")
    return ThinkingPart(block["thinking"], signature=block.get("signature"), provider_name="anthropic")


def _parse_arguments(arguments: object) -> dict[str, Any] | str:
    if not arguments:  # A streamed tool call whose input is `{}`.
        return {}
    with suppress(ValueError, RecursionError):
        value = json.loads(arguments, strict=False) if isinstance(arguments, str) else arguments
        if isinstance(value, dict) and to_json(value):  # A lone surrogate decodes, but cannot be serialized.
            return value
    return str(arguments)


def _get_sendable_arguments(call: ToolCall) -> dict[str, Any]:
    """Return `{}` for malformed arguments, since providers reject a history that contains them."""
    return call.arguments if isinstance(call.arguments, dict) else {}
