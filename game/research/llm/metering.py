"""The tokens and cost of a request. One that the provider did not meter is estimated, and is never free."""

import math
from collections.abc import Sequence

from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart

from game.common.structs import to_json
from game.engines.core.prompt import Prompt
from game.research.llm import prices
from game.research.llm.call import ChatMessage, Endpoint, ModelCall

TOTAL_TOKENS = "total_tokens"
"""The key in a response's `provider_details` for the field of that name in a chat completion's usage."""
BYTES_PER_TOKEN = 3
"""English prose has about 4, and JSON fewer. A low value makes a cost limit stop early rather than late."""


def add_usage(
    call: ModelCall, endpoint: Endpoint, response: ModelResponse, prompt: Prompt, messages: Sequence[ChatMessage]
) -> None:
    """Add one request's tokens and cost to `call`. `prompt` and `messages` are what the request contained."""
    usage = response.usage
    hidden_tokens = _count_hidden_reasoning_tokens(response)
    tokens_in = usage.input_tokens or _estimate_input_tokens(prompt, messages)
    tokens_out = usage.output_tokens + hidden_tokens
    if not tokens_out or response.state != "complete":  # A stream reports its output tokens in its last event.
        tokens_out = max(tokens_out, _estimate_output_tokens(response))

    call.usage_estimated |= (tokens_in, tokens_out) != (usage.input_tokens, usage.output_tokens + hidden_tokens)
    call.tokens_in += tokens_in
    call.tokens_out += tokens_out
    call.tokens_cached += usage.cache_read_tokens
    call.tokens_reasoning += max(usage.output_reasoning_tokens, hidden_tokens)
    cost: float | None
    if usage.cost is not None and not endpoint.price:  # Some gateways report what they charged.
        cost = float(usage.cost)
    else:
        cost = prices.compute_token_cost(
            endpoint,
            tokens_in=tokens_in,
            tokens_out=tokens_out,
            cache_read=usage.cache_read_tokens,
            cache_written=usage.cache_write_tokens,
        )
    if cost is not None:
        call.cost = (call.cost or 0.0) + cost


def _count_hidden_reasoning_tokens(response: ModelResponse) -> int:
    """Count the reasoning tokens that are billed as output, but are missing from the reported output tokens.

    Gemini includes them only in `total_tokens`. xAI also lists them as `reasoning_tokens`.
    """
    usage = response.usage
    total_tokens: int = (response.provider_details or {}).get(TOTAL_TOKENS, 0)
    if (difference := total_tokens - usage.input_tokens - usage.output_tokens) > 0 and usage.input_tokens:
        return difference
    return usage.output_reasoning_tokens if usage.output_reasoning_tokens > usage.output_tokens else 0


def _estimate_input_tokens(prompt: Prompt, messages: Sequence[ChatMessage]) -> int:
    texts = [prompt.system, *(to_json(tool) for tool in prompt.tools)]
    for message in messages:
        texts += [message.text, message.thinking, *map(to_json, message.calls)]
    return _estimate_tokens(texts)


def _estimate_output_tokens(response: ModelResponse) -> int:
    texts = [part.content for part in response.parts if isinstance(part, TextPart | ThinkingPart)]
    texts += [f"{part.tool_name}{part.args}" for part in response.parts if isinstance(part, ToolCallPart)]
    return _estimate_tokens(texts)


def _estimate_tokens(texts: Sequence[str]) -> int:
    return math.ceil(sum(len(text.encode(errors="replace")) for text in texts) / BYTES_PER_TOKEN)
