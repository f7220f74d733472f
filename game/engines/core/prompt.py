"""A game's prompts and tools for a language model, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass

from game.common.structs import JsonStruct, to_json


class ToolSpec(JsonStruct):
    name: str
    description: str
    parameters: dict[str, str]
    """Each parameter's description, by name. All are required strings."""


class Prompt(JsonStruct):
    """`system` is constant for the whole game, so that a provider can cache it."""

    system: str
    user: str
    field: str = ""
    """For a JSON reply: the key that an object must have to count as a move."""
    tools: tuple[ToolSpec, ...] = ()


@dataclass(frozen=True)
class Narrator[SeatT]:
    """How a game played through tool calls reports events to a model after its first prompt."""

    move_tool: ToolSpec
    message_tool: ToolSpec | None
    describe_result: Callable[[SeatT], str]
    """Given the seat's view, describe its last play."""
    format_inbox: Callable[[SeatT, int], tuple[str, int]]
    """Given the seat's view and its count of read messages, return the unread messages and the new count."""


def quote_player_text(text: str) -> str:
    """Encode another seat's `text` as a one-line JSON string, so that it cannot close its own quotes."""
    return to_json(text).replace("\u2028", " ").replace("\u2029", " ")


def append_strategy(rules: str, strategy: str) -> str:
    return f"{rules}\n\nYour owner's advice on strategy:\n{strategy}" if strategy else rules
