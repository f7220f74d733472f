"""The six levels, each a `race` with its own catalogue and rivals."""

from game.engines.core.contract import PracticeLevel
from game.engines.strips.config import SEAT_COUNT

RIVAL_COUNT = SEAT_COUNT - 1

LEVELS = [
    PracticeLevel(
        title="First steps",
        summary="Learn as you play: 16 simple rules, against students.",
        # With only 16 rules, even students find the rule quickly. More opening facts favour a player who reasons.
        constants={"catalogue": "starter", "openingFacts": 3},
        bots=["student"] * RIVAL_COUNT,
        coached=True,
    ),
    PracticeLevel(
        title="All 68 rules",
        summary="Rules may now count, compare, or look at neighbours.",
        constants={"catalogue": "classic"},
        bots=["student"] * RIVAL_COUNT,
    ),
    PracticeLevel(
        title="Postdocs",
        summary="Your rivals forget nothing, and hide their failures.",
        constants={"catalogue": "classic"},
        bots=["postdoc"] * RIVAL_COUNT,
    ),
    PracticeLevel(
        title="Professors",
        summary="Your rivals pick the most telling experiments.",
        constants={"catalogue": "classic"},
        bots=["professor"] * RIVAL_COUNT,
    ),
    PracticeLevel(
        title="Strategists",
        summary="Your rivals work out what each choice is worth.",
        constants={"catalogue": "classic"},
        bots=["strategist"] * RIVAL_COUNT,
    ),
    PracticeLevel(
        title="AND and OR",
        summary="The machine may join two rules, and you have six rounds on each.",
        # In three rounds, not even a professor sees enough to name one of so many rules.
        constants={"catalogue": "frontier", "rounds": 6},
        bots=["strategist"] * RIVAL_COUNT,
    ),
]
