"""Operational behavior: static file caching, damaged data, resource exhaustion, health checks and listening."""

import errno
import json
import re
import resource
import socket
import sqlite3
import sys
import time
from contextlib import closing
from unittest.mock import Mock

import httpx
import psutil
import pytest
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from pydantic_monty import Monty
from twisted.internet import tcp
from twisted.logger import Logger

from eleusis_site.environment import hash_static_files
from game.management.commands import serve
from game.realtime.referee import HEARTBEAT_KEY
from game.server.file_limit import report_dropped_connections
from game.server.host_faults import get_fault_cause, report_fault
from tests.site import Site, build_legal_move


def test_a_static_file_is_compressed_and_cached_for_a_year(site):
    script = site.http.get(re.search(r'"(/static/\w{10}/site/live.js)"', site.http.get("/").text)[1])
    assert "htmx.process" in script.text
    assert script.headers["Content-Encoding"] == "gzip"
    assert script.headers["Cache-Control"] == "max-age=31536000, public, immutable"


def test_a_change_to_any_static_file_changes_the_static_hash(tmp_path):
    (tmp_path / "live").mkdir()
    (tmp_path / "live/dom.js").write_text("old")
    old_hash = hash_static_files(tmp_path)
    (tmp_path / "live/dom.js").write_text("new")
    assert hash_static_files(tmp_path) != old_hash


@pytest.mark.parametrize(("path", "status"), [("/u/a%00/", 404), ("/admin/game/episode/?kind__exact=%00", 400)])
def test_a_nul_never_reaches_the_database(site, path, status):
    response = site.http.get(path)
    assert (response.status_code, "NUL" in response.text) == (status, True)


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("secret.key", b"", "secret.key is empty"),
        ("eleusis.sqlite3", b"SQLite format 3\0cut", "restore it from a backup"),
    ],
)
def test_a_damaged_file_is_named_without_a_traceback(tmp_path, name, content, expected_message):
    (tmp_path / name).write_bytes(content)
    result = Site(tmp_path).run_management_command("serve", "--port", "0")
    assert (result.returncode, expected_message in result.stderr, "Traceback" in result.stderr) == (1, True, False)


def test_serve_creates_the_data_directory_when_the_secret_key_is_in_the_environment(tmp_path):
    data_directory = tmp_path / "not" / "yet"
    with Site(tmp_path, ELEUSIS_DATA_DIR=str(data_directory), ELEUSIS_SECRET_KEY="k" * 50) as site:
        assert site.http.get("/").status_code == 200
    assert data_directory.stat().st_mode & 0o777 == 0o700


