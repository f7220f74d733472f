"""What each bot scores in a rated player's seat, against the house line-up."""

import time

from game.common.average import Average
from game.common.structs import JsonStruct
from game.engines.registry import GAMES
from game.research.runner.headless import play_headless_match

TARGET_EPISODE_COUNT = 400
BATCH_SECONDS = 1.0
BotScores = dict[str, Average]


def are_scores_complete(scores: BotScores) -> bool:
    return bool(scores) and all(score.count >= TARGET_EPISODE_COUNT for score in scores.values())


def extend_bot_scores(game_key: str, config: JsonStruct, scores: BotScores) -> BotScores:
    """Add episodes to `scores` for about `BATCH_SECONDS`. Every bot plays the same seeds, rotating seats."""
    game, deadline = GAMES[game_key], time.monotonic() + BATCH_SECONDS
    scores = {bot: scores.get(bot, Average()) for bot in game.players.get_lineup(config)}
    while not are_scores_complete(scores) and time.monotonic() < deadline:
        for bot, score in scores.items():
            bots = list(game.players.get_lineup(config))
            seat = score.count % (len(bots) + 1)
            bots.insert(seat, bot)
            scores[bot] += Average.from_value(
                play_headless_match(game, config, bots, score.count).results(bots).scores[seat]
            )
    return scores
