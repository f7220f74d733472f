import pytest

from game.engines.cards.game import CARDS
from game.engines.core.contract import SetupParams
from game.engines.core.stop_reason import StopReason
from game.research.llm import tool_seat
from game.research.llm.call import ChatMessage, ModelCall, ToolCall
from game.research.llm.failures import FailureKind, InvalidCause
from game.research.llm.stop_conditions import StopConditions


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"text": "I would play a heart."}, InvalidCause.NO_TOOL_CALL),
        ({"text": '<tool_call>{"name": "play"}</tool_call>'}, InvalidCause.TOOL_CALL_IN_TEXT),
        ({"cut_off": True}, InvalidCause.CUT_OFF),
        ({"calls": (ToolCall("c", "fold", {}),)}, InvalidCause.UNKNOWN_TOOL),
        ({"calls": (ToolCall("c", "play", "{"),)}, InvalidCause.BAD_JSON),
        ({"calls": (ToolCall("c", "play", {"card": "zz", "rule": "True"}),)}, InvalidCause.ILLEGAL_MOVE),
    ],
)
def test_an_invalid_action_has_its_cause(reply, cause):
    match = CARDS.rules.match(CARDS.rules.draw_setup(SetupParams(CARDS.rules.config_type(), seed=1, seat_count=1)))
    match.begin()
    call = ModelCall("", [], ChatMessage("assistant", **reply))
    tool_seat.execute_tool_calls(CARDS, match, 0, call, None, 0.0)
    assert call.invalid == [cause]


@pytest.mark.parametrize(
    ("failures", "stop"),
    [
        ([FailureKind.OUTAGE, None, FailureKind.OUTAGE], None),
        ([FailureKind.LATE, FailureKind.OUTAGE], StopReason.PROVIDER_ERROR),
        ([FailureKind.SPEND_LIMIT], StopReason.PROVIDER_ERROR),
        ([FailureKind.REFUSAL] * 2, StopReason.CONTENT_FILTER),
        ([FailureKind.CONTEXT_OVERFLOW], StopReason.CONTEXT_OVERFLOW),
        ([None] * 4, StopReason.MAX_CALLS),
    ],
)
def test_stop_rules(failures, stop):
    calls = [ModelCall("", [], failure=failure) for failure in failures]
    assert StopConditions(max_calls=4, max_consecutive_failures=2).get_stop_reason(calls) == stop
