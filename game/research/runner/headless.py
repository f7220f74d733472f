"""Synchronous episodes between bots and functions, which need no event loop."""

from collections.abc import Sequence
from typing import Any, cast

from game.common.structs import JsonStruct
from game.engines.core.contract import Bot, GameDefinition, SetupParams
from game.engines.core.match import Match
from game.engines.core.steppers import create_stepper
from game.research.runner.functions import add_episode_to_errors
from game.research.runner.observer import FunctionBot
from game.research.runner.players import Entrant

DEFAULT_PRESET = "standard"


def get_default_preset(game: GameDefinition) -> str:
    """Return the name of the preset to use when the caller specifies none."""
    return DEFAULT_PRESET if DEFAULT_PRESET in game.rules.presets else next(iter(game.rules.presets))


def play_headless_match[MatchT: Match](
    game: GameDefinition[Any, Any, MatchT], config: JsonStruct, players: Sequence[str | Entrant], seed: int
) -> MatchT:
    """Each player is a bot's name, or an entrant that is not a model."""
    stepper = create_stepper(game, game.rules.draw_setup(SetupParams(config, seed, len(players))))
    entrants = [Entrant(player) if isinstance(player, str) else player for player in players]
    with add_episode_to_errors(f"the game of seed {seed}"):
        stepper.play_to_end(
            [create_entrant_bot(entrant, game, stepper.match, seed, seat) for seat, entrant in enumerate(entrants)]
        )
    return cast(MatchT, stepper.match)


def create_entrant_bot(entrant: Entrant, game: GameDefinition, match: Match, seed: int, seat: int) -> Bot:
    if entrant.function:
        return FunctionBot(entrant.name, entrant.function, game, match, seat)
    return game.create_bot(entrant.name, seed, seat)
