"""`play` and `simulate` for Python callers. They use the same runner as the commands."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from game.common.structs import to_json
from game.engines.core.constants import apply_config_changes
from game.engines.core.contract import GameDefinition
from game.engines.registry import GAMES, MAIN_GAME
from game.engines.strips.game import STRIPS
from game.research.replays import Replay
from game.research.runner.functions import BotFile, Decide
from game.research.runner.headless import get_default_preset, play_headless_match
from game.research.runner.players import Entrant
from game.research.simulation.batches import SimulationBatch, play_in_parallel
from game.research.simulation.totals import PlayerSummary, sum_totals

type Player = str | Decide
"""A function, a bot's name, or a function in a file as `FILE.py:NAME`."""


def play(
    *players: Player,
    game: str = MAIN_GAME.key,
    preset: str | None = None,
    constants: Mapping[str, object] | None = None,
    seed: int = 0,
) -> Replay:
    """Play one episode, with the players seated in order. House bots join a lone player, or functions."""
    if game not in GAMES:
        raise ValueError(f"There is no game {game!r}. Choose from: {', '.join(GAMES)}.")
    selected_game = GAMES[game]
    config = build_config(selected_game, preset, constants)
    entrants = _create_entrants(selected_game, config, players)
    match = play_headless_match(selected_game, config, entrants, seed)
    replay = selected_game.records.build_replay(match, [entrant.name for entrant in entrants])
    return Replay(msgspec.json.decode(to_json(replay)))


def simulate(
    *players: Player,
    preset: str | None = None,
    constants: Mapping[str, object] | None = None,
    episodes: int = 200,
    seed: int = 0,
    jobs: int | None = 1,
) -> list[PlayerSummary]:
    """Play Strips on consecutive seeds from `seed`, rotating seats. Return each player's means, in order.

    `jobs=None` uses every CPU core. With more than one job, each function must be picklable.
    """
    if episodes < 1:
        raise ValueError("episodes must be at least 1.")
    config = build_config(STRIPS, preset, constants)
    entrants = _create_entrants(STRIPS, config, players)
    batch = SimulationBatch(preset=preset or "", config=config, entrants=entrants, seeds=range(seed, seed + episodes))
    return batch.build_summaries(sum_totals(totals for _, totals in play_in_parallel([batch], jobs)))


def build_config(game: GameDefinition, preset: str | None, constants: Mapping[str, object] | None) -> Any:
    presets, name = game.rules.presets, preset or get_default_preset(game)
    if name not in presets:
        raise ValueError(f"{game.title} has no preset {name!r}. Choose from: {', '.join(presets)}.")
    return apply_config_changes(presets[name].config, constants or {})


def _create_entrants(game: GameDefinition, config: Any, players: Sequence[Player]) -> list[Entrant]:
    entrants = [create_entrant(game, player) for player in players]
    seat_counts = game.rules.seats
    if len(entrants) == 1:
        entrants += map(Entrant, game.players.get_lineup(config))
    elif entrants and len(entrants) < seat_counts[0] and all(entrant.function for entrant in entrants):
        entrants += map(Entrant, game.players.get_lineup(config)[: seat_counts[0] - len(entrants)])
    if len(entrants) not in seat_counts:
        allowed_counts = f"{seat_counts[0]} to {seat_counts[-1]}" if len(seat_counts) > 1 else f"1 or {seat_counts[0]}"
        raise ValueError(f"{game.title} takes {allowed_counts} players, not {len(players)}.")
    return entrants


def create_entrant(game: GameDefinition, player: Player) -> Entrant:
    if callable(player):
        return Entrant(getattr(player, "__name__", type(player).__name__), function=player)
    if not isinstance(player, str):
        raise TypeError(f"A player is a function or a name, not a {type(player).__name__}. Give each as an argument.")
    if player in game.players.bots:
        return Entrant(player)
    if function := BotFile.from_specifier(player):
        return Entrant(player, function=function)
    raise ValueError(f"{player!r} is not a bot or a FILE.py:NAME. The bots are {', '.join(game.players.bots)}.")
