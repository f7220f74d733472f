"""The referee: the consumer that processes each table when it is due, and runs its seats' pending jobs."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, override

from channels.consumer import AsyncConsumer
from django.core.cache import cache

from game.realtime import model_seats, sandbox_retries, tasks
from game.server import host_faults
from game.server.threads import BOT_POOL, JUDGE_POOL, REFEREE_POOL
from game.services.tables import notifications
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import faults, referee
from game.services.tables.table import SeatJob, Table

SWEEP_SECONDS = 0.2
PROBE_INTERVAL_SECONDS = 60
HEARTBEAT_KEY = "referee"


class Referee(AsyncConsumer):
    """Receives due tables on its channel, and polls the database for deadlines and lost notifications."""

    channel_layer_alias = None

    def __init__(self) -> None:
        self.name = secrets.token_hex(8)
        self.bot_lock = asyncio.Lock()
        self.processing_codes: set[str] = set()
        self.notified_codes: set[str] = set()
        self.running_jobs: dict[tuple[str, SeatJob], int] = {}
        """Maps each running job to the latest version of its table that this referee has processed."""

    async def run(self) -> None:
        async def receive_notifications() -> None:
            await self(
                {"type": "channel"},
                lambda: notifications.get_referee_layer().receive(notifications.REFEREE_CHANNEL),
                None,
            )

        tasks.spawn_task(tasks.run_periodically(self.sweep, SWEEP_SECONDS))
        tasks.spawn_task(tasks.run_periodically(self.send_heartbeat, 1))
        tasks.spawn_task(tasks.run_periodically(model_seats.prepare_models, 10))
        tasks.spawn_task(tasks.run_periodically(model_seats.probe_faulty_models, PROBE_INTERVAL_SECONDS))
        await tasks.run_periodically(receive_notifications, 0)

    @override
    async def dispatch(self, message: dict[str, Any]) -> None:
        """The base method runs through Django's one database thread, where a slow query would stall every table."""
        self.schedule_table(message["code"])

    def schedule_table(self, code: str) -> None:
        self.notified_codes.add(code)
        if code not in self.processing_codes:
            self.processing_codes.add(code)
            tasks.spawn_task(self.process_table(code))

    async def sweep(self) -> None:
        """Set a timer for each deadline before the next sweep, and schedule tables with unclaimed jobs."""
        due, pending = await REFEREE_POOL.run(
            lambda: (referee.list_due_tables(SWEEP_SECONDS), referee.list_tables_with_jobs(self.name))
        )
        running_versions = {(code, version) for (code, _), version in self.running_jobs.items()}
        unclaimed = [(code, 0) for code, version in pending if (code, version) not in running_versions]
        for code, seconds in due + unclaimed:
            if seconds > 0 or code not in self.processing_codes:
                asyncio.get_running_loop().call_later(seconds, self.schedule_table, code)

    async def send_heartbeat(self) -> None:
        if model_call_codes := {code for code, job in self.running_jobs if job.kind == "model"}:
            await REFEREE_POOL.run(referee.acquire_lease, model_call_codes, self.name)
        await REFEREE_POOL.run(cache.set, HEARTBEAT_KEY, True, 5)

    async def process_table(self, code: str) -> None:
        try:
            while code in self.notified_codes:
                self.notified_codes.discard(code)
                async with isolate_failure(code):
                    table, jobs = await REFEREE_POOL.run(referee.process_due_table, code)
                    for job in jobs:
                        if (code, job) not in self.running_jobs:
                            tasks.spawn_task(self.run_job(table, job))
                        self.running_jobs[code, job] = table.episode.version
        finally:
            self.processing_codes.discard(code)

    async def run_job(self, table: Table, job: SeatJob) -> None:
        code = table.episode.code
        try:
            async with isolate_failure(code):
                await asyncio.sleep(job.delay_seconds)
                if job.kind != "model":
                    await sandbox_retries.run_with_retries(code, job, lambda: self.play_move(table, job))
                elif await REFEREE_POOL.run(referee.acquire_lease, [code], self.name):
                    await model_seats.take_turn(code, job)
        finally:
            del self.running_jobs[code, job]

    async def play_move(self, table: Table, job: SeatJob) -> None:
        """Judge a seat's stored move, or make and judge a bot's."""
        if job.kind == "judge":
            assessment = await JUDGE_POOL.run(referee.assess_move, table, job)
            await REFEREE_POOL.run(referee.commit_job, table, job, assessment)
        elif table.has_external_seat:
            await BOT_POOL.run(referee.run_job, table, job)
        else:
            await self.play_throttled(table, job)

    async def play_throttled(self, table: Table, job: SeatJob) -> None:
        """Run one play at a time across bot-only tables, then sleep 3 times as long, to leave CPU time for players."""
        now = asyncio.get_running_loop().time
        async with self.bot_lock:
            started_at = now()
            play = asyncio.ensure_future(BOT_POOL.run(referee.run_job, table, job))
            await asyncio.wait([play], timeout=0.1)  # A slower bot does not block the others.
            await asyncio.sleep(3 * (now() - started_at))
        await play


@asynccontextmanager
async def isolate_failure(code: str) -> AsyncIterator[None]:
    """Confine an exception to table `code`. After a host fault, the table stays due and is retried."""
    try:
        try:
            yield
        except RequestError:
            pass  # The table has been removed.
        except Exception as error:
            if host_faults.get_fault_cause(error):
                raise
            await REFEREE_POOL.run(faults.mark_table_failed, code, error)
    except Exception as error:
        if not host_faults.get_fault_cause(error):
            raise
        host_faults.report_fault(error)
