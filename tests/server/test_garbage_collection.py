import asyncio
import gc
import sys
import weakref

import pytest

from game.server import garbage_collection


class CyclicConnection:
    def __init__(self):
        self.self_reference = self


@pytest.mark.parametrize(
    ("time_fraction", "heap_growth"), [(1, 0), (1e-12, 0.5)], ids=["in time", "when the heap has grown"]
)
def test_an_old_cycle_is_freed(monkeypatch, time_fraction, heap_growth):
    monkeypatch.setattr(garbage_collection, "CHECK_SECONDS", 0.01)
    monkeypatch.setattr(garbage_collection, "MAX_TIME_FRACTION", time_fraction)

    async def close_connection():
        collector, freed_event = asyncio.create_task(garbage_collection.run_collection_loop()), asyncio.Event()
        await asyncio.sleep(0)
        connection = CyclicConnection()
        finalizer = weakref.finalize(connection, freed_event.set)
        gc.collect()
        del connection
        allocations = [object() for _ in range(int(heap_growth * sys.getallocatedblocks()))]
        await asyncio.wait_for(freed_event.wait(), 30)
        collector.cancel()
        allocations.clear()
        return not finalizer.alive

    thresholds = gc.get_threshold()
    try:
        assert asyncio.run(close_connection())
    finally:
        gc.unfreeze()
        gc.set_threshold(*thresholds)
