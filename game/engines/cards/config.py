"""The constants of a game."""

from typing import Annotated

from msgspec import Meta

from game.common.structs import JsonStruct

MAX_INVALID_ACTIONS = 15
"""A seat's game ends when its count of invalid actions reaches this."""
BENCHMARK_SEED = 20260812


class Config(JsonStruct, forbid_unknown_fields=True):
    """A table's constants. Forms and the API take their ranges and help from these annotations."""

    max_turns: Annotated[int, Meta(ge=1, le=500, description="Valid plays that each seat may make.")] = 100
    hand_size: Annotated[
        int, Meta(ge=1, le=52, description="Cards in a hand. More gives a wider choice of experiments.")
    ] = 12


class Coaching(JsonStruct):
    """The help that a table gives its players. The benchmark gives none."""

    difficulty: str = "any"
    """Which of the built-in bank's rules the secret was drawn from."""
    counterexample_after: int = 0
    """How many consecutive plays of a wrong but consistent hypothesis earn a counterexample. 0 disables them."""
