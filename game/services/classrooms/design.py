"""The experimental design that a teacher chooses for a class."""

from typing import Any

import msgspec

from game.common.structs import JsonStruct
from game.engines.core.contract import GameDefinition
from game.engines.registry import GAMES

MAX_TREATMENTS = 4
MAX_GAMES = 10
MAX_STUDENTS = 400


class Treatment(JsonStruct, kw_only=True):
    name: str
    constants: dict[str, Any]
    preset: str = ""
    revision: int | None = None
    """The revision of `preset` that has these constants. It is None if any of them was changed."""


class ClassroomDesign(JsonStruct, kw_only=True):
    game_key: str
    treatments: list[Treatment]
    games: int
    table_size: int
    rotate: bool = False
    """Each student moves on to the next treatment with each game."""
    regroup: bool = True
    share_rules: bool = False
    bot: str = ""
    """The bot that fills a table's empty seats. If this is empty, the table is smaller."""
    late_seats: bool = True
    """A latecomer may take a bot's seat."""
    hints: bool = False
    turn_seconds: int | None = None
    play_seconds: int | None = None

    @property
    def game(self) -> GameDefinition:
        return GAMES[self.game_key]

    def get_config(self, treatment: int) -> JsonStruct:
        config: JsonStruct = msgspec.convert(self.treatments[treatment].constants, self.game.rules.config_type)
        return config

    def get_treatment_index(self, arm: int, game: int) -> int:
        """Return the treatment index of `arm` in `game`. An arm's index is that of its treatment in game 1."""
        return (arm + game - 1) % len(self.treatments) if self.rotate else arm

    def get_arm_index(self, treatment: int, game: int) -> int:
        return (treatment - game + 1) % len(self.treatments) if self.rotate else treatment
