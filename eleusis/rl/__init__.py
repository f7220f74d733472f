"""Strips for reinforcement learning. It needs the `rl` extra, and the manual's page on training describes it."""

from game.common.extras import build_missing_extra_error

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as missing:
    raise build_missing_extra_error("rl", "pettingzoo") from missing

from eleusis.rl.parallel import StripsParallelEnv
from eleusis.rl.single import StripsEnv

__all__ = ["StripsEnv", "StripsParallelEnv", "parallel_env"]

parallel_env = StripsParallelEnv
"""PettingZoo's conventional name for an environment's constructor."""

gymnasium.register("eleusis/Strips-v0", entry_point="eleusis.rl:StripsEnv")
