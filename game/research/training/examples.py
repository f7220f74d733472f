"""A seat's calls as examples for fine-tuning, in the `messages` form of OpenAI's chat API."""

from collections.abc import Iterator, Sequence
from typing import Any

from game.common.structs import to_json
from game.engines.core.contract import GameDefinition, SelfPacedGame
from game.engines.core.prompt import ToolSpec
from game.research.llm.call import ChatMessage, ModelCall
from game.research.runner.playthrough import Trace

type TrainingExample = dict[str, Any]


def iter_examples(game: GameDefinition, trace: Trace, player: str) -> Iterator[TrainingExample]:
    """Yield an example for each of a player's turns or, in a game that is played through tools, each of its seats."""
    recording = game.records.read_replay(trace.replay)
    for seat, calls in enumerate(trace.calls):
        if recording.names[seat] != player:
            continue
        if not isinstance(game, SelfPacedGame):
            yield from _iter_turn_examples(calls)
        elif messages := _build_conversation(game, calls):
            prompt = game.players.build_prompt(
                game.replay_events(recording, lambda match: True).get_seat_view(seat), ""
            )
            yield _build_example(calls[0].system, messages) | {
                "tools": [_serialize_tool(tool) for tool in prompt.tools]
            }


def _iter_turn_examples(calls: Sequence[ModelCall]) -> Iterator[TrainingExample]:
    """Yield the legal replies to the game's own prompt. Skip second attempts, which follow an illegal reply."""
    for call in calls:
        if call.reply and not call.error and len(call.sent) == 1:
            yield _build_example(call.system, [*call.sent, call.reply])


def _build_conversation(game: SelfPacedGame, calls: Sequence[ModelCall]) -> list[ChatMessage]:
    """Return the messages up to the last legal reply, without the illegal ones."""
    messages: list[ChatMessage] = []
    end_index = 0
    for call in calls:
        if not call.reply:
            continue
        messages += call.sent
        if call.error and len(call.results) == 1:  # It had no effect, so the conversation is valid without it.
            continue
        move_count = sum(tool_call.name == game.narrator.move_tool.name for tool_call in call.reply.calls)
        # Not every tool call was executed.
        if call.error or move_count > 1 or len(call.results) != len(call.reply.calls):
            break
        messages.append(call.reply)
        end_index = len(messages) if call.results else end_index
        messages += call.results
    return messages[:end_index]


def _build_example(system: str, messages: Sequence[ChatMessage]) -> TrainingExample:
    return {"messages": [{"role": "system", "content": system}, *map(_serialize_message, messages)]}


def _serialize_message(message: ChatMessage) -> dict[str, Any]:
    serialized: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.call_id:
        serialized["tool_call_id"] = message.call_id
    if message.calls:
        serialized["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": to_json(call.arguments)}}
            for call in message.calls
        ]
    return serialized


def _serialize_tool(tool: ToolSpec) -> dict[str, Any]:
    properties = {name: {"type": "string", "description": description} for name, description in tool.parameters.items()}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": parameters},
    }
