"""Calling a loopback provider through the real library."""

import asyncio

import msgspec
import pytest

from game.common.structs import to_json
from game.engines.core.prompt import Prompt, ToolSpec
from game.research.llm import providers, retries
from game.research.llm.call import ChatMessage, Endpoint, ModelCall
from tests.research.llm.provider import MockProvider, MockReply

PROMPT = Prompt("Rules.", "Play.", tools=(ToolSpec("play", "Play a card.", {"card": "A card."}),))
PLAY = MockReply(calls=[("play", {"card": "AH"})])
CLAUDE, GPT, LOCAL = ("anthropic", "claude-sonnet-4-6"), ("openai", "gpt-5.6"), ("compatible", "m")
GPT_CHAT = ("openai", "gpt-4.1")
every_api = pytest.mark.parametrize("model", [CLAUDE, GPT, LOCAL], ids=lambda model: model[0])


async def run_conversation(endpoint, turns, history):
    """Each call is stored and read back before the next, as on the site."""
    calls, history = [], list(history)
    for _ in range(turns):
        call = await retries.call_model(
            ModelCall("", [] if history else [ChatMessage("user", "Play.")]), endpoint, PROMPT, history
        )
        calls.append(call := msgspec.json.decode(to_json(call), type=ModelCall))
        if call.reply:
            results = [ChatMessage("tool", "Accepted.", call_id=tool_call.id) for tool_call in call.reply.calls]
            history += [*call.sent, call.reply, *(results or [ChatMessage("user", "Call play.")])]
    await providers.close_connections()
    return calls


def call_scripted_model(model, *steps, turns=1, history=(), **settings):
    script = iter(steps)
    with MockProvider(lambda request: next(script, PLAY)) as provider:
        endpoint = Endpoint(*model, provider.url, **{"call_seconds": 30} | settings)
        return asyncio.run(run_conversation(endpoint, turns, history)), provider.recorded_requests
