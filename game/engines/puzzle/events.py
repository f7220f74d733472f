"""The puzzle's events. They record outcomes, so that replaying them needs no random draw."""

from collections.abc import Sequence

import msgspec

from game.common.structs import JsonStruct
from game.engines.core.stop_reason import StopReason
from game.engines.puzzle.facts import Fact
from game.engines.strips.strip import Strip


class TaggedEvent(JsonStruct, tag_field="kind", tag=str.lower, kw_only=True):
    at: float = 0.0
    """Seconds since the start."""


class Start(TaggedEvent):
    pass


class Play(TaggedEvent, kw_only=True):
    """A move and its answer. `fact` is the experiment's result, or a strip that refutes the guess.

    A correct guess has no fact.
    """

    turn: int
    experiment: Strip
    guess: str
    correct: bool
    fact: Fact | None


class Invalid(TaggedEvent):
    hint: str


class End(TaggedEvent):
    stop: StopReason


type Event = Start | Play | Invalid | End


def parse_events(text: str) -> Sequence[Event]:
    return msgspec.json.decode(text, type=list[Event])
