"""Admission control for expensive requests. A request holds no thread while it waits for a slot or for a job."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from django.urls import Resolver404, resolve

from game.server import jobs
from game.server.fair_queue import FairQueue
from game.services.tables.errors import RequestError
from game.services.tables.storage import store

type Scope = dict[str, Any]


class AdmissionRoute(NamedTuple):
    queue: FairQueue
    cost_seconds: float


# These views hold the GIL. One runs at a time, and the cooldown leaves two thirds of the time to other requests.
PAGES = AdmissionRoute(FairQueue(cooldown_ratio=2), 0.15)
# Password hashing releases the GIL, so it is limited to half of the cores.
PASSWORDS = AdmissionRoute(FairQueue(slot_count=max(1, (os.process_cpu_count() or 1) // 2)), 0.4)
ROSTERS = AdmissionRoute(FairQueue(cooldown_ratio=2), 1)

ROUTES = {
    **dict.fromkeys(["class-forecast", "debrief", "class-chart", "class-data", "admin:lab"], PAGES),
    **dict.fromkeys(["replay", "review", "download", "api-replay", "daily-archive"], PAGES),
}
"""By view name. Every view that calls `jobs.get_result` is here, so that cached results are limited too."""
POST_ROUTES = {
    **dict.fromkeys(["sign-in", "sign-up", "password", "delete-account", "first-admin"], PASSWORDS),
    **dict.fromkeys(["admin:login", "admin:password_change"], PASSWORDS),
    **dict.fromkeys(["new-class", "roster-preview", "class-roster", "class-roster-preview"], ROSTERS),
}
PARAMETER_ROUTES = {"daily": ("day", PAGES), "aid": ("step", PAGES), "play-along": ("step", PAGES)}
"""These views are queued only if the path or the query has the named parameter."""


class ClientDisconnected(Exception):
    pass


def get_route(scope: Scope) -> AdmissionRoute | None:
    try:
        match = resolve(scope["path"])
    except Resolver404:
        return None
    if store.is_expensive(match.kwargs.get("code") or match.kwargs.get("id", "")):
        return PAGES
    if match.view_name in PARAMETER_ROUTES:
        parameter, route = PARAMETER_ROUTES[match.view_name]
        query_names = [name for name, _ in parse_qsl(scope["query_string"].decode("latin-1"))]
        return route if parameter in match.kwargs or parameter in query_names else None
    return ROUTES.get(match.view_name) or (POST_ROUTES.get(match.view_name) if scope["method"] == "POST" else None)


async def run_view[T](view: Callable[[Scope], Awaitable[T]], receive: Any, scope: Scope) -> T:
    """Run `view` in a slot of its route's queue, and again after each job that it needs has finished."""
    if "request_error" in scope or not (route := get_route(scope)):
        return await view(scope)
    address = scope["client"][0]
    finished_jobs: dict[jobs.JobKey, asyncio.Task[Any]] = {}
    while True:
        try:
            async with AsyncExitStack() as stack:
                slot = route.queue.acquire(address, route.cost_seconds)
                await _cancel_on_disconnect(stack.enter_async_context(slot), receive)
                return await view(scope | {"finished_jobs": finished_jobs})
        except RequestError as error:
            return await view(scope | {"request_error": error})
        except jobs.JobPending as pending:
            job = pending.job
        finished_jobs[job.key] = await _cancel_on_disconnect(jobs.wait_for_job(job, address), receive)


async def _cancel_on_disconnect[T](coroutine: Coroutine[Any, Any, T], receive: Any) -> T:
    """The body has been read, so the only message left for `receive` is `http.disconnect`."""
    task, disconnect = asyncio.create_task(coroutine), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([task, disconnect], return_when=asyncio.FIRST_COMPLETED)
        if disconnect.done():
            raise ClientDisconnected
        return task.result()
    finally:
        task.cancel()
        disconnect.cancel()
