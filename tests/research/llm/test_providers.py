"""Provider-specific behaviour and requirements, through the real library."""

import asyncio
import json
import socket
import subprocess
import sys

import msgspec
import pytest

from game.research.llm import providers, retries
from game.research.llm.call import ChatMessage, Endpoint, ModelCall, Price
from game.research.llm.failures import FailureKind
from game.research.llm.prices import find_price
from tests.research.llm.calling import (
    CLAUDE,
    GPT,
    LOCAL,
    PLAY,
    PROMPT,
    call_scripted_model,
    every_api,
    run_conversation,
)
from tests.research.llm.provider import (
    OUT_OF_CREDIT,
    OVERFLOW,
    MockDisconnect,
    MockError,
    MockProvider,
    MockReply,
    build_anthropic_message,
    build_chat_completion,
)


def build_chat_reply(**fields):
    reply = build_chat_completion(PLAY)
    reply["choices"][0]["message"] |= fields
    return reply


@every_api
def test_a_tool_call_and_its_result_round_trip(model):
    (first, _), recorded = call_scripted_model(model, turns=2)
    assert [(call.name, call.arguments) for call in first.reply.calls] == [("play", {"card": "AH"})]
    assert (recorded[1].system, recorded[1].input_texts) == ("Rules.", ["Play.", "Accepted."])
    assert bool(recorded[1].body.get("stream")) == (model == CLAUDE)


def test_recent_openai_models_are_asked_through_responses_and_get_their_reasoning_back():
    _, recorded = call_scripted_model(GPT, turns=2)
    assert [request.path for request in recorded] == ["/responses"] * 2
    assert [item["encrypted_content"] for item in recorded[1].messages if item.get("type") == "reasoning"] == ["sealed"]


def test_a_gateway_to_an_older_openai_model_needs_only_chat_completions():
    _, (recorded,) = call_scripted_model(("openai", "gpt-4.1"), max_tokens=50)
    assert (recorded.path, recorded.body["max_completion_tokens"]) == ("/chat/completions", 50)


def test_gemini_gets_its_thought_signature_back():
    reply, signature = build_chat_completion(PLAY), {"google": {"thought_signature": "abc"}}
    reply["choices"][0]["message"]["tool_calls"][0]["extra_content"] = signature
    _, recorded = call_scripted_model(LOCAL, reply, turns=2)
    assert recorded[1].messages[2]["tool_calls"][0]["extra_content"] == signature


@pytest.mark.parametrize(
    ("field", "value", "readable"),
    [
        ("reasoning_content", "", ""),
        ("reasoning_content", "Reds?", "Reds?"),
        ("reasoning", "Reds?", "Reds?"),
        ("reasoning_details", [{"type": "reasoning.encrypted", "data": "abc"}], ""),
    ],
    ids=["deepseek-empty", "deepseek", "vllm", "openrouter"],
)
def test_reasoning_goes_back_in_the_field_that_it_came_in(field, value, readable):
    (first, _), recorded = call_scripted_model(LOCAL, build_chat_reply(**{field: value}), turns=2)
    assert (recorded[1].messages[2][field], first.reply.thinking) == (value, readable)


def test_anthropic_gets_its_blocks_back_in_their_order():
    reply = build_anthropic_message(MockReply("First.", PLAY.calls))
    reply["content"].insert(2, {"type": "thinking", "thinking": "again", "signature": "t"})
    _, recorded = call_scripted_model(CLAUDE, reply, turns=2)
    assert recorded[1].messages[1]["content"] == reply["content"]
    assert "cache_control" in recorded[1].messages[2]["content"][-1]


def test_a_bare_reply_whose_tool_call_has_no_id_and_an_object_for_arguments_is_played():
    minimal_reply = {
        "choices": [{"message": {"tool_calls": [{"function": {"name": "play", "arguments": {"card": "AH"}}}]}}]
    }
    (first, _), recorded = call_scripted_model(LOCAL, minimal_reply, turns=2)
    (call,) = first.reply.calls
    assert (call.arguments, bool(call.id)) == ({"card": "AH"}, True)
    assert recorded[1].messages[2]["tool_calls"][0]["id"] == recorded[1].messages[3]["tool_call_id"] == call.id


