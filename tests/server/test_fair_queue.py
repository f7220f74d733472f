import asyncio

import pytest

from game.server import fair_queue
from game.server.fair_queue import FairQueue
from game.services.tables.errors import RequestError


async def hold_slot(queue, address, order, *, cost_seconds=1, seconds=0.002):
    async with queue.acquire(address, cost_seconds):
        order.append(address)
        await asyncio.sleep(seconds)


def test_a_new_address_goes_before_the_backlog_of_a_busy_one():
    async def run_scenario():
        queue, order = FairQueue(), []
        await asyncio.gather(*(hold_slot(queue, address, order) for address in "aaaab"))
        return order

    assert asyncio.run(run_scenario()) == list("abaaa")


def test_only_the_address_over_its_pending_cost_is_refused():
    async def run_scenario():
        queue, order = FairQueue(), []
        requests = [hold_slot(queue, address, order, cost_seconds=25) for address in "aaab"]
        results = await asyncio.gather(*requests, return_exceptions=True)
        await hold_slot(queue, "a", order, cost_seconds=1000)  # With nothing pending, any cost is accepted.
        return [result and result.status for result in results], order

    assert asyncio.run(run_scenario()) == ([None, None, 429, None], list("abaa"))


def test_cancelled_and_timed_out_requests_leak_no_slot(monkeypatch):
    monkeypatch.setattr(fair_queue, "WAIT_TIMEOUT_SECONDS", 0.02)

    async def run_scenario():
        queue, order = FairQueue(), []
        running, waiting = (asyncio.create_task(hold_slot(queue, address, order, seconds=60)) for address in "ab")
        await asyncio.sleep(0)
        waiting.cancel()
        with pytest.raises(RequestError, match="busy"):
            await hold_slot(queue, "c", order)
        running.cancel()
        monkeypatch.undo()
        await hold_slot(queue, "d", order)
        return order

    assert asyncio.run(run_scenario()) == ["a", "d"]


def test_a_slot_is_unavailable_during_its_cooldown():
    async def run_scenario():
        queue, get_time = FairQueue(cooldown_ratio=2), asyncio.get_running_loop().time
        started_at = get_time()
        await hold_slot(queue, "a", [], seconds=0.02)
        async with queue.acquire("b", 1):
            return get_time() - started_at

    assert asyncio.run(run_scenario()) > 0.055
