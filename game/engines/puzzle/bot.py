"""A bot that never takes more moves than par."""

import random

from game.engines.puzzle.moves import Move
from game.engines.puzzle.solver import Solver
from game.engines.puzzle.views import SeatView
from game.engines.strips.catalogue import get_catalogue


class ParBot:
    def __init__(self, rng: random.Random) -> None:
        """`rng` is unused: the bot is deterministic, so the same puzzle always gets the same moves."""

    def choose_move(self, view: SeatView) -> Move:
        return Solver(get_catalogue(view.config.catalogue), view.list_consistent_rules()).choose_best_move()