def test_a_database_that_is_damaged_past_its_first_tables_is_named_too(site, tmp_path):
    with closing(sqlite3.connect(site.directory / "eleusis.sqlite3")) as source_database:
        source_database.execute("VACUUM INTO ?", [str(tmp_path / "eleusis.sqlite3")])
    with closing(sqlite3.connect(tmp_path / "eleusis.sqlite3")) as database_copy:
        pages = database_copy.execute("SELECT rootpage FROM sqlite_master WHERE tbl_name LIKE 'game_%'").fetchall()
    with (tmp_path / "eleusis.sqlite3").open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * 4096)
            file.write(bytes(4096))
    result = Site(tmp_path).run_management_command("serve", "--port", "0")
    assert ("restore it from a backup" in result.stderr, "Traceback" in result.stderr) == (True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's /dev/full.")
def test_a_full_disk_in_a_benchmark_names_the_directory(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/summary.json.draft").symlink_to("/dev/full")
    result = Site(tmp_path).run_management_command("eval", "-m", "bot", "-n", "1", "--out", str(tmp_path / "run"))
    assert f"Cannot write to {tmp_path / 'run'}: No space left on device." in result.stderr


def test_a_non_numeric_selected_row_id_is_refused(admin_client):
    form = {"action": "restore_defaults", "_selected_action": "x"}
    assert admin_client.post("/admin/game/preset/", form).status_code == 400


@pytest.mark.django_db
def test_a_full_disk_is_named_to_the_player_the_log_and_the_monitor(client, caplog):
    def reject_writes(execute, sql, *arguments):
        if sql.startswith("INSERT"):
            raise OperationalError("database or disk is full")
        return execute(sql, *arguments)

    cache.set(HEARTBEAT_KEY, True)
    assert client.get("/healthz").status_code == 200
    with connection.execute_wrapper(reject_writes):
        error_response = client.post("/play/")
    health = client.get("/healthz")
    assert (error_response.status_code, health.status_code, health.json()["fault"]) == (503, 503, "the disk is full")
    assert ("the disk is full" in error_response.text, "the disk is full" in caplog.text) == (True, True)


@pytest.mark.django_db
def test_health_names_a_fault_for_as_long_as_it_lasts_and_also_when_it_blocks_the_referee(client, monkeypatch):
    def get_health_at(seconds, *, failure=False, referee=True):
        monkeypatch.setattr(time, "time", lambda: started_at + seconds)
        cache.set(HEARTBEAT_KEY, referee)
        if failure:
            report_fault(OperationalError("database is locked"))
        return (response := client.get("/healthz")).status_code, response.json().get("fault")

    started_at, locked_status = time.time(), (503, "another program has locked the database")
    assert get_health_at(0, failure=True) == get_health_at(9, failure=True) == get_health_at(11) == locked_status
    assert get_health_at(28, referee=False) == locked_status
    assert get_health_at(29) == (200, None)


def test_file_descriptor_exhaustion_is_found_in_the_exception_chain():
    error = RuntimeError("The sandbox did not start.")
    assert get_fault_cause(error) == ""
    error.__cause__ = OSError(errno.EMFILE, "Too many open files")
    assert "no more files" in get_fault_cause(error)


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's prlimit.")
def test_a_socket_and_a_page_report_file_descriptor_exhaustion_and_the_game_continues(own_site):
    agent = own_site.join(own_site.create_table(["open", *["openbook"] * 4]))
    process = psutil.Process(own_site.process.pid)
    limits = process.rlimit(resource.RLIMIT_NOFILE)
    with agent.open_socket() as socket:
        move = json.dumps(build_legal_move(json.loads(socket.recv(20))))
        process.rlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        socket.send(move)
        assert "the database file cannot be opened" in json.loads(socket.recv(20))["detail"]
        page = own_site.http.get("/rules/")
        assert (page.status_code, "files" in page.text) == (503, True)
        process.rlimit(resource.RLIMIT_NOFILE, limits)
        socket.send(move)
        assert json.loads(socket.recv(20))["turn"] == 2
    assert "raised OperationalError, because the database file cannot be opened" in own_site.log.read_text()


def test_a_connection_that_is_dropped_for_lack_of_files_is_logged(caplog):
    """Run Twisted's accept loop on a listener whose `accept` raises `EMFILE`."""
    listener = Mock(accept=Mock(side_effect=OSError(errno.EMFILE, "Too many open files")))
    assert not list(
        tcp._accept(Logger(observer=report_dropped_connections), [1], listener, tcp._NullFileDescriptorReservation())
    )
    assert "no more files or sockets" in caplog.text


def test_a_sandbox_that_cannot_start_for_lack_of_file_descriptors_is_a_host_fault():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with Monty(max_processes=2) as pool, pool.checkout():
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        try:
            with pytest.raises(RuntimeError) as raised, pool.checkout():
                pass
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert "no more files" in get_fault_cause(raised.value)


@pytest.mark.parametrize(("options", "address"), [([], "http://172.17.0.2:8000"), (["--in-container"], "")])
def test_a_containers_own_address_is_kept_out_of_invitations(settings, monkeypatch, options, address):
    listener = Mock(family=socket.AF_INET, getsockname=lambda: ("0.0.0.0", 8000))
    monkeypatch.setattr(serve, "_create_listener", lambda host, port: listener)
    monkeypatch.setattr(serve, "_find_lan_address", lambda: "172.17.0.2")
    monkeypatch.setattr(serve, "prepare_database", Mock(side_effect=CommandError))
    settings.LAN_URL = ""
    with pytest.raises(CommandError):
        call_command("serve", *options)
    assert address == settings.LAN_URL


def test_the_site_can_listen_on_ipv6(tmp_path):
    try:
        with socket.create_server(("::1", 0), family=socket.AF_INET6) as probe:
            port = probe.getsockname()[1]
    except OSError:
        pytest.skip("This machine has no IPv6 loopback.")
    site = Site(tmp_path)
    site.port = port
    site.start("--host", "::1")
    try:
        assert f"http://[::1]:{port}/" in site.log.read_text()
        assert httpx.get(f"http://[::1]:{port}/rules/", trust_env=False, timeout=40).status_code == 200
    finally:
        site.kill()
