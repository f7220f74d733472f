"""Rate limits and quotas. `ELEUSIS_LIMITS=off` disables the rates and the table and connection quotas."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from weakref import WeakValueDictionary

from django.conf import settings
from django.core.cache import cache
from django.db import close_old_connections, connection
from django.db.models import Count, Q

from game.models import Episode
from game.models.episode import EpisodeQuerySet
from game.services.tables import clock
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import RequestIdentity, hash_token

MAX_UNFINISHED_PER_HOST = 20
MAX_UNFINISHED_PER_ADDRESS = 200
MAX_UNFINISHED_TABLES = 5000
MAX_CLASS_TABLES_PER_ADDRESS = 500
MAX_CONNECTIONS_PER_ADDRESS = 500
MAX_SLOW_REQUESTS = 28
IDLE_TIMEOUT = timedelta(minutes=2)
OVERLOADED = "overloaded"
"""The cache key that is set while any process is overloaded."""


@dataclass(frozen=True)
class RateLimit:
    """A fixed-window rate limit: at most `limit` actions per client in each calendar minute."""

    description: str
    limit: int

    def check(self, client_key: str) -> None:
        self._enforce(lambda: cache.get(self._build_cache_key(client_key), 0) + 1)

    def increment(self, client_key: str) -> None:
        self._enforce(lambda: _increment_counter(self._build_cache_key(client_key)))

    def reserve(self, client_key: str, refunds: ExitStack) -> None:
        """Increment the counter, and push its decrement onto `refunds` even if this raises `RequestError`."""
        key = self._build_cache_key(client_key)
        if settings.LIMITS:
            refunds.callback(_decrement_counter, key)
        self._enforce(lambda: _increment_counter(key))

    def _enforce(self, get_count: Callable[[], int]) -> None:
        is_exceeded = False
        with suppress(Exception):  # Fail open while Redis is down. The referee's heartbeat logs the outage.
            is_exceeded = settings.LIMITS and get_count() > self.limit
        if is_exceeded:
            raise RequestError(
                "rate_limit", f"The limit is {self.limit} {self.description} a minute. Wait a minute.", 429
            )

    def _build_cache_key(self, client_key: str) -> str:
        return hash_token(f"{self.description} {client_key} {clock.now():%F %R}")


def _increment_counter(key: str) -> int:
    return 1 if cache.add(key, 1, 120) else cache.incr(key)


def _decrement_counter(key: str) -> None:
    with suppress(Exception):  # The key has expired, or Redis is down.
        cache.decr(key)


NEW_TABLES = RateLimit("new tables from one address", 200)
JOINS = RateLimit("joins from one address", 200)
WRONG_CODES = RateLimit("wrong table codes from one address", 30)
NEW_CLASSES = RateLimit("new classes from one address", 20)
CLASS_JOINS = RateLimit("joins to classes from one address", 1000)
SIGN_UPS = RateLimit("new accounts from one address", 200)
FAILED_SIGN_INS = RateLimit("failed sign-ins for one name", 10)
BROWSER_FAILED_SIGN_INS = RateLimit("failed sign-ins from one browser", 20)
ADDRESS_FAILED_SIGN_INS = RateLimit("failed sign-ins from one address", 100)


slow_request_semaphore = threading.BoundedSemaphore(MAX_SLOW_REQUESTS)
seat_locks: WeakValueDictionary[tuple[str, int | None], threading.Semaphore] = WeakValueDictionary()


@contextmanager
def limit_seat_concurrency(code: str, seat: int | None) -> Iterator[None]:
    """Allow one request per seat and `MAX_SLOW_REQUESTS` in total, so submitted code cannot use every thread."""
    if not connection.in_atomic_block:
        close_old_connections()  # Return the connection to the pool, so that these requests cannot exhaust it.
    with ExitStack() as stack:
        for lock, timeout, detail in (
            (
                slow_request_semaphore,
                0,
                f"The limit is {MAX_SLOW_REQUESTS} hypotheses being tried at once. Try again in a moment.",
            ),
            (seat_locks.setdefault((code, seat), threading.Semaphore()), 2, "The limit is one hypothesis at a time."),
        ):
            if not lock.acquire(timeout=timeout):
                raise RequestError("busy", detail, 429)
            stack.callback(lock.release)
        yield


def build_host_filter(host: RequestIdentity) -> Q:
    """Build a filter for the tables that the account or the browser of `host` created."""
    condition = Q(pk=None)
    if host.user_id:
        condition |= Q(host_user=host.user_id)
    if host.browser:
        condition |= Q(host_browser=host.browser)
    return condition


def reject_if_overloaded() -> None:
    """Raise `RequestError` while `OVERLOADED` is set, so that running games take priority over new tables."""
    is_overloaded = False
    with suppress(Exception):  # Fail open while Redis is down.
        is_overloaded = settings.LIMITS and cache.get(OVERLOADED, False)
    if is_overloaded:
        raise RequestError("site_busy", "The site is too busy to start another table. Try again in a minute.", 429)


def _get_active_episodes() -> EpisodeQuerySet:
    """Return the unfinished tables, except practice games idle for `IDLE_TIMEOUT`, which cause no load."""
    return Episode.objects.filter_unfinished().exclude(
        kind=Episode.Kind.PRACTICE, changed_at__lt=clock.now() - IDLE_TIMEOUT
    )


def check_table_capacity(host: RequestIdentity) -> None:
    """Raise `RequestError` if the quota of the host, the address or the site is reached.

    Practice games count only towards the site's quota, since players abandon them by closing the page.
    """
    if not settings.LIMITS:
        return
    counted_filter = Q(classroom=None) & ~Q(kind=Episode.Kind.PRACTICE)
    counts = _get_active_episodes().aggregate(
        own=Count("pk", filter=counted_filter & build_host_filter(host)),
        address=Count("pk", filter=counted_filter & Q(host_address=hash_token(host.address))),
        site=Count("pk"),
    )
    for count, limit, scope, advice in (
        (counts["own"], MAX_UNFINISHED_PER_HOST, "one account or browser", "Finish or leave one first."),
        (counts["address"], MAX_UNFINISHED_PER_ADDRESS, "one address", "Finish or leave one first."),
        (counts["site"], MAX_UNFINISHED_TABLES, "the whole site", "Try again in a few minutes."),
    ):
        if count >= limit:
            raise RequestError(
                "too_many_tables", f"The limit is {limit:,} unfinished tables for {scope}. {advice}", 429
            )


def check_class_capacity(teacher: RequestIdentity, table_count: int) -> None:
    """Check `table_count` against a separate class quota, since one game may exceed the per-host quota."""
    if not settings.LIMITS:
        return
    unfinished = _get_active_episodes()
    address_tables = unfinished.filter(kind=Episode.Kind.CLASS, host_address=hash_token(teacher.address))
    for count, limit, scope in (
        (address_tables.count(), MAX_CLASS_TABLES_PER_ADDRESS, "the classes of one address"),
        (unfinished.count(), MAX_UNFINISHED_TABLES, "the whole site"),
    ):
        if count + table_count > limit:
            detail = f"The limit is {limit:,} unfinished tables for {scope}. Try again when some have ended."
            raise RequestError("too_many_tables", detail, 429)
