"""The site's worker processes. Each runs one function at a time, with Django set up, at a lower priority."""

import asyncio
import pickle
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

import django
from django.db import connections

from game.common import processes
from game.server.fair_queue import FairQueue
from game.services.tables.errors import RequestError

IDLE_TIMEOUT_SECONDS = 120
ATTEMPT_COUNT = 2


class Worker:
    """One process and the queue for it. The process starts on demand, and exits after `IDLE_TIMEOUT_SECONDS`."""

    def __init__(self, niceness: int, timeout_seconds: float) -> None:
        self.niceness = niceness
        self.timeout_seconds = timeout_seconds
        self.queue = FairQueue()
        self.executor: ProcessPoolExecutor | None = None
        self.idle_timer: asyncio.TimerHandle | None = None

    async def execute(self, pickled_call: bytes) -> bytes:
        """Return the pickled result. The caller must hold the slot of `queue`. Cancellation kills the process."""
        loop = asyncio.get_running_loop()
        if self.idle_timer:
            self.idle_timer.cancel()
        try:
            async with asyncio.timeout(self.timeout_seconds):
                return await self._execute_with_retry(pickled_call)
        except TimeoutError:
            detail = f"That was stopped at the limit of {self.timeout_seconds:g} seconds. Try again later."
            raise RequestError("unavailable", detail, 503) from None
        finally:
            self.idle_timer = loop.call_later(IDLE_TIMEOUT_SECONDS, self.kill)

    async def _execute_with_retry(self, pickled_call: bytes) -> bytes:
        for _ in range(ATTEMPT_COUNT):
            self.executor = self.executor or processes.create_process_pool(
                1, niceness=self.niceness, initializer=django.setup
            )
            try:
                return await asyncio.wrap_future(self.executor.submit(_execute_in_worker, pickled_call))
            except BrokenExecutor:
                self.kill()
            except asyncio.CancelledError:
                self.kill()
                raise
        raise RequestError("unavailable", "The site's work on that was interrupted. Nothing is lost: try again.", 503)

    def kill(self) -> None:
        if self.executor:
            self.executor.kill_workers()
            self.executor = None


def execute_pickled(pickled_call: bytes) -> bytes:
    return pickle.dumps(pickle.loads(pickled_call)())


def _execute_in_worker(pickled_call: bytes) -> bytes:
    try:
        return execute_pickled(pickled_call)
    finally:
        connections.close_all()


# Each kind of job has its own process, so that none waits for a job of another kind.
SIMULATIONS = Worker(niceness=10, timeout_seconds=180)
CLASS_DATA = Worker(niceness=5, timeout_seconds=900)
REPLAYS = Worker(niceness=5, timeout_seconds=120)
WORKERS = (SIMULATIONS, CLASS_DATA, REPLAYS)
