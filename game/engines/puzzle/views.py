"""The three views of a puzzle. Each extends a smaller one; none is built by removing fields from a larger one."""

from typing import Literal

from game.common.structs import JsonStruct
from game.engines.core.stop_reason import StopReason
from game.engines.puzzle.config import Config
from game.engines.puzzle.events import Play
from game.engines.puzzle.facts import Fact, list_consistent_rules
from game.engines.strips.catalogue import Rule, get_catalogue


class PublicView(JsonStruct, kw_only=True):
    """What anyone may know: the opening, and how far the player has got. `stop` says why the puzzle ended."""

    config: Config
    phase: Literal["play", "done"]
    par: int
    examples: tuple[Fact, ...]
    moves_used: int
    moves_left: int
    stop: StopReason | None


class PlayerView(PublicView, kw_only=True):
    """`facts` lists every strip and verdict seen, once each. `rulesLeft` counts the catalogue's rules that fit them."""

    plays: tuple[Play, ...]
    facts: tuple[Fact, ...]
    rules_left: int

    def list_consistent_rules(self) -> list[Rule]:
        return list_consistent_rules(get_catalogue(self.config.catalogue), self.facts)


class SeatView(PlayerView, kw_only=True):
    """What the player knows. `facts` lists every strip and verdict seen, and `rule` is empty until the end."""

    seat: int
    turn: int
    rule: str


class GalleryView(PlayerView, kw_only=True):
    """Everything."""

    seed: str
    rule: str
