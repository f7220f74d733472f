import asyncio
import signal
from argparse import ArgumentParser
from typing import Any, override

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from game.management.database import require_redis
from game.realtime import background, tasks
from game.services.tables.notifications import REFEREE_CHANNEL


class Command(BaseCommand):
    """Channels' own command makes a consumer only when a message comes, but the referee must sweep from the start."""

    help = "Run a referee in its own process. Any number may run."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("channel", nargs="?", choices=[REFEREE_CHANNEL], default=REFEREE_CHANNEL)

    @override
    def handle(self, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("A separate referee needs REDIS_URL. Without it, eleusis serve runs its own.")
        require_redis()
        asyncio.run(self.run_referee())

    async def run_referee(self) -> None:
        stop_event = asyncio.Event()
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(signal_number, stop_event.set)
        background.start_tasks(referee=True, pages=False)
        print("The referee is running.", file=self.stdout, end="", flush=True)
        await stop_event.wait()
        await tasks.stop_all()
