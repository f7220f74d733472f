"""Garbage collection scheduling for the server.

A full collection walks every socket and table, and stalls them all. Python would run one every few seconds on a busy
site, where each turn's objects live long enough to look old. But only a full one frees a closed connection.
"""

import asyncio
import gc
import sys
from time import monotonic, thread_time

MAX_TIME_FRACTION = 0.0005
HEAP_GROWTH_FACTOR = 1.3
CHECK_SECONDS = 3.0


async def run_collection_loop() -> None:
    """Leave the young generations to Python, in small steps. Collect in full when that is cheap, or the heap grows."""
    gc.freeze()
    gc.set_threshold(2000, 5, 1_000_000)
    while True:
        start = thread_time()
        gc.collect()
        due_at, max_blocks = (
            monotonic() + (thread_time() - start) / MAX_TIME_FRACTION,
            HEAP_GROWTH_FACTOR * sys.getallocatedblocks(),
        )
        await asyncio.sleep(CHECK_SECONDS)
        while monotonic() < due_at and sys.getallocatedblocks() < max_blocks:
            await asyncio.sleep(CHECK_SECONDS)
