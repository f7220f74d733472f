import asyncio
import threading

import pytest
from django.core.cache import cache

from game.realtime import overload
from game.server.threads import DatabaseThreadPool
from game.services.tables.errors import RequestError
from tests.factories import ADA, create_table, submit_strips_move

pytestmark = pytest.mark.django_db


@pytest.fixture
def gauge(monkeypatch):
    """A gauge of one single-thread pool, with a frozen clock and an overload flag that does not expire."""
    monkeypatch.setattr(overload, "monotonic", lambda: 0)
    monkeypatch.setattr(overload, "FLAG_TTL_SECONDS", None)
    return overload.OverloadMonitor([DatabaseThreadPool("test", 1)])


@pytest.fixture
def take_samples(gauge, monkeypatch):
    """Sample the pool while its thread is blocked or idle. Neither result depends on the machine's speed."""

    async def sample_pool(is_blocked, sample_count):
        monkeypatch.setattr(overload, "SLOW_SECONDS", 0 if is_blocked else None)
        release = threading.Event()
        if is_blocked:
            gauge.queues[0].executor.submit(release.wait)
        try:
            for _ in range(sample_count):
                await gauge.sample()
        finally:
            release.set()

    def take_samples(*, slow=0, fast=0):
        asyncio.run(sample_pool(True, slow))
        asyncio.run(sample_pool(False, fast))

    return take_samples


def test_recently_overloaded_site_refuses_after_three_slow_samples(take_samples):
    take_samples(slow=7, fast=overload.SAMPLE_COUNT)
    cache.clear()
    take_samples(slow=2)
    assert create_table(ADA)
    take_samples(slow=1)
    with pytest.raises(RequestError, match="too busy"):
        create_table("open")


def test_lower_threshold_expires(take_samples, monkeypatch):
    take_samples(slow=7, fast=overload.SAMPLE_COUNT)
    cache.clear()
    monkeypatch.setattr(overload, "monotonic", lambda: overload.COOLDOWN_SECONDS)
    take_samples(slow=3)
    assert create_table(ADA)


def test_blocked_pool_is_still_sampled(take_samples):
    take_samples(slow=overload.SAMPLE_COUNT)
    with pytest.raises(RequestError, match="too busy"):
        create_table("open")


def test_burst_of_work_refuses_no_table(take_samples):
    take_samples(slow=6, fast=overload.SAMPLE_COUNT)
    assert create_table(ADA)


def test_overloaded_site_refuses_new_tables_and_accepts_moves(take_samples, settings):
    running_code = create_table(ADA)
    take_samples(slow=7)
    with pytest.raises(RequestError, match="too busy to start another table"):
        create_table("open")
    assert submit_strips_move(running_code, ADA).episode.turn == 2
    settings.LIMITS = False
    assert create_table("open")
