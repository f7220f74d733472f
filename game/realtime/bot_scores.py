"""Background computation of the bots' scores for each leaderboard."""

import asyncio
from contextlib import suppress
from functools import partial

import msgspec

from game.engines.registry import GAMES
from game.models import Revision
from game.realtime import tasks
from game.research.simulation import bot_scores
from game.server import jobs, workers
from game.server.threads import BACKGROUND_POOL
from game.services.leaderboards.leaderboard import get_bot_scores
from game.services.tables.errors import RequestError
from game.services.tables.storage.transactions import write_transaction

INITIAL_DELAY_SECONDS = 10
"""A site that has just restarted is busy with the players who are reconnecting."""
INTERVAL_SECONDS = 2


async def run_scoring_loop() -> None:
    await asyncio.sleep(INITIAL_DELAY_SECONDS)
    await tasks.run_periodically(simulate_batch, INTERVAL_SECONDS)


async def simulate_batch() -> None:
    """Simulate a batch of games for one revision, in a low-priority process."""
    if revision := await BACKGROUND_POOL.run(find_least_sampled_revision):
        job = jobs.WorkerJob(
            function=partial(
                bot_scores.extend_bot_scores, revision.preset.game, revision.typed_config, get_bot_scores(revision)
            ),
            key=jobs.build_key("bot scores", revision.pk),
            version=jobs.hash_values(revision.bot_scores),
            cost_seconds=bot_scores.BATCH_SECONDS,
            worker=workers.SIMULATIONS,
        )
        with suppress(RequestError):  # The worker is busy or was killed. The next call tries again.
            scores = msgspec.to_builtins((await jobs.wait_for_job(job, address="")).result())
            await BACKGROUND_POOL.run(_save_scores, revision, scores)


@write_transaction()
def _save_scores(revision: Revision, scores: object) -> None:
    Revision.objects.filter(pk=revision.pk).update(bot_scores=scores)


def find_least_sampled_revision() -> Revision | None:
    """Return the incomplete revision with the fewest games, so that every leaderboard gets estimates early."""
    rated_games = [game.key for game in GAMES.values() if game.rules.rated]
    revisions = Revision.objects.filter(preset__game__in=rated_games).select_related("preset")
    ordered = revisions.order_by("-preset__play_now", "-pk")
    unfinished = [revision for revision in ordered if not bot_scores.are_scores_complete(get_bot_scores(revision))]
    return min(unfinished, key=_count_games, default=None)


def _count_games(revision: Revision) -> int:
    return sum(score.count for score in get_bot_scores(revision).values())
