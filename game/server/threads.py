"""Every thread pool of the site: at most 317 threads in a process, each started on demand.

Work has a separate pool only if sharing one would let one table's slow work delay another table. A thread keeps its
SQLite connection, and returns a PostgreSQL connection to the connection pool after each call.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.db import connection


class DatabaseThreadPool:
    def __init__(self, name: str, max_workers: int) -> None:
        self.max_threads = max_workers
        self.executor = ThreadPoolExecutor(max_workers, name)

    async def run[*Args, T](self, function: Callable[[*Args], T], *args: *Args) -> T:
        def run_and_release() -> T:
            try:
                return function(*args)
            finally:
                connection.close_if_unusable_or_obsolete()

        return await asyncio.get_running_loop().run_in_executor(self.executor, run_and_release)


VIEW_POOL = DatabaseThreadPool("views", 40)
"""HTTP requests. Some block, on the sandbox or on the database's write lock, so there are many more than cores."""
SOCKET_POOL = DatabaseThreadPool("sockets", 8)
"""API sockets' handshakes and frames. In `VIEW_POOL`, one table's arriving spectators would delay all HTTP moves."""
ROOM_POOL = DatabaseThreadPool("rooms", 2)
"""Rendering. Two, so that one slow room blocks no other. More would only contend for the GIL."""
REFEREE_POOL = DatabaseThreadPool("referee", 2)
"""Resolving turns. Two, so that one slow table blocks no other. More would only contend for the GIL."""
BOT_POOL = DatabaseThreadPool("bot", 4)
"""Cards bots, which can compute for seconds. In `REFEREE_POOL`, they would delay players' moves."""
JUDGE_POOL = DatabaseThreadPool("judge", 256)
"""Hypotheses. Each blocks a thread while it is queued for the sandbox, and makes no query.

A seat has one at a time, so a fast hypothesis waits for a thread only if 32 full tables all have slow ones.
"""
BACKGROUND_POOL = DatabaseThreadPool("background", 4)
"""The queries of model seats, sandbox retries and bot scores, whose number must not delay `REFEREE_POOL`."""
HEARTBEAT_POOL = DatabaseThreadPool("heartbeat", 1)
"""Never shared, so that a queue of other work is not mistaken for an outage."""
