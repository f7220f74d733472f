"""A semaphore that is fair between client addresses, and bounds the work that each may have pending."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic

from cachetools import TTLCache
from django.conf import settings

from game.services.tables.errors import RequestError

MAX_PENDING_SECONDS = 60
"""The limit on the total estimated cost of one address's waiting and running work in one queue."""
WAIT_TIMEOUT_SECONDS = 60
USAGE_HALF_LIFE_SECONDS = 30
MAX_COOLDOWN_SECONDS = 0.25


@dataclass(eq=False)
class Ticket:
    address: str
    cost_seconds: float
    granted: asyncio.Event = field(default_factory=asyncio.Event)


class FairQueue:
    """Gives each free slot to the waiting address with the least recent usage. Use it only on the event loop."""

    def __init__(self, slot_count: int = 1, cooldown_ratio: float = 0) -> None:
        """A released slot stays unavailable for `cooldown_ratio` times as long as it was held."""
        self.free_slot_count = slot_count
        self.cooldown_ratio = cooldown_ratio
        self.tickets: list[Ticket] = []
        """Waiting and running work, oldest first."""
        self.usage: TTLCache[str, tuple[float, float]] = TTLCache(10_000, 10 * USAGE_HALF_LIFE_SECONDS)
        """For each address, its seconds of slot time and the monotonic time at which they were recorded."""

    @asynccontextmanager
    async def acquire(self, address: str, cost_seconds: float) -> AsyncIterator[None]:
        """Wait for a slot. Raise a 429 `RequestError` if `address` is over `MAX_PENDING_SECONDS`, or on timeout."""
        pending_seconds = sum(ticket.cost_seconds for ticket in self.tickets if ticket.address == address)
        if settings.LIMITS and pending_seconds and pending_seconds + cost_seconds > MAX_PENDING_SECONDS:
            detail = f"The limit is {MAX_PENDING_SECONDS} seconds of waiting work from one address. Try again shortly."
            raise RequestError("busy", detail, 429)
        ticket, started_at = Ticket(address, cost_seconds), None
        self.tickets.append(ticket)
        try:
            self._grant_slots()
            try:
                await asyncio.wait_for(ticket.granted.wait(), WAIT_TIMEOUT_SECONDS)
            except TimeoutError:
                raise RequestError(
                    "busy", "The site is busy with other requests. Try again in a minute.", 429
                ) from None
            started_at = monotonic()
            yield
        finally:
            self.tickets.remove(ticket)
            if ticket.granted.is_set():
                held_seconds = monotonic() - started_at if started_at else 0
                self.usage[address] = self._get_usage(address) + held_seconds, monotonic()
                cooldown_seconds = min(self.cooldown_ratio * held_seconds, MAX_COOLDOWN_SECONDS)
                asyncio.get_running_loop().call_later(cooldown_seconds, self._release_slot)

    def _release_slot(self) -> None:
        self.free_slot_count += 1
        self._grant_slots()

    def _grant_slots(self) -> None:
        while self.free_slot_count:
            oldest_by_address = {t.address: t for t in reversed(self.tickets) if not t.granted.is_set()}
            if not oldest_by_address:
                return
            ticket = min(oldest_by_address.values(), key=lambda t: (self._get_usage(t.address), self.tickets.index(t)))
            self.free_slot_count -= 1
            ticket.granted.set()

    def _get_usage(self, address: str) -> float:
        seconds, recorded_at = self.usage.get(address, (0.0, monotonic()))
        return float(seconds * 0.5 ** ((monotonic() - recorded_at) / USAGE_HALF_LIFE_SECONDS))
