"""The API's response structs. The OpenAPI schema is generated from these and from each game's structs."""

from typing import Any, Literal

from msgspec import UNSET, UnsetType

from game.common.structs import JsonStruct
from game.engines.observation import TableState


class Problem(JsonStruct):
    """A refusal. `detail` says what to send instead."""

    code: str
    detail: str


class Episode(TableState):
    """`sight` names the view that the caller may have.

    `view` is null until the table starts, and for a stranger while `sealed` is true.
    """

    sight: Literal["public", "seat", "gallery"]
    view: Any


class Opened(JsonStruct):
    id: str
    url: str
    host_token: str
    gallery_url: str | UnsetType = UNSET


class Seated(JsonStruct):
    id: str
    url: str
    seat: int
    token: str


class Accepted(JsonStruct):
    """`result` is the play's outcome in Cards, and null in Strips.

    It is also null if the play has not been judged in 25 seconds. Send the same move again to go on waiting.
    """

    turn: int
    result: Any


class Done(JsonStruct):
    status: Literal["lobby", "live", "done"]


class Preset(JsonStruct):
    game: str
    name: str
    summary: str
    revision: int
    play_now: bool
    config: dict[str, Any]


class Rule(JsonStruct):
    """`verdicts` has a 1 or a 0 for each strip, from RRRR to YYYY in the order R, B, G, Y."""

    rule_id: int
    name: str
    meaning: str
    verdicts: str


class Score(JsonStruct):
    """`kind` is person, agent, model (a policy) or bot."""

    name: str
    kind: str
    games: int
    score: float
    score_error: float | None
    provisional: bool


class Leaderboard(JsonStruct):
    """`marks` are the bots' scores in a rated seat. They fill in over the first minutes of a revision's board."""

    preset: str
    revision: int
    page: int
    pages: int
    entries: list[Score]
    marks: list[Score]
