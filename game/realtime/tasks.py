"""Background tasks that continue after exceptions, and are cancelled at shutdown."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

logger = logging.getLogger(__name__)
running_tasks: set[asyncio.Task[None]] = set()


def spawn_task(coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    task = asyncio.create_task(coroutine)
    running_tasks.add(task)
    task.add_done_callback(running_tasks.discard)
    return task


async def run_periodically(function: Callable[[], Awaitable[object]], interval: float) -> None:
    """Call `function` every `interval` seconds. Consecutive failures, as in a database outage, are logged once."""
    is_failing = False
    while True:
        try:
            await function()
            is_failing = False
        except Exception:
            if not is_failing:
                logger.exception("%s failed, and will be retried until it works.", function.__qualname__)
            is_failing = True
        await asyncio.sleep(max(interval, 0.5) if is_failing else interval)


async def stop_all() -> None:
    for task in running_tasks:
        task.cancel()
    await asyncio.gather(*running_tasks, return_exceptions=True)
