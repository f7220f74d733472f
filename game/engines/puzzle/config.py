"""The puzzle's configuration and built-in presets."""

from typing import Annotated, Literal

from msgspec import Meta

from game.common.structs import JsonStruct
from game.engines.core.contract import ShippedPreset

MAX_PAR = 5
INVALID_LIMIT = 10
"""The number of illegal replies that ends a program's puzzle."""


class Config(JsonStruct, forbid_unknown_fields=True):
    """Forms and the API take their ranges and help from these annotations."""

    catalogue: Annotated[
        Literal["classic", "frontier"],
        Meta(description="The rule is one of classic's 68, or one of frontier's pairs joined by AND or OR."),
    ] = "classic"
    max_moves: Annotated[int, Meta(ge=MAX_PAR, le=12, description="Experiments and guesses, together.")] = 8
    to_beat: Annotated[
        int, Meta(ge=0, le=12, description="Moves that a friend took, shown as a challenge. 0 shows none.")
    ] = 0


WEEKDAY = Config()
WEEKEND = Config(catalogue="frontier")
PRESETS = {
    "weekday": ShippedPreset("One simple rule, as from Monday to Friday.", WEEKDAY),
    "weekend": ShippedPreset("Two conditions joined by AND or OR.", WEEKEND),
}
