"""Waiting on the event loop for a table to change. `api/long_polls.py` builds responses on it."""

import asyncio
from dataclasses import dataclass
from typing import Any

from game.realtime import hub
from game.services.tables.errors import RequestError
from game.services.tables.table import Table

TIMEOUT_SECONDS = 25


class VersionSubscriber:
    """Subscribes to a table's room, and sets `changed` when the table is newer than `version`."""

    def __init__(self, version: tuple[str, int]) -> None:
        self.version = version
        self.changed = asyncio.Event()

    async def wait(self, receive: Any, timeout: float) -> bool:
        """Wait for a change for up to `timeout` seconds. Return False if the client disconnected."""
        disconnect, changed = asyncio.ensure_future(receive()), asyncio.ensure_future(self.changed.wait())
        hub.subscribe(self.version[0], self)
        try:
            await asyncio.wait([disconnect, changed], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            return not disconnect.done()
        finally:
            hub.unsubscribe(self.version[0], self)
            disconnect.cancel()
            changed.cancel()

    def get_audience(self, subject: Table) -> VersionAudience:
        return VersionAudience()

    async def send_frame(self, frame: str) -> None:
        if int(frame) > self.version[1]:
            self.changed.set()

    async def send_error(self, error: RequestError) -> None:
        self.changed.set()


@dataclass(frozen=True)
class VersionAudience:
    def create_feed(self) -> VersionFeed:
        return VersionFeed()


class VersionFeed:
    def update(self, subject: Table) -> str:
        self.frame = str(subject.episode.version)
        return self.frame

    def get_snapshot(self) -> str:
        return self.frame
