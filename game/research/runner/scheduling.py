"""Playing episodes concurrently."""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Iterable
from typing import Any

from game.research.llm import providers


def play_concurrently[T](
    episodes: Iterable[T],
    play: Callable[[T], Coroutine[Any, Any, None]],
    max_concurrent: int,
    can_start: Callable[[T, Collection[T]], bool] = lambda episode, running_episodes: True,
) -> None:
    """Start `episodes` in order. An exception in one cancels the rest, and is re-raised.

    Each waits until `can_start` accepts it, given the running episodes. If it is rejected while none is running, no
    more are started.
    """
    running: dict[asyncio.Task[None], T] = {}

    async def wait_for_completion() -> None:
        done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            del running[task]
            task.result()

    async def play_in_order() -> None:
        try:
            for episode in episodes:
                while running and (len(running) >= max_concurrent or not can_start(episode, running.values())):
                    await wait_for_completion()
                if not running and not can_start(episode, ()):
                    break
                running[asyncio.create_task(play(episode))] = episode
            while running:
                await wait_for_completion()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
            await providers.close_connections()

    asyncio.run(play_in_order())
