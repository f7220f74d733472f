"""Jobs: computations that would hold the web process's GIL for too long. Views request them with `get_result`.

Identical requests share one run, a run that no request waits for is cancelled, and results are cached.
"""

import asyncio
import hashlib
import pickle
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from cachetools import TTLCache
from django.http import HttpRequest

from game.common.structs import to_json
from game.server.workers import WORKERS, Worker, execute_pickled

CACHE_BYTES = 32_000_000
CACHE_TTL_SECONDS = 600
MAX_INLINE_SECONDS = 0.02
"""A job with a lower `cost_seconds` runs in the view's thread."""
CANCEL_DELAY_SECONDS = 1
"""How long an abandoned job keeps running. A shorter job costs less than restarting its worker."""

type JobKey = tuple[str, bytes]


@dataclass(frozen=True, kw_only=True)
class WorkerJob[T]:
    function: Callable[[], T]
    """A picklable `partial` that writes nothing to the database. Its result is shared, and must not be mutated."""
    key: JobKey
    """From `build_key`."""
    version: bytes = b""
    """Identifies the mutable data that `function` reads. Jobs with equal keys and versions have equal results."""
    cost_seconds: float
    """The estimated CPU time."""
    worker: Worker


def build_key(*values: object, tag: str = "") -> JobKey:
    """`values` must be JSON-serializable. `evict_results(tag)` removes the job's cached result."""
    return tag, hash_values(*values)


def hash_values(*values: object) -> bytes:
    return hashlib.sha256(to_json(values).encode()).digest()


class JobPending(BaseException):
    """Unwinds a view that needs an uncached result. It is not an `Exception`, so that Django does not render it."""

    def __init__(self, job: WorkerJob[Any]) -> None:
        self.job = job


class CacheEntry(NamedTuple):
    result: Any
    version: bytes
    byte_count: int


_cache: TTLCache[JobKey, CacheEntry] = TTLCache(
    CACHE_BYTES, CACHE_TTL_SECONDS, getsizeof=lambda entry: entry.byte_count + 500
)
_cache_lock = threading.Lock()


def get_result[T](request: HttpRequest, job: WorkerJob[T]) -> T:
    """Return the result of `job`, or raise its exception.

    Under ASGI the request waits without a thread, and the view then runs again from the start. So the view must be
    safe to repeat. A request with no ASGI scope, as from Django's test client, runs the job in its own thread.
    """
    finished: dict[JobKey, asyncio.Task[T]] | None = getattr(request, "scope", {}).get("finished_jobs")
    if finished and job.key in finished:  # Of any version, or data that keeps changing would never be served.
        return finished[job.key].result()
    if (result := get_cached_result(job)) is not None:
        return result
    if finished is not None and job.cost_seconds >= MAX_INLINE_SECONDS:
        raise JobPending(job)
    return _store_result(job, execute_pickled(pickle.dumps(job.function)))


def get_latest_result(key: JobKey) -> Any:
    """Return the cached result of any version, or None. An incremental job continues from it."""
    with _cache_lock:
        entry = _cache.get(key)
    return entry.result if entry else None


def get_cached_result[T](job: WorkerJob[T]) -> T | None:
    with _cache_lock:
        entry = _cache.get(job.key)
    return entry.result if entry and entry.version == job.version else None


def _store_result[T](job: WorkerJob[T], pickled_result: bytes) -> T:
    result: T = pickle.loads(pickled_result)
    if len(pickled_result) <= CACHE_BYTES // 2:
        with _cache_lock:
            _cache[job.key] = CacheEntry(result, job.version, len(pickled_result))
    return result


def evict_results(tag: str) -> None:
    """Remove the cached results whose keys have `tag`, and do not cache those that are being computed."""
    for run in list(_runs.values()):
        run.is_evicted |= run.job.key[0] == tag
    with _cache_lock:
        for key in [key for key in _cache if key[0] == tag]:
            _cache.pop(key, None)


def clear_cache() -> None:
    with _cache_lock:
        _cache.clear()


async def run_maintenance() -> None:
    """Free expired results. When cancelled at shutdown, kill the workers, which Python would otherwise wait for."""
    try:
        while True:
            await asyncio.sleep(CACHE_TTL_SECONDS / 10)
            with _cache_lock:
                _cache.expire()
    finally:
        for run in list(_runs.values()):
            run.task.cancel()
        for worker in WORKERS:
            worker.kill()


class JobRun:
    """One execution of a job, shared by all the requests that wait for it."""

    def __init__(self, job: WorkerJob[Any], address: str) -> None:
        self.job = job
        self.waiter_count = 0
        self.is_started = False
        self.is_evicted = False
        self.task = asyncio.create_task(self._execute(address))
        self.task.add_done_callback(self._unregister)

    async def _execute(self, address: str) -> Any:
        async with self.job.worker.queue.acquire(address, self.job.cost_seconds):
            self.is_started = True
            pickled_result = await self.job.worker.execute(pickle.dumps(self.job.function))
        return pickle.loads(pickled_result) if self.is_evicted else _store_result(self.job, pickled_result)

    def cancel_if_abandoned(self) -> None:
        if not self.waiter_count and self.task.cancel():
            self._unregister()

    def _unregister(self, task: object = None) -> None:
        if _runs.get((self.job.key, self.job.version)) is self:
            del _runs[self.job.key, self.job.version]


_runs: dict[tuple[JobKey, bytes], JobRun] = {}


async def wait_for_job[T](job: WorkerJob[T], address: str) -> asyncio.Task[T]:
    """Start `job` on behalf of `address`, or join its current run. Return the finished task."""
    run = _runs[job.key, job.version] = _runs.get((job.key, job.version)) or JobRun(job, address)
    run.waiter_count += 1
    try:
        await asyncio.wait([run.task])
        return run.task
    finally:
        run.waiter_count -= 1
        if run.is_started and not run.task.done():
            asyncio.get_running_loop().call_later(CANCEL_DELAY_SECONDS, run.cancel_if_abandoned)
        else:
            run.cancel_if_abandoned()
