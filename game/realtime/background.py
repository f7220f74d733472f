"""Starting a process's background tasks."""

import asyncio
import logging
from typing import Any

from django.contrib.sessions.backends.db import SessionStore

from game.realtime import bot_scores, hub, overload, tasks
from game.realtime.referee import Referee
from game.server import file_limit, garbage_collection, host_faults, jobs
from game.server.threads import HEARTBEAT_POOL, REFEREE_POOL, ROOM_POOL, VIEW_POOL
from game.services.tables import notifications
from game.services.tables.refereeing import outages

logger = logging.getLogger(__name__)


def start_tasks(*, referee: bool, pages: bool) -> None:
    notifications.loop = asyncio.get_running_loop()
    file_limit.raise_soft_limit()
    tasks.spawn_task(garbage_collection.run_collection_loop())
    tasks.spawn_task(jobs.run_maintenance())
    monitor = overload.OverloadMonitor([VIEW_POOL, REFEREE_POOL, ROOM_POOL])
    tasks.spawn_task(tasks.run_periodically(monitor.sample, overload.SAMPLE_INTERVAL_SECONDS))
    tasks.spawn_task(run_heartbeat(referee=referee, web=pages))
    if referee:
        tasks.spawn_task(bot_scores.run_scoring_loop())
        tasks.spawn_task(tasks.run_periodically(clear_expired_sessions, 24 * 3600))
    if pages:
        tasks.spawn_task(hub.run_hub())


async def handle_lifespan(scope: dict[str, Any], receive: Any, send: Any) -> None:
    """The ASGI lifespan application. Daphne sends no lifespan events, so this runs only under other servers."""
    await receive()
    logger.warning(
        "This ASGI server is not Daphne, so this process runs no referee. "
        "Set REDIS_URL and run `eleusis runworker`, or no game will advance."
    )
    start_tasks(referee=False, pages=True)
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await tasks.stop_all()
    await send({"type": "lifespan.shutdown.complete"})


async def run_heartbeat(*, referee: bool, web: bool) -> None:
    """Write heartbeats for ever. Start the referee after the first, which credits the time that the site was down."""
    is_referee_pending = referee

    async def send_heartbeat() -> None:
        nonlocal is_referee_pending
        try:
            await HEARTBEAT_POOL.run(lambda: outages.record_heartbeat(referee=referee, web=web))
        except Exception as error:
            if not host_faults.get_fault_cause(error):
                raise
            await HEARTBEAT_POOL.run(host_faults.report_fault, error)
            return
        if is_referee_pending:
            is_referee_pending = False
            tasks.spawn_task(Referee().run())

    await tasks.run_periodically(send_heartbeat, outages.HEARTBEAT_INTERVAL.total_seconds())


async def clear_expired_sessions() -> None:
    await REFEREE_POOL.run(SessionStore.clear_expired)
