"""Each seat's outcome, which every ranking, end card, profile and export reads."""

from enum import StrEnum

from game.common.structs import JsonStruct


class Outcome(StrEnum):
    WON = "won"
    TIED = "tied"
    """It shared first place."""
    LOST = "lost"
    FORFEIT = "forfeit"
    """Its player left permanently, or a bot played too much of its game."""
    CUT_SHORT = "cut-short"
    """The game was stopped before anyone could win."""


class SeatOutcome(JsonStruct, kw_only=True):
    finish: Outcome
    place: int | None
    """The 1-based rank among the seats that did not forfeit. None for a seat that did."""
    score: float
    counted: float
    """The score that a leaderboard counts: `score`, or for a forfeit only what the seat spent."""
    turns: int
    bot_turns: int = 0
    """How many of `turns` a stand-in played."""
    forfeit: str = ""
    """The reason for a forfeit, as a phrase that follows the seat's name, such as "left the game"."""
