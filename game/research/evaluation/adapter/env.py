"""An episode under verifiers, with a trace for each seat of a team."""

from contextlib import AsyncExitStack
from typing import override

import msgspec
import verifiers.v1 as vf
from verifiers.v1.envs.single_agent.env import SingleAgentEnvConfig

from game.common.structs import to_json
from game.research.evaluation.adapter.harness import play_task
from game.research.evaluation.adapter.taskset import DEFAULTS, EleusisTask, load_suite

TEAM_SETTINGS = {"num_agents", "max_calls_per_agent", "deadline_seconds", "max_concurrent_agents"}


class EleusisEnvConfig(SingleAgentEnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """The model in each seat."""
    num_agents: int = DEFAULTS.num_agents
    """Cards: seats in a team."""
    max_calls_per_agent: int = DEFAULTS.max_calls_per_agent
    """Cards: in a team, model calls for each seat."""
    deadline_seconds: float = DEFAULTS.deadline_seconds
    """Cards: in a team, the time for an episode."""
    max_concurrent_agents: int | None = DEFAULTS.max_concurrent_agents
    """Cards: seats of a team that act at once. Default: all."""


class EleusisEnv(vf.Env[EleusisEnvConfig]):
    def __init__(self, config: EleusisEnvConfig) -> None:
        if not isinstance(config.agent.runtime, vf.SubprocessConfig):
            raise SystemExit("Eleusis plays in this process, and needs no runtime. Leave out --env.agent.runtime.")
        if config.agent.harness and config.agent.harness.id != config.taskset.id:
            raise SystemExit("Only Eleusis's own harness can play its games. Leave out --env.agent.harness.")
        super().__init__(config)
        load_suite(
            self._merge_team_settings(self.taskset.settings)
        )  # Validates the settings before any model is called.

    @override
    async def run(self, task: EleusisTask, agents: vf.Agents) -> None:
        if self.config.num_agents == 1:
            await agents.agent.run(task)
            return
        task = task.with_data(settings=self._merge_team_settings(task.data.settings))
        async with AsyncExitStack() as rollouts:
            traces = []
            for _ in range(self.config.num_agents):
                interaction = await rollouts.enter_async_context(agents.agent.interaction(task))
                traces.append(interaction.trace)
            await play_task(task.data, traces)

    def _merge_team_settings(self, settings: str) -> str:
        return to_json(msgspec.json.decode(settings) | self.config.model_dump(include=TEAM_SETTINGS))
