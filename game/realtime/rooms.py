"""Fan-out. A room loads its subject once for each change, and renders it once for each audience."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, Protocol

from game.realtime import tasks
from game.server.threads import ROOM_POOL
from game.services.tables.errors import RequestError

logger = logging.getLogger(__name__)
SEND_BATCH_SIZE = 200
"""A broadcast yields after this many subscribers, so that the event loop flushes their frames and serves other work."""


class RoomSubject(Protocol):
    @property
    def version(self) -> Hashable: ...


class Feed(Protocol):
    def update(self, subject: Any) -> Any:
        """Return a frame of the changes in `subject`, or a falsy value if there are none. Most frames are text."""

    def get_snapshot(self) -> Any:
        """Return a frame of everything, as of the last update."""


class Audience(Hashable, Protocol):
    """Subscribers whose audiences are equal are sent the same frames."""

    def create_feed(self) -> Feed: ...


class Subscriber(Protocol):
    def get_audience(self, subject: Any) -> Audience:
        """Return what this subscriber may see. Called in a thread before every frame. A `RequestError` unsubscribes."""

    async def send_frame(self, frame: Any) -> None: ...
    async def send_error(self, error: RequestError) -> None: ...


Delivery = tuple[Audience | RequestError, Any, list[Subscriber]]


class Room:
    def __init__(self, load: Callable[[], RoomSubject]) -> None:
        self.load = load
        self.subscribers: dict[Subscriber, Audience | None] = {}
        self.feeds: dict[Audience, Feed] = {}
        self.subject: Any = None
        self.is_stale = self.is_refreshing = self.has_failed = False

    def subscribe(self, subscriber: Subscriber) -> None:
        self.subscribers[subscriber] = None
        self.refresh()

    def refresh(self) -> None:
        """Update every subscriber. Changes during a refresh are coalesced into the next one."""
        self.is_stale = True
        if not self.is_refreshing:
            self.is_refreshing = True
            tasks.spawn_task(self._refresh())

    async def _refresh(self) -> None:
        try:
            while self.is_stale and self.subscribers:
                self.is_stale = False
                await self._send(await ROOM_POOL.run(self._render_deliveries, list(self.subscribers.items())))
                self.has_failed = False
        except RequestError as error:
            await self._send([(error, "", list(self.subscribers))])
        except Exception:
            if not self.has_failed:
                logger.exception("Rendering a room failed, and will be retried until it succeeds.")
            # A feed may be ahead of its subscribers, so reset them all. The hub's next poll sends snapshots.
            self.has_failed, self.subject, self.feeds = True, None, {}
            self.subscribers = dict.fromkeys(self.subscribers)
        finally:
            self.is_refreshing = False

    def _render_deliveries(self, subscribers: list[tuple[Subscriber, Audience | None]]) -> list[Delivery]:
        subject = self.load()
        changed = self.subject is None or subject.version != self.subject.version
        self.subject = subject
        existing_subscribers: dict[Audience, list[Subscriber]] = defaultdict(list)
        new_subscribers: dict[Audience, list[Subscriber]] = defaultdict(list)
        deliveries: list[Delivery] = []
        for subscriber, previous_audience in subscribers:
            if changed or previous_audience is None:
                try:
                    audience = subscriber.get_audience(subject)
                except RequestError as error:
                    deliveries.append((error, "", [subscriber]))
                else:
                    group = existing_subscribers if audience == previous_audience else new_subscribers
                    group[audience].append(subscriber)
        feeds = {} if changed else self.feeds
        for audience in existing_subscribers.keys() | new_subscribers.keys():
            feed = feeds[audience] = self.feeds.get(audience) or audience.create_feed()
            if frame := feed.update(subject):
                deliveries.append((audience, frame, existing_subscribers[audience]))
            if audience in new_subscribers:
                deliveries.append((audience, feed.get_snapshot(), new_subscribers[audience]))
        self.feeds = feeds
        return deliveries

    async def _send(self, deliveries: list[Delivery]) -> None:
        for audience, frame, subscribers in deliveries:
            for count, subscriber in enumerate(subscribers, 1):
                if count % SEND_BATCH_SIZE == 0:
                    await asyncio.sleep(0)
                if subscriber not in self.subscribers:
                    continue
                if isinstance(audience, RequestError):
                    del self.subscribers[subscriber]
                    await subscriber.send_error(audience)
                else:
                    self.subscribers[subscriber] = audience
                    await subscriber.send_frame(frame)
