"""Strips as a Gymnasium environment, with one learner among four bots."""

from collections.abc import Mapping, Sequence
from typing import Any, override

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from eleusis._playing import Player, build_config, create_entrant
from eleusis.rl.actions import ActionCodec
from eleusis.rl.episodes import SEED_UPPER_BOUND, LearnerEpisode, require_active_episode, require_finished_episode
from eleusis.rl.observations import Array, ObservationLayout
from game.engines.core.replies import quote_value
from game.engines.strips.config import SEAT_COUNT
from game.engines.strips.game import STRIPS
from game.research.runner.functions import add_episode_to_errors
from game.research.runner.players import Entrant
from game.research.runner.rotation import compute_seat_order

LEARNER = Entrant("learner")


class StripsEnv(gymnasium.Env[Array, ArrayLike]):
    def __init__(
        self,
        preset: str = "standard",
        constants: Mapping[str, object] | None = None,
        bots: Sequence[Player] | None = None,
        render_mode: None = None,
    ) -> None:
        """`bots` are the four opponents, by default those of a rated game. The seed determines the seating."""
        config = build_config(STRIPS, preset, constants)
        self._layout, self._actions = ObservationLayout(config), ActionCodec(config)
        opponents = STRIPS.players.get_lineup(config) if bots is None else bots
        if len(opponents) != SEAT_COUNT - 1:
            raise ValueError(f"bots must be a list of {SEAT_COUNT - 1} names or functions, not {quote_value(bots)}.")
        self._players = [LEARNER, *(create_entrant(STRIPS, opponent) for opponent in opponents)]
        self._episode: LearnerEpisode | None = None
        self._entrants_by_seat: list[Entrant] = []
        self._seat = 0
        self.render_mode = render_mode  # Nothing is rendered, but scripts pass this to every environment.
        self.slices = self._layout.slices
        self.observation_space = self._layout.build_space()
        self.action_space = self._actions.build_space()

    @override
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """Start the game for `seed`. It also seeds the generator that later calls without a seed use."""
        super().reset(seed=seed)
        if seed is None:
            seed = self.np_random.integers(SEED_UPPER_BOUND).item()
        self._entrants_by_seat = [self._players[index] for index in compute_seat_order(SEAT_COUNT, seed)]
        self._seat = self._entrants_by_seat.index(LEARNER)
        opponents = {seat: opponent for seat, opponent in enumerate(self._entrants_by_seat) if seat != self._seat}
        self._episode = LearnerEpisode(self._layout, self._actions, seed, opponents)
        return self._episode.observe(self._seat), self._build_info(self._episode)

    @override
    def step(self, action: ArrayLike) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        episode = require_active_episode(self._episode)
        with add_episode_to_errors(f"the game of seed {episode.match.setup.seed}"):
            score_changes = episode.step({self._seat: action})
        return (
            episode.observe(self._seat),
            score_changes[self._seat],
            episode.match.is_over,
            False,
            self._build_info(episode),
        )

    def action_masks(self) -> NDArray[np.bool]:
        """Return the current turn's action mask as one flat array, as sb3-contrib requires."""
        view = require_active_episode(self._episode).views[self._seat]
        return np.concatenate(self._actions.get_mask(view)).astype(np.bool)

    def replay(self) -> dict[str, Any]:
        """Return the replay file of the game that has just ended, ready for `json.dump`."""
        return require_finished_episode(self._episode).build_replay([player.name for player in self._entrants_by_seat])

    def _build_info(self, episode: LearnerEpisode) -> dict[str, Any]:
        """Gymnasium requires that no two steps share an array."""
        mask = self._actions.get_mask(episode.views[self._seat])
        return {"action_mask": tuple(part.copy() for part in mask)}
