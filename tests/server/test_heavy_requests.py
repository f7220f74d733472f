"""Expensive requests to a real server, whose jobs run in worker processes."""

import io
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import psutil
import pytest
from django.urls import URLResolver, get_resolver

from game.server import admission, workers
from game.services.tables.storage import store
from tests.factories import ADA, create_table, play_to_end, submit_strips_move
from tests.services.classrooms.http_users import HttpUser, create_classroom
from tests.site import wait_until


def iter_view_names(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from iter_view_names(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else prefix)
        else:
            yield f"{prefix}{pattern.name}"


def test_every_route_names_a_view():
    routed_names = {*admission.ROUTES, *admission.POST_ROUTES, *admission.PARAMETER_ROUTES}
    assert routed_names - set(iter_view_names(get_resolver().url_patterns)) == set()


@pytest.mark.parametrize(
    ("method", "url", "expected"),
    [
        ("POST", "/sign-in/", admission.PASSWORDS),
        ("GET", "/sign-in/", None),
        ("GET", "/puzzle/2026-01-01/", admission.PAGES),
        ("GET", "/puzzle/", None),
        ("GET", "/t/code/aid/?%73tep=3&seat=1", admission.PAGES),
        ("GET", "/t/code/aid/?rule=x", None),
        ("POST", "/t/code/move/", None),
        ("GET", "/no-such-page", None),
    ],
)
def test_only_expensive_requests_are_queued(method, url, expected):
    path, _, query = url.partition("?")
    assert admission.get_route({"method": method, "path": path, "query_string": query.encode()}) == expected


@pytest.mark.django_db
def test_every_request_for_a_long_finished_game_is_queued(monkeypatch):
    def get_routes():
        paths = f"/t/{code}/", f"/api/v1/episodes/{code}/"
        return [admission.get_route({"method": "GET", "path": path, "query_string": b""}) for path in paths]

    monkeypatch.setattr(store, "EXPENSIVE_EVENT_COUNT", 1)
    submit_strips_move(code := create_table(ADA), ADA)
    assert get_routes() == [None, None]
    play_to_end(code, ADA)
    assert get_routes() == [admission.PAGES, admission.PAGES]


@contextmanager
def open_request(user, path):
    """Send a request, and disconnect on exit without reading the response."""
    connection = HTTPConnection("127.0.0.1", user.site.port)
    connection.request("GET", path, headers=user.headers)
    try:
        yield connection
    finally:
        connection.close()


@contextmanager
def suspend_simulation_worker(site):
    worker = wait_until(lambda: find_simulation_worker(site))
    worker.suspend()
    try:
        yield worker
    finally:
        with suppress(psutil.NoSuchProcess):
            worker.kill()


def find_simulation_worker(site):
    server = psutil.Process(site.process.pid)
    for child in server.children():
        with suppress(psutil.Error):
            if (
                child.nice() == min(19, server.nice() + workers.SIMULATIONS.niceness)
                and child.status() != psutil.STATUS_ZOMBIE
            ):
                return child
    return None


@pytest.mark.slow
def test_pending_rehearsals_delay_neither_a_real_debrief_nor_shutdown(own_site):
    teacher = HttpUser(own_site, "teacher")
    link = create_classroom(teacher)
    with (
        open_request(teacher, f"{link}data.zip?rehearse=400"),
        open_request(teacher, f"{link}debrief/?rehearse=399"),
        suspend_simulation_worker(own_site),
    ):
        assert [teacher.get(f"{link}{path}").status_code for path in ("debrief/", "data.zip")] == [200, 200]
        assert own_site.kill(signal.SIGTERM) == 0
    assert "ERROR" not in own_site.log.read_text()


@pytest.mark.slow
def test_an_abandoned_request_does_not_block_the_next(own_site):
    teacher = HttpUser(own_site, "teacher")
    link = create_classroom(teacher)
    with (
        open_request(teacher, f"{link}data.zip?rehearse=400") as connection,
        suspend_simulation_worker(own_site) as worker,
    ):
        connection.close()
        assert teacher.get(f"{link}data.zip?rehearse=5").status_code == 200
        assert not worker.is_running()


@pytest.mark.slow
def test_a_rehearsal_survives_a_killed_worker(own_site):
    teacher = HttpUser(own_site, "teacher")
    link = create_classroom(teacher)
    with ThreadPoolExecutor() as pool:
        response = pool.submit(teacher.get, f"{link}data.zip?rehearse=10")
        wait_until(lambda: find_simulation_worker(own_site)).kill()
    assert zipfile.ZipFile(io.BytesIO(response.result().content)).read("participants.csv").count(b"\n") == 11
    assert "ERROR" not in own_site.log.read_text()
