"""One step of a model in a tool-calling game. The site and the benchmark use the same three functions.

The conversation is rebuilt from the seat's calls each time, so no state is held in memory between steps.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from game.common.structs import JsonStruct
from game.engines.core.contract import SelfPacedGame
from game.engines.core.match import SelfPacedMatch
from game.engines.core.replies import IllegalMoveError, quote_value
from game.research.llm import retries
from game.research.llm.call import ChatMessage, Endpoint, ModelCall, ToolCall
from game.research.llm.failures import InvalidCause, ReplyParseError, get_invalid_cause

DEFAULT_TEAM_MAX_CALLS = 160
TOOL_CALL_MARKUP = re.compile(
    r"""<\W?tool.?call|<function|<invoke|\[TOOL_CALLS]|<\|python_tag|"(arguments|parameters)"\s*:""", re.IGNORECASE
)
"""Tool-call markup that the model's server should have parsed out of the text."""


async def request_reply(
    game: SelfPacedGame,
    view: JsonStruct,
    endpoint: Endpoint,
    calls: Sequence[ModelCall],
    strategy: str = "",
    make_call: retries.MakeCall = retries.call_model,
) -> ModelCall:
    """Call the model, including the team messages that have not yet been delivered to it."""
    prompt = game.players.build_prompt(view, strategy)
    successful_calls = [call for call in calls if call.reply]
    history = [message for call in successful_calls for message in (*call.sent, call.reply, *call.results) if message]
    inbox_text, delivered_count = game.narrator.format_inbox(
        view, successful_calls[-1].heard if successful_calls else 0
    )
    messages = [ChatMessage("user", text) for text in ("" if successful_calls else prompt.user, inbox_text) if text]
    call = ModelCall("" if successful_calls else prompt.system, messages, heard=delivered_count)
    return await make_call(call, endpoint, prompt, history)


def assess_play(game: SelfPacedGame, match: SelfPacedMatch, seat: int, call: ModelCall) -> JsonStruct | None:
    """Assess the first play in `call.reply`, or return None if it is missing or illegal. Blocks; mutates nothing."""
    if play_calls := _list_play_calls(game, call):
        with suppress(IllegalMoveError):
            return match.assess(seat, match.parse_reply(seat, _get_arguments(play_calls[0])))
    return None


def execute_tool_calls(
    game: SelfPacedGame,
    match: SelfPacedMatch,
    seat: int,
    call: ModelCall,
    assessment: JsonStruct | None,
    elapsed_seconds: float,
) -> None:
    """Execute the tool calls in `call.reply`, and store their results in `call.results`."""
    assert call.reply is not None
    play_calls = _list_play_calls(game, call)
    call.results, call.invalid = [], []
    tool_calls: Sequence[ToolCall | None] = _get_tool_calls(call) or [None]
    for tool_call in tool_calls:
        if not match.is_playing(seat):
            return
        try:
            if tool_call is None:
                raise _build_missing_tool_call_error(game, call.reply)
            if game.narrator.message_tool and tool_call.name == game.narrator.message_tool.name:
                match.send_message(seat, _get_arguments(tool_call).get("message"), elapsed_seconds)
                result_text = "Sent."
            elif tool_call.name != game.narrator.move_tool.name:
                raise ReplyParseError(InvalidCause.UNKNOWN_TOOL, f"There is no tool {quote_value(tool_call.name)}.")
            elif tool_call is not play_calls[0]:
                result_text = "Not played: make one play at a time."
            else:
                match.parse_reply(seat, _get_arguments(tool_call))
                match.commit(assessment, elapsed_seconds)
                result_text = game.narrator.describe_result(match.get_seat_view(seat))
        except IllegalMoveError as error:
            match.record_invalid_action(seat, str(error), elapsed_seconds)
            call.invalid.append(get_invalid_cause(error))
            result_text = call.error = f"Invalid action: {error}"
        call.results.append(
            ChatMessage("tool", result_text, call_id=tool_call.id) if tool_call else ChatMessage("user", result_text)
        )


def _build_missing_tool_call_error(game: SelfPacedGame, reply: ChatMessage) -> ReplyParseError:
    if reply.cut_off:
        return ReplyParseError(InvalidCause.CUT_OFF, "Your reply was cut off.")
    cause = InvalidCause.TOOL_CALL_IN_TEXT if TOOL_CALL_MARKUP.search(reply.text) else InvalidCause.NO_TOOL_CALL
    return ReplyParseError(cause, f"Call {game.narrator.move_tool.name}({', '.join(game.players.reply_fields)}).")


def _get_tool_calls(call: ModelCall) -> Sequence[ToolCall]:
    return call.reply.calls if call.reply else ()


def _list_play_calls(game: SelfPacedGame, call: ModelCall) -> list[ToolCall]:
    return [tool_call for tool_call in _get_tool_calls(call) if tool_call.name == game.narrator.move_tool.name]


def _get_arguments(tool_call: ToolCall) -> dict[str, object]:
    if isinstance(tool_call.arguments, str):
        raise ReplyParseError(InvalidCause.BAD_JSON, f"The arguments of {tool_call.name} must be one JSON object.")
    return tool_call.arguments
