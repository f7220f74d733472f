"""Which failures are the model's, and which are the provider's and are retried."""

import asyncio
import json

import pytest

from game.research.llm import providers, retries
from game.research.llm.call import ChatMessage, Endpoint, ModelCall
from game.research.llm.failures import FailureKind
from tests.research.llm.calling import CLAUDE, GPT, GPT_CHAT, LOCAL, PLAY, PROMPT, call_scripted_model, every_api
from tests.research.llm.provider import (
    OVERFLOWS,
    PROVIDER_FAULTS,
    MockError,
    MockProvider,
    MockRawResponse,
    MockReply,
    build_anthropic_message,
    build_chat_completion,
    build_message_events,
    format_events,
)


@pytest.mark.parametrize("server", OVERFLOWS)
def test_each_servers_context_overflow_is_recognised(server):
    (call,), requests = call_scripted_model(LOCAL, OVERFLOWS[server])
    assert (call.failure, call.reply, len(requests)) == (FailureKind.CONTEXT_OVERFLOW, None, 1)


@every_api
@pytest.mark.parametrize("server", ["openrouter", "gemini", "sglang"])
def test_an_overflow_is_recognised_behind_a_gateway_with_another_api(model, server):
    (call,), _ = call_scripted_model(model, OVERFLOWS[server])
    assert call.failure is FailureKind.CONTEXT_OVERFLOW


def test_anthropics_full_context_window_is_an_overflow_and_not_a_cut_off_reply():
    (call,), _ = call_scripted_model(CLAUDE, OVERFLOWS["anthropic"])
    assert (call.failure, call.reply, call.tokens_in) == (FailureKind.CONTEXT_OVERFLOW, None, 100)


def test_openrouters_error_includes_the_upstream_message():
    (call,), _ = call_scripted_model(LOCAL, OVERFLOWS["openrouter"])
    assert "prompt is too long: 210000 tokens" in call.error


@pytest.mark.parametrize(
    ("error", "expected_kind"),
    [
        (MockError(500, message="context deadline exceeded"), FailureKind.OUTAGE),
        (MockError(429, message="Your input token count exceeds the quota for this minute"), FailureKind.BUSY),
        (MockError(400, message="temperature exceeds the maximum"), FailureKind.OTHER),
    ],
)
def test_a_similar_message_is_not_an_overflow(error, expected_kind):
    (call,), _ = call_scripted_model(LOCAL, *[error] * retries.MAX_ATTEMPTS)
    assert call.failure is expected_kind


@pytest.mark.parametrize("model", [CLAUDE, GPT, GPT_CHAT, LOCAL], ids=lambda model: model[1])
@pytest.mark.parametrize("fault", PROVIDER_FAULTS)
def test_a_provider_fault_is_retried_as_an_outage(model, fault):
    (failed, recovered), _ = call_scripted_model(model, *[PROVIDER_FAULTS[fault]] * (retries.MAX_ATTEMPTS + 1), turns=2)
    assert (failed.failure, failed.reply, failed.retries) == (FailureKind.OUTAGE, None, retries.MAX_ATTEMPTS - 1)
    assert (recovered.failure, recovered.error, recovered.retries, len(recovered.reply.calls)) == (None, "", 1, 1)


@pytest.mark.parametrize(
    "body",
    [
        {"choices": [{"message": {"content": ""}, "finish_reason": None}]},
        {"choices": [{"message": {"content": "I"}, "finish_reason": "error", "error": {"message": "Disconnected"}}]},
        {"error": "Worker crashed"},
    ],
)
def test_a_200_with_an_unclassified_error_or_an_unfinished_empty_message_is_retried(body):
    (call,), _ = call_scripted_model(LOCAL, body)
    assert (call.failure, call.retries) == (None, 1)


@every_api
def test_an_empty_reply_that_the_model_ended_is_its_own(model):
    (call,), _ = call_scripted_model(model, MockReply(""))
    assert (call.failure, call.retries, call.reply.text) == (None, 0, "")


@pytest.mark.parametrize(
    "interruption",
    [
        MockRawResponse(
            format_events(build_message_events(build_anthropic_message(PLAY))[:-2]), content_type="text/event-stream"
        ),
        MockError(500, "stream"),
        MockError(429, "stream"),
    ],
    ids=["truncated", "server-error", "rate-limit"],
)
def test_the_tool_call_of_an_interrupted_stream_is_not_played(interruption):
    (call,), _ = call_scripted_model(CLAUDE, interruption, MockReply(calls=[("play", {"card": "2C"})]))
    assert ([tool_call.arguments for tool_call in call.reply.calls], call.retries) == ([{"card": "2C"}], 1)
    assert (call.tokens_in, call.usage_estimated) == (200, True)


def test_a_streamed_tool_call_may_have_no_arguments():
    (call,), _ = call_scripted_model(CLAUDE, MockReply(calls=[("play", {})]))
    assert call.reply.calls[0].arguments == {}


def test_only_the_compatible_providers_responses_are_repaired():
    body = build_chat_completion(PLAY)
    body["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = {"card": "AH"}
    retry_counts = [
        call_scripted_model(model, MockRawResponse(json.dumps(body)))[0][0].retries for model in (LOCAL, GPT_CHAT)
    ]
    assert retry_counts == [0, 1]


def test_a_call_that_is_cancelled_during_backoff_keeps_its_failure():
    call = ModelCall("", [ChatMessage("user", "Play.")])

    async def cancel_during_backoff(endpoint):
        task = asyncio.create_task(retries.call_model(call, endpoint, PROMPT))
        while not (call.failure or task.done()):
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])
        await providers.close_connections()
        return task.cancelled()

    with MockProvider(lambda request: MockError(429, retry_after="60")) as provider:
        assert asyncio.run(cancel_during_backoff(Endpoint(*LOCAL, provider.url)))
    assert (call.failure, call.status, call.tokens_in) == (FailureKind.BUSY, 429, 0)
