"""The events of an episode, as `eleusis.cards.replay.v1` serializes them.

Events record outcomes, so replaying them needs no sandbox and no random draw.
"""

from typing import Literal

from game.common.structs import JsonStruct
from game.engines.cards.deck import Card
from game.engines.cards.judge.equivalence import FIRST_JUDGE_VERSION
from game.engines.core.stop_reason import RETIREMENTS, StopReason

type EndReason = Literal["solved", "exhausted", "deadline"]


class Counterexample(JsonStruct):
    """A play on which a seat's hypothesis fails. `accepted` is the secret's verdict."""

    mainline: tuple[Card, ...]
    card: Card
    accepted: bool


class TaggedEvent(JsonStruct, tag_field="kind", tag=str.lower, omit_defaults=True, kw_only=True):
    at: float = 0.0
    """Seconds since the start, by the driver's clock."""


class Start(TaggedEvent):
    pass


class Play(TaggedEvent):
    """`turn` is the seat's own, from 1. `drawn` is null once the pile is empty."""

    seat: int
    turn: int
    card: Card
    rule: str
    accepted: bool
    correct: bool
    drawn: Card | None
    error: str = ""
    unrunnable: bool = False
    counterexample: Counterexample | None = None
    judge_version: int = FIRST_JUDGE_VERSION


class Invalid(TaggedEvent):
    seat: int
    hint: str


class Message(TaggedEvent):
    seat: int
    text: str


class Retire(TaggedEvent):
    seat: int
    reason: StopReason

    def __post_init__(self) -> None:
        if self.reason not in RETIREMENTS:
            raise ValueError(f"a seat cannot be retired as {self.reason}")


class End(TaggedEvent):
    reason: EndReason


type Event = Start | Play | Invalid | Message | Retire | End
