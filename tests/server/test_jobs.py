import asyncio
from functools import partial

import psutil
import pytest
from django.http import HttpRequest

from game.server import jobs
from game.server.workers import Worker
from game.services.tables.errors import RequestError
from tests.server.job_functions import raise_request_error, record_call
from tests.site import wait_until


@pytest.fixture
def worker():
    worker = Worker(niceness=0, timeout_seconds=60)
    yield worker
    worker.kill()


@pytest.fixture
def log_path(tmp_path):
    (path := tmp_path / "calls").touch()
    return path


def build_job(function, worker=None, *, name="job", tag="", version=b""):
    return jobs.WorkerJob(
        function=function, key=jobs.build_key(name, tag=tag), version=version, cost_seconds=1, worker=worker
    )


def run_job(job):
    return asyncio.run(jobs.wait_for_job(job, "a")).result()


def test_identical_requests_share_a_run_that_outlives_the_first_requester(worker, log_path):
    job = build_job(partial(record_call, log_path), worker)

    async def run_scenario():
        first, *others = (asyncio.create_task(jobs.wait_for_job(job, address)) for address in "abc")
        await asyncio.sleep(0)
        first.cancel()
        return [task.result() for task in await asyncio.gather(*others)]

    assert asyncio.run(run_scenario()) == [1, 1]
    assert jobs.get_cached_result(job) == 1


@pytest.mark.slow
def test_abandoned_jobs_are_killed_if_running_and_never_started_if_waiting(worker, log_path):
    async def run_scenario():
        function = partial(record_call, log_path, sleep_seconds=600)
        abandoned_tasks = [
            asyncio.create_task(jobs.wait_for_job(build_job(function, worker, name=n), "a")) for n in "xy"
        ]
        await asyncio.to_thread(wait_until, log_path.read_text)
        for task in abandoned_tasks:
            task.cancel()
        return (await jobs.wait_for_job(build_job(partial(record_call, log_path), worker), "a")).result()

    assert asyncio.run(run_scenario()) == 2
    wait_until(lambda: not psutil.pid_exists(int(log_path.read_text().split()[0])))


@pytest.mark.slow
def test_a_job_is_retried_when_its_worker_is_killed(worker, log_path):
    assert run_job(build_job(partial(record_call, log_path, crash_count=1), worker)) == 2


@pytest.mark.slow
def test_a_job_whose_worker_is_killed_twice_is_a_503_that_is_not_cached(worker, log_path):
    job = build_job(partial(record_call, log_path, crash_count=2), worker)
    with pytest.raises(RequestError, match="interrupted") as raised:
        run_job(job)
    assert (raised.value.status, run_job(job)) == (503, 3)


def test_a_job_is_stopped_at_the_timeout(worker, log_path):
    worker.timeout_seconds = 0.1
    with pytest.raises(RequestError, match=r"limit of 0\.1 seconds"):
        run_job(build_job(partial(record_call, log_path, sleep_seconds=600), worker))
    assert worker.executor is None


def test_a_request_error_from_a_worker_keeps_its_status(worker):
    with pytest.raises(RequestError, match="No such thing") as raised:
        run_job(build_job(raise_request_error, worker))
    assert raised.value.status == 404


def test_a_result_that_is_evicted_while_it_is_computed_is_not_cached(worker, log_path):
    job = build_job(partial(record_call, log_path), worker, tag="class")

    async def run_scenario():
        waiter = asyncio.create_task(jobs.wait_for_job(job, "a"))
        await asyncio.sleep(0)
        jobs.evict_results("class")
        return (await waiter).result()

    assert (asyncio.run(run_scenario()), jobs.get_cached_result(job)) == (1, None)


def test_the_cache_is_bounded_in_bytes():
    large_jobs = [build_job(partial(bytes, jobs.CACHE_BYTES // 3), name=index) for index in range(4)]
    for job in large_jobs:
        jobs.get_result(HttpRequest(), job)
    assert [jobs.get_cached_result(job) is not None for job in large_jobs] == [False, False, True, True]


def test_a_cached_result_is_used_only_for_its_version(log_path):
    versions = [build_job(partial(record_call, log_path), version=version) for version in (b"1", b"1", b"2")]
    assert [jobs.get_result(HttpRequest(), job) for job in versions] == [1, 1, 2]
