"""Eleusis, for bot authors. The manual's page on bots describes the names in `__all__`, and the rest is private."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

__all__ = ["STRIPS", "BadReplay", "BotError", "Replay", "Rule", "catalogue", "play", "read_replay", "simulate"]

_MODULE_BY_NAME = {
    "STRIPS": "game.engines.strips.strip",
    "BadReplay": "game.engines.core.contract",
    "BotError": "game.research.runner.functions",
    "Replay": "game.research.replays",
    "Rule": "eleusis._catalogues",
    "catalogue": "eleusis._catalogues",
    "play": "eleusis._playing",
    "read_replay": "game.research.replays",
    "simulate": "eleusis._playing",
}
_VERIFIERS_MODULE_BY_NAME = {
    "EleusisEnv": "game.research.evaluation.adapter",
    "EleusisTaskset": "game.research.evaluation.adapter",
    "EleusisHarness": "game.research.evaluation.adapter",
}
"""`vf-run eleusis` looks for these classes in this module's `__all__`. They need the `verifiers` extra."""

if TYPE_CHECKING:
    from eleusis._catalogues import Rule, catalogue
    from eleusis._playing import play, simulate
    from game.engines.core.contract import BadReplay
    from game.engines.strips.strip import STRIPS
    from game.research.replays import Replay, read_replay
    from game.research.runner.functions import BotError
else:
    _MODULE_BY_NAME |= _VERIFIERS_MODULE_BY_NAME
    if find_spec("verifiers"):
        __all__ += list(_VERIFIERS_MODULE_BY_NAME)

    def __getattr__(name: str) -> object:
        """Import a name when it is first used, so that a program loads only what it needs."""
        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module 'eleusis' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_MODULE_BY_NAME[name]), name)
        return value

    def __dir__() -> list[str]:
        return __all__