@pytest.mark.parametrize("arguments", ['{"card": "A', '{"card": "\\ud83d"}', "[]"])
def test_malformed_arguments_are_kept_as_text_and_not_sent_back(arguments):
    call = {"id": "c", "type": "function", "function": {"name": "play", "arguments": arguments}}
    (first, _), recorded = call_scripted_model(LOCAL, build_chat_reply(tool_calls=[call], reasoning="hm"), turns=2)
    assert first.reply.calls[0].arguments == arguments
    assert recorded[1].messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


@every_api
def test_a_reply_that_was_cut_off_keeps_no_tool_call(model):
    (first, _), recorded = call_scripted_model(model, MockReply(calls=PLAY.calls, cut_off=True), turns=2)
    assert (first.reply.cut_off, first.reply.calls) == (True, ())
    assert "AH" not in json.dumps(recorded[1].messages)
    assert "(no reply)" in json.dumps(recorded[1].messages)


def test_thinking_that_was_never_closed_stays_in_the_text():
    (call,), _ = call_scripted_model(LOCAL, '<think>Perhaps {"experiment": "RRRR"}')
    assert call.reply.text.startswith("<think>")


@pytest.mark.parametrize(
    ("model", "reasoning"),
    [
        (LOCAL, {"reasoning_content": "hm"}),
        (
            CLAUDE,
            [{"type": "thinking", "thinking": "hm", "signature": "s"}, {"type": "redacted_thinking", "data": "d"}],
        ),
        (GPT, None),
    ],
)
def test_a_conversation_stored_by_the_first_release_goes_on(model, reasoning):
    calls = [{"id": "c0", "name": "play", "arguments": {"card": "2C"}}]
    stored = [
        {"role": "user", "text": "Play."},
        {"role": "assistant", "calls": calls, "reasoning": reasoning},
        {"role": "tool", "text": "Rejected.", "callId": "c0"},
    ]
    (call,), (recorded,) = call_scripted_model(model, history=msgspec.convert(stored, list[ChatMessage]))
    assert (len(call.reply.calls), recorded.input_texts) == (1, ["Play.", "Rejected."])
    if model == CLAUDE:
        assert recorded.messages[1]["content"][:2] == reasoning
    if model == LOCAL:
        assert recorded.messages[2]["reasoning_content"] == "hm"


@every_api
def test_a_refusal_is_a_failure_that_was_paid_for(model):
    (call,), _ = call_scripted_model(model, MockReply(refusal=True))
    assert (call.reply, call.failure, call.tokens_in) == (None, FailureKind.REFUSAL, 100)


@pytest.mark.parametrize(
    ("model", "error", "kind"),
    [
        (GPT, OUT_OF_CREDIT, FailureKind.SPEND_LIMIT),
        (LOCAL, MockError(402, message="Insufficient credits"), FailureKind.SPEND_LIMIT),
        (CLAUDE, MockError(400, message="Your credit balance is too low"), FailureKind.SPEND_LIMIT),
        (CLAUDE, MockError(400, message="You have reached your specified API usage limits."), FailureKind.SPEND_LIMIT),
        (CLAUDE, OVERFLOW, FailureKind.CONTEXT_OVERFLOW),
        (GPT, OVERFLOW, FailureKind.CONTEXT_OVERFLOW),
        (LOCAL, MockError(400, message="This model's maximum context length is 4096"), FailureKind.CONTEXT_OVERFLOW),
        (LOCAL, MockError(400, message="the request exceeds the available context size"), FailureKind.CONTEXT_OVERFLOW),
        (LOCAL, MockError(400, code="content_filter"), FailureKind.REFUSAL),
        (LOCAL, MockError(403), FailureKind.OTHER),
        (LOCAL, MockError(404), FailureKind.OTHER),
    ],
)
def test_a_permanent_error_is_named_and_not_retried(model, error, kind):
    (call,), recorded = call_scripted_model(model, error)
    assert (call.failure, call.status, len(recorded)) == (kind, error.status, 1)
    assert call.error == f"The provider answered {error.status}: {error.message}"


@every_api
def test_an_outage_is_retried(model):
    (call,), _ = call_scripted_model(
        model, MockError(500), MockError(502), MockError(504), MockError(408), MockDisconnect()
    )
    assert (call.failure, call.retries) == (None, 5)


