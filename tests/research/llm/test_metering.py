"""The tokens, cost and provenance that a call records."""

import asyncio

import msgspec
import pytest

from game.research.llm import providers, retries
from game.research.llm.call import ChatMessage, Endpoint, ModelCall, Price
from game.research.llm.failures import FailureKind
from game.research.llm.prices import find_price
from game.research.runner.usage import Usage
from tests.research.llm.calling import CLAUDE, GPT, LOCAL, PLAY, PROMPT, call_scripted_model, every_api
from tests.research.llm.provider import MockError, MockProvider, MockReply, build_chat_completion

PRICE = Price(input=2, output=10)


@pytest.mark.parametrize(
    "model",
    [("compatible", "gemini-2.5-pro"), ("compatible", "google/gemini-2.5-pro"), ("openai", "gemini-2.5-pro"), LOCAL],
    ids="-".join,
)
@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 50, "total_tokens": 2150},
        {"completion_tokens": 50, "total_tokens": 2150, "completion_tokens_details": {"reasoning_tokens": 2000}},
        {"completion_tokens": 50, "total_tokens": 150, "completion_tokens_details": {"reasoning_tokens": 2000}},
        {"completion_tokens": 2050, "total_tokens": 2150, "completion_tokens_details": {"reasoning_tokens": 2000}},
    ],
    ids=["only-in-total", "in-total-and-details", "only-in-details", "in-completion"],
)
def test_reasoning_tokens_are_priced_exactly_once(model, usage):
    (call,), _ = call_scripted_model(
        model, build_chat_completion(PLAY) | {"usage": {"prompt_tokens": 100} | usage}, price=PRICE
    )
    assert (call.tokens_in, call.tokens_out, call.tokens_reasoning, call.usage_estimated) == (100, 2050, 2000, False)
    assert call.cost == pytest.approx(0.0207)


def test_reasoning_outside_the_output_tokens_of_responses_is_priced():
    (call,), _ = call_scripted_model(GPT, MockReply("Hm.", tokens_out=50, tokens_reasoning=2000))
    assert (call.tokens_in, call.tokens_out, call.tokens_reasoning) == (100, 2050, 2000)


@every_api
def test_a_reply_without_usage_is_estimated_from_its_length(model):
    reply = MockReply("word " * 600, usage=False)
    (first, second), _ = call_scripted_model(model, reply, reply, turns=2, price=PRICE)
    assert (first.usage_estimated, first.tokens_out) == (True, pytest.approx(1000, abs=5))
    assert second.tokens_in - first.tokens_in == pytest.approx(1000, abs=10)
    assert first.cost == pytest.approx(PRICE.compute_cost(first.tokens_in, first.tokens_out))


def test_only_the_missing_count_is_estimated():
    (call,), _ = call_scripted_model(
        LOCAL, build_chat_completion(MockReply("x" * 300)) | {"usage": {"prompt_tokens": 7}}
    )
    assert (call.tokens_in, call.tokens_out, call.usage_estimated) == (7, 100, True)


@every_api
def test_reported_usage_is_not_an_estimate(model):
    (call,), _ = call_scripted_model(model)
    assert (call.tokens_in, call.tokens_cached, call.tokens_out, call.usage_estimated) == (100, 60, 10, False)


def test_a_call_costs_the_sum_of_its_billed_attempts():
    (call,), _ = call_scripted_model(LOCAL, MockReply("I", finish_reason="error"), MockError(500), price=PRICE)
    assert (call.retries, call.tokens_in, call.tokens_out, call.cost) == (2, 200, 20, pytest.approx(0.0006))


@every_api
def test_a_request_that_times_out_costs_its_prompt(model):
    (call,), _ = call_scripted_model(model, MockReply(delay=5), call_seconds=0.3, price=PRICE)
    assert (call.failure, call.usage_estimated, call.tokens_out) == (FailureKind.LATE, True, 0)
    assert call.cost == pytest.approx(PRICE.compute_cost(call.tokens_in, 0))
    assert call.cost > 0


def test_a_password_in_the_url_does_not_hide_the_listed_price():
    assert find_price(Endpoint("openai", "gpt-4.1", "https://ada:secret@api.openai.com/v1")) == Price(input=2, output=8)


@pytest.mark.parametrize(("model", "finish_reason"), [(CLAUDE, "end_turn"), (GPT, "completed"), (LOCAL, "stop")])
def test_a_call_records_its_provenance(model, finish_reason):
    (call,), requests = call_scripted_model(model, MockError(500), MockReply("Hm.", model="snapshot-0613"))
    assert (call.response_model, call.finish_reason) == ("snapshot-0613", finish_reason)
    assert call.request_id == requests[1].request_id


@every_api
def test_a_rejected_request_records_its_id(model):
    (call,), (request,) = call_scripted_model(model, MockError(404))
    assert (call.request_id, call.response_model, call.cost) == (request.request_id, "", None)


def test_concurrent_calls_record_their_own_request_ids():
    calls = [ModelCall("", [ChatMessage("user", str(index))]) for index in range(8)]

    async def make_calls(endpoint):
        await asyncio.gather(*(retries.call_model(call, endpoint, PROMPT) for call in calls))
        await providers.close_connections()

    with MockProvider(lambda request: MockReply("Hm.", delay=0.08 - int(request.input_texts[0]) / 100)) as provider:
        asyncio.run(make_calls(Endpoint(*LOCAL, provider.url)))
    expected = {request.input_texts[0]: request.request_id for request in provider.recorded_requests}
    assert {call.sent[0].text: call.request_id for call in calls} == expected


def test_usage_counts_estimates_models_and_finish_reasons_with_calls_that_predate_them():
    calls, _ = call_scripted_model(
        LOCAL, MockReply("Hm.", model="a", usage=False), MockReply("Hm.", model="b", cut_off=True), turns=2
    )
    usage = Usage()
    usage.add_calls([*calls, msgspec.json.decode('{"system": "", "sent": [], "tokensIn": 5}', type=ModelCall)])
    assert (usage.calls, usage.estimated_calls) == (3, 1)
    assert (usage.response_models, usage.finish_reasons) == ({"a": 1, "b": 1}, {"stop": 1, "length": 1})
