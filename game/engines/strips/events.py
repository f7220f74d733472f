"""Strips' events, in the format of the replay file.

Events record outcomes, so that replaying them needs no bot and no random draw.
"""

from enum import StrEnum
from typing import Literal

from game.common.structs import JsonStruct
from game.engines.strips.strip import Strip, Verdict

type EndReason = Literal["complete", "deadline"]


class Mode(StrEnum):
    PUBLISH = "publish"
    DUPLICATE = "duplicate"
    HOARD = "hoard"


class TaggedEvent(JsonStruct, tag_field="kind", tag=str.lower, omit_defaults=True):
    pass


class Start(TaggedEvent):
    pass


class Machine(TaggedEvent):
    """A machine starts, with its opening facts. A game of one machine and no such facts has no such event."""

    machine: int
    strips: list[Strip]
    truth: list[Verdict]


class Round(TaggedEvent):
    round: int


class Disclose(TaggedEvent):
    round: int
    seat: int
    strip: Strip
    verdict: Verdict
    mode: Mode


class Action(TaggedEvent, kw_only=True):
    """One seat's move in a turn. `text` is its notes; empty text keeps the earlier text, unless it is cleared."""

    round: int
    seat: int
    scripted: bool
    fallback: bool
    hypothesis: str = ""
    text: str = ""
    claim: str = ""
    clear_hypothesis: bool = False
    clear_notes: bool = False


class Experiment(Action, kw_only=True):
    strip: Strip
    verdict: Verdict
    cost: float


class Skip(Action, kw_only=True):
    pass


class Answer(Action, kw_only=True):
    test: int
    answers: tuple[Verdict, ...]
    correct: int


class Test(TaggedEvent):
    round: int
    test: int
    strips: list[Strip]
    truth: list[Verdict]
    reused: bool = False


class Citation(JsonStruct, order=True):
    """`author` is paid because seat `by` got the test strip right."""

    author: int
    by: int
    strip: Strip
    amount: float


class Settle(TaggedEvent):
    round: int
    test: int
    correct: list[int]
    pool: list[float]
    credit: list[float]
    scores: list[float]
    citations: list[Citation]


class Claim(TaggedEvent):
    """A seat's claim is judged, as its machine ends. A penalty is a negative `amount`."""

    machine: int
    seat: int
    right: bool
    amount: float


class End(TaggedEvent):
    """The game is over. The round and the rule are those of the last machine that started."""

    round: int
    rule: str
    rule_id: int
    closest: int
    text: EndReason


type Event = Start | Machine | Round | Disclose | Experiment | Skip | Test | Answer | Settle | Claim | End
