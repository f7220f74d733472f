"""An episode in which learners control some or all of the seats."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike

from eleusis.rl.actions import ActionCodec
from eleusis.rl.observations import Array, ObservationEncoder, ObservationLayout
from game.common.structs import to_json
from game.engines.core.contract import SetupParams
from game.engines.core.steppers import SimultaneousStepper
from game.engines.strips.config import SEAT_COUNT
from game.engines.strips.engine import Engine
from game.engines.strips.game import STRIPS
from game.research.runner.headless import create_entrant_bot
from game.research.runner.players import Entrant

SEED_UPPER_BOUND = 2**63
"""The exclusive upper bound of the seed that is sampled when `reset` is given none."""


class LearnerEpisode:
    """`opponents` maps seats to entrants. A learner controls every other seat."""

    def __init__(
        self, layout: ObservationLayout, actions: ActionCodec, seed: int, opponents: Mapping[int, Entrant]
    ) -> None:
        self.actions = actions
        self.match = Engine(STRIPS.rules.draw_setup(SetupParams(layout.config, seed, SEAT_COUNT)))
        self.stepper = SimultaneousStepper(self.match)
        self.bots = {
            seat: create_entrant_bot(opponent, STRIPS, self.match, seed, seat) for seat, opponent in opponents.items()
        }
        self.observers = {seat: ObservationEncoder(layout) for seat in range(SEAT_COUNT) if seat not in opponents}
        self.views = [self.match.get_seat_view(seat) for seat in range(SEAT_COUNT)]

    def observe(self, seat: int) -> Array:
        return self.observers[seat].observe(self.views[seat])

    def step(self, learner_actions: Mapping[int, ArrayLike]) -> list[float]:
        """Play one turn and return each seat's score change. An invalid action leaves the match unchanged."""
        moves = [
            self.actions.decode_action(learner_actions[seat], view)
            if seat in self.observers
            else self.bots[seat].choose_move(view)
            for seat, view in enumerate(self.views)
        ]
        previous_scoreboard = self.views[0].scoreboard
        self.stepper.step(moves)
        self.views = [self.match.get_seat_view(seat) for seat in range(SEAT_COUNT)]
        return [
            current.score - previous.score
            for current, previous in zip(self.match.scoreboard, previous_scoreboard, strict=True)
        ]

    def build_replay(self, names: Sequence[str]) -> dict[str, Any]:
        replay: dict[str, Any] = msgspec.json.decode(to_json(STRIPS.records.build_replay(self.match, names)))
        return replay


def require_active_episode(episode: LearnerEpisode | None) -> LearnerEpisode:
    if episode is None or episode.match.is_over:
        raise ResetNeeded("No game is being played. Call reset() first.")
    return episode


def require_finished_episode(episode: LearnerEpisode | None) -> LearnerEpisode:
    if episode is None or not episode.match.is_over:
        raise RuntimeError("Only a game that has ended has a replay.")
    return episode
