"""Stepping a local match. There is one stepper for each turn structure, and none has a clock."""

from collections.abc import Sequence

from game.common.structs import JsonStruct
from game.engines.core.contract import Bot, GameDefinition, SimultaneousGame
from game.engines.core.match import SelfPacedMatch, SimultaneousMatch


class SimultaneousStepper:
    """Steps a game in which all seats move simultaneously."""

    def __init__(self, match: SimultaneousMatch) -> None:
        self.match = match
        match.begin()

    def step(self, moves: Sequence[JsonStruct]) -> None:
        self.match.resolve(moves)

    def play_to_end(self, bots: Sequence[Bot]) -> None:
        match = self.match
        while not match.is_over:
            self.step([bot.choose_move(match.get_seat_view(seat)) for seat, bot in enumerate(bots)])


class SelfPacedStepper:
    """Steps a game in which each seat moves at its own pace."""

    def __init__(self, match: SelfPacedMatch) -> None:
        self.match = match
        match.begin()

    def step(self, seat: int, move: JsonStruct, at: float = 0.0) -> None:
        """Assess and commit `move` for `seat`. This blocks."""
        self.match.commit(self.match.assess(seat, move), at)

    def play_to_end(self, bots: Sequence[Bot]) -> None:
        """Play `bots` round-robin until the match is over."""
        match = self.match
        while not match.is_over:
            for seat, bot in enumerate(bots):
                if match.is_playing(seat):
                    self.step(seat, bot.choose_move(match.get_seat_view(seat)))


def create_stepper(game: GameDefinition, setup: JsonStruct) -> SimultaneousStepper | SelfPacedStepper:
    match = game.rules.match(setup)
    return SimultaneousStepper(match) if isinstance(game, SimultaneousGame) else SelfPacedStepper(match)
