"""Retrying a table's job while the sandbox is failing, without charging the delay to its play clock."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta

from game.engines.core.match import SandboxError
from game.server import host_faults
from game.server.threads import BACKGROUND_POOL
from game.services.tables import clock
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import referee
from game.services.tables.table import SeatJob

RETRY_DELAY = timedelta(seconds=2)


async def run_with_retries[T](code: str, job: SeatJob, attempt: Callable[[], Awaitable[T]]) -> T:
    """Await `attempt()` until it does not raise `SandboxError`. Raise `RequestError` if `job` is no longer pending."""
    while True:
        started_at = clock.now()
        try:
            return await attempt()
        except SandboxError as error:
            await BACKGROUND_POOL.run(host_faults.report_fault, error)
        if not await BACKGROUND_POOL.run(referee.postpone_job, code, job, clock.now() - started_at + RETRY_DELAY):
            raise RequestError("game_over", "The game ended before the move could be judged.")
        await asyncio.sleep(RETRY_DELAY.total_seconds())
