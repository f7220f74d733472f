"""Overload detection. The site rejects new tables while this process is overloaded.

It measures queue latency, not CPU time: one agent that plays at full speed uses all the CPU and delays nobody.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from time import monotonic

from django.core.cache import cache

from game.server.threads import DatabaseThreadPool
from game.services.tables import limits

SAMPLE_INTERVAL_SECONDS = 0.25
SLOW_SECONDS = 0.05
SAMPLE_COUNT = 12
"""A majority of these samples must be slow, so that a burst, as when a class presses Play now, is not rejected."""
COOLDOWN_SECONDS = 30
"""For `COOLDOWN_SECONDS` after an overload, 3 slow samples of 12 set `OVERLOADED`, instead of 7.

The load is probably still present, and would overload the site again.
"""
COOLDOWN_SLOW_SAMPLE_COUNT = 3
FLAG_TTL_SECONDS = 2


class OverloadMonitor:
    """Times an empty job through each queue that a move passes through."""

    def __init__(self, queues: Sequence[DatabaseThreadPool]) -> None:
        self.queues = queues
        self.slow_samples: deque[bool] = deque(maxlen=SAMPLE_COUNT)
        self.cooldown_until = 0.0

    async def sample(self) -> None:
        self.slow_samples.append(await self.is_slow())
        if sum(self.slow_samples) > SAMPLE_COUNT / 2:
            self.cooldown_until = monotonic() + COOLDOWN_SECONDS
        if sum(self.slow_samples) >= COOLDOWN_SLOW_SAMPLE_COUNT and monotonic() < self.cooldown_until:
            await cache.aset(limits.OVERLOADED, True, FLAG_TTL_SECONDS)

    async def is_slow(self) -> bool:
        """Time out after `SLOW_SECONDS`, so that long queues do not reduce the sampling rate."""
        try:
            async with asyncio.timeout(SLOW_SECONDS):
                for queue in self.queues:
                    await queue.run(lambda: None)
        except TimeoutError:
            return True
        return False
