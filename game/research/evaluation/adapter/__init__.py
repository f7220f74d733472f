"""The benchmark as a taskset for `verifiers`, which needs that extra.

The runner plays each episode just as it does for `eleusis eval`. Only the models' address differs: each seat calls
the endpoint that verifiers opens for it, and which records its trace.
"""

from game.common.extras import build_missing_extra_error

try:
    import verifiers  # noqa: F401
except ModuleNotFoundError as missing:
    raise build_missing_extra_error("verifiers", "verifiers") from missing

from game.research.evaluation.adapter.env import EleusisEnv
from game.research.evaluation.adapter.harness import EleusisHarness
from game.research.evaluation.adapter.taskset import EleusisTaskset

__all__ = ["EleusisEnv", "EleusisHarness", "EleusisTaskset"]
