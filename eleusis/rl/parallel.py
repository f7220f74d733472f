"""Strips as a PettingZoo environment, in which a learner controls every seat."""

from collections.abc import Mapping
from typing import Any, override

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from eleusis._playing import build_config
from eleusis.rl.actions import ActionCodec
from eleusis.rl.episodes import SEED_UPPER_BOUND, LearnerEpisode, require_active_episode, require_finished_episode
from eleusis.rl.observations import Array, ObservationLayout
from game.engines.core.replies import IllegalMoveError
from game.engines.strips.config import SEAT_COUNT
from game.engines.strips.game import STRIPS

SEAT_BY_AGENT = {f"seat_{seat}": seat for seat in range(SEAT_COUNT)}
Infos = dict[str, dict[str, Any]]


class StripsParallelEnv(ParallelEnv):
    metadata = {"name": "eleusis_strips_v0", "render_modes": [], "is_parallelizable": True}

    def __init__(
        self, preset: str = "standard", constants: Mapping[str, object] | None = None, render_mode: None = None
    ) -> None:
        """`constants` overrides the preset's constants by their documented names, as in `{"citePot": 1.5}`."""
        config = build_config(STRIPS, preset, constants)
        self._layout, self._actions = ObservationLayout(config), ActionCodec(config)
        self._seed_rng = np.random.default_rng()
        self._episode: LearnerEpisode | None = None
        self.render_mode = render_mode
        self.slices = self._layout.slices
        self.possible_agents = list(SEAT_BY_AGENT)
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._layout.build_space() for agent in SEAT_BY_AGENT}
        self.action_spaces = {agent: self._actions.build_space() for agent in SEAT_BY_AGENT}

    @override
    def observation_space(self, agent: str) -> Box[np.float32]:
        return self.observation_spaces[agent]

    @override
    def action_space(self, agent: str) -> MultiDiscrete[np.int64]:
        return self.action_spaces[agent]

    @override
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict[str, Array], Infos]:
        """Start the game for `seed`. It also seeds the generator that later calls without a seed use."""
        if seed is None:
            seed = self._seed_rng.integers(SEED_UPPER_BOUND).item()
        else:
            self._seed_rng = np.random.default_rng(seed)
        self._episode = LearnerEpisode(self._layout, self._actions, int(seed), opponents={})
        self.agents = list(SEAT_BY_AGENT)
        return self._observe_agents(self._episode)

    @override
    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        episode = require_active_episode(self._episode)
        if actions.keys() != SEAT_BY_AGENT.keys():
            raise IllegalMoveError(f"Give an action for each of {list(SEAT_BY_AGENT)}, not for {list(actions)}.")
        score_changes = episode.step({seat: actions[agent] for agent, seat in SEAT_BY_AGENT.items()})
        if episode.match.is_over:
            self.agents = []
        observations, infos = self._observe_agents(episode)
        rewards = dict(zip(SEAT_BY_AGENT, score_changes, strict=True))
        return (
            observations,
            rewards,
            dict.fromkeys(SEAT_BY_AGENT, episode.match.is_over),
            dict.fromkeys(SEAT_BY_AGENT, False),
            infos,
        )

    def replay(self) -> dict[str, Any]:
        """Return the replay file of the game that has just ended, ready for `json.dump`."""
        return require_finished_episode(self._episode).build_replay(list(SEAT_BY_AGENT))

    def _observe_agents(self, episode: LearnerEpisode) -> tuple[dict[str, Array], Infos]:
        observations = {agent: episode.observe(seat) for agent, seat in SEAT_BY_AGENT.items()}
        infos = {
            agent: {"action_mask": self._actions.get_mask(episode.views[seat])} for agent, seat in SEAT_BY_AGENT.items()
        }
        return observations, infos