def test_a_rate_limit_that_outlasts_the_time_limit_is_called_a_rate_limit():
    (call,), _ = call_scripted_model(LOCAL, MockError(429, retry_after="60"), call_seconds=1)
    assert (call.failure, call.error) == (FailureKind.BUSY, "The provider answered 429: Slow down.")


def test_an_address_that_has_never_answered_is_reported_without_waiting():
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused_socket.getsockname()[1]}"
        (call,) = asyncio.run(run_conversation(Endpoint(*LOCAL, url), 1, ()))
    assert (call.failure, call.error, call.seconds < 30) == (FailureKind.OUTAGE, f"Nothing answered at {url}.", True)


@every_api
@pytest.mark.parametrize("body", [{}, {"choices": "none"}, {"choices": [{"message": {"content": "\ud83d"}}]}])
def test_an_answer_that_is_no_reply_is_a_failure_and_never_a_crash(model, body):
    (call,), _ = call_scripted_model(model, *[body] * 6, call_seconds=3)
    assert "held no reply" in call.error


def test_a_key_does_not_follow_a_redirect(monkeypatch):
    monkeypatch.setenv("TEST_API_KEY", "sk-secret")
    with MockProvider(lambda recorded: PLAY) as redirect_target:
        _, recorded = call_scripted_model(
            CLAUDE, MockError(307, location=f"{redirect_target.url}/v1/messages"), key_variable="TEST_API_KEY"
        )
    assert ("sk-secret" in str(recorded[0].headers), redirect_target.recorded_requests) == (True, [])


@pytest.mark.parametrize(
    ("model", "get_effort"),
    [
        (LOCAL, lambda body: body["reasoning_effort"]),
        (GPT, lambda body: body["reasoning"]["effort"]),
        (("anthropic", "claude-opus-4-6"), lambda body: body["output_config"]["effort"]),
    ],
)
def test_the_settings_reach_the_provider(model, get_effort):
    _, (recorded,) = call_scripted_model(model, reasoning_effort="low", extra_body={"own_field": 5}, max_tokens=9000)
    cap = recorded.body.get("max_tokens") or recorded.body["max_output_tokens"]
    assert (get_effort(recorded.body), recorded.body["own_field"], cap) == ("low", 5, 9000)


def test_anthropics_default_cap_leaves_room_for_thinking():
    _, (recorded,) = call_scripted_model(("anthropic", "claude-haiku-4-5"), reasoning_effort="high")
    assert recorded.body["max_tokens"] >= recorded.body["thinking"]["budget_tokens"] + 4000


@pytest.mark.parametrize("model", [GPT, LOCAL])
def test_cached_and_reasoning_tokens_and_a_given_price_are_recorded(model):
    (call,), _ = call_scripted_model(
        model, MockReply("Hm.", tokens_reasoning=7, thinking="Reds?"), price=Price(input=2, output=10)
    )
    assert (call.tokens_in, call.tokens_cached, call.tokens_out, call.tokens_reasoning) == (100, 60, 10, 7)
    assert (call.cost, call.reply.thinking) == (pytest.approx(0.0003), "Reds?")


def test_a_listed_price_is_used_only_at_its_own_provider():
    assert find_price(Endpoint("openai", "gpt-4.1")) == Price(input=2, output=8)
    assert find_price(Endpoint("compatible", "gpt-4.1", "http://localhost:8080/v1")) is None


def test_a_key_that_is_in_no_variable_is_sent_only_within_its_block():
    async def call_twice(endpoint):
        async with providers.connect_with_key(endpoint, "sk-rollout"):
            await retries.call_model(ModelCall("", [ChatMessage("user", "Play.")]), endpoint, PROMPT)
        await run_conversation(endpoint, 1, ())

    with MockProvider(lambda recorded: PLAY) as provider:
        asyncio.run(call_twice(Endpoint(*LOCAL, provider.url)))
    assert ["sk-rollout" in str(recorded.headers) for recorded in provider.recorded_requests] == [True, False]


def test_the_library_is_not_loaded_until_a_model_is_called():
    code = "import sys, game.research.llm.tool_seat, game.research.llm.json_seat; print('pydantic_ai' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
