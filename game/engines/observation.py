"""The observation that a program receives for its seat, shared by the API and the commands that run bots."""

from typing import Any, Literal

from msgspec.structs import astuple

from game.common.structs import JsonStruct
from game.engines.core.outcomes import SeatOutcome


class SeatStatus(JsonStruct):
    """`player` is null until the game ends, unless the caller has the gallery view.

    `interruption` comes with it, and says why a model could not be called, if that was not the model's fault.
    """

    moved: bool
    away: bool
    player: str | None
    interruption: str


class Terms(JsonStruct):
    """What a table is, and how far it has got.

    `sealed` says that another table is still playing its rule, so that the rule stays hidden even when this game ends.
    """

    id: str
    url: str
    game: str
    kind: Literal["practice", "rated", "custom", "house", "class"]
    preset: str
    status: Literal["lobby", "live", "done"]
    turn: int
    gallery: Literal["open", "link", "sealed"]
    sealed: bool
    seed_typed: bool
    turn_seconds: int | None
    play_seconds: int
    open_seats: int


class TableState(Terms):
    """`secondsLeft` is the turn clock's, and null if there is none. `results` and `placings` are null until the end."""

    seconds_left: float | None
    play_seconds_left: float | None
    last_call: bool
    clock_renewed: bool
    seats: list[SeatStatus]
    results: Any
    placings: list[SeatOutcome] | None


class Observation(TableState):
    """Send a move when `canMove` is true. Once the table starts, this also has every field of its game's seat view."""

    seat: int
    phase: str
    moved: bool
    can_move: bool
    away: bool


def build_observation(view: JsonStruct | None, **state: Any) -> dict[str, Any]:
    """Merge `view` with the fields of `Observation`. `phase` comes from `view`, which is None in a lobby."""
    view_fields = _to_field_dict(view) if view else {}
    return view_fields | _to_field_dict(Observation(phase=view_fields.get("phase", "lobby"), **state))


def _to_field_dict(struct: JsonStruct) -> dict[str, Any]:
    return dict(zip(struct.__struct_encode_fields__, astuple(struct), strict=True))
