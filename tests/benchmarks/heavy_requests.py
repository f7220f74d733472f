"""A bystander's game beside each expensive load: python -m tests.benchmarks.heavy_requests [SCENARIO ...]

Each scenario starts its own site with the limits on. Memory is the peak sum of the RSS of the server and its workers.
The exit status is 1 if any scenario misses a target.
"""

import itertools
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx
import psutil

from tests.services.classrooms.http_users import HttpUser, create_classroom
from tests.site import PASSWORD, Site, build_legal_move

DURATION_SECONDS = 15
MAX_P95_SECONDS = 0.1
MAX_MEMORY_BYTES = 500_000_000
LARGEST = {"rounds": 60, "machines": 6, "testEvery": 2, "testStrips": 12, "catalogue": "frontier"}
LARGEST_FORM = {f"t{number}-{name}": value for number in (1, 2) for name, value in LARGEST.items()}


def create_rehearsal_load(site, get_query, form, timeout=None):
    teacher = HttpUser(site, "teacher")
    link = create_classroom(teacher, **form)
    return lambda client, index: client.get(f"{link}{get_query(index)}", headers=teacher.headers, timeout=timeout)


def create_replay_load(site, get_path):
    table = site.create_table(["open", *["openbook"] * 4], config=LARGEST)
    site.join(table).play_out_by_socket()
    return lambda client, index: client.get(f"/t/{table['id']}/{get_path(index)}")


def create_puzzle_load(site):
    today = datetime.now(UTC).date()
    return lambda client, index: client.get(f"/puzzle/{today - timedelta(days=2 + index % 360)}/")


def create_sign_in_load(site):
    site.create_account("ada")
    headers, form = HttpUser(site, "ada").headers, {"username": "ada", "password": PASSWORD}
    return lambda client, index: client.post("/sign-in/", data=form, headers=headers)


SCENARIOS = {
    "idle": (0, lambda site: None),
    "rehearsal": (10, lambda site: create_rehearsal_load(site, lambda _: "data.zip?rehearse=150", {})),
    "largest-rehearsals": (
        10,
        lambda site: create_rehearsal_load(
            site, lambda index: f"data.zip?rehearse={(15, 10, 150)[index % 3]}", LARGEST_FORM | {"games": 1}
        ),
    ),
    "abandoned-rehearsals": (
        6,
        lambda site: create_rehearsal_load(site, lambda index: f"data.zip?rehearse={400 - index % 200}", {}, 1),
    ),
    "replay-file": (10, lambda site: create_replay_load(site, lambda _: "replay.json")),
    "replay-steps": (10, lambda site: create_replay_load(site, lambda index: f"replay/{540 - index % 540}/")),
    "reviews": (10, lambda site: create_replay_load(site, lambda index: f"review/?seat={index % 5}")),
    "finished-table": (10, lambda site: create_replay_load(site, lambda _: "")),
    "past-puzzles": (10, create_puzzle_load),
    "sign-ins": (40, create_sign_in_load),
}
"""The client count, and a function that prepares the site and returns `send_request(client, index)`."""


def run_client(site, send_request, indexes, statuses, stop):
    with httpx.Client(base_url=site.url, timeout=None, trust_env=False, verify=False) as client:
        while not stop.is_set():
            try:
                statuses.append(send_request(client, next(indexes)).status_code)
            except httpx.TimeoutException:
                statuses.append("abandoned")
            except httpx.TransportError:
                if not stop.is_set():
                    raise


def measure_memory(site):
    server, byte_count = psutil.Process(site.process.pid), 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):
            byte_count += process.memory_info().rss
    return byte_count


def play_as_bystander(site, agent):
    """Return the duration of each move, the status of each Play now, and the peak memory."""
    durations, play_statuses, peak_bytes = [], [], 0
    observation, deadline = agent.observe(0), time.monotonic() + DURATION_SECONDS
    while time.monotonic() < deadline:
        started_at = time.perf_counter()
        agent.choose_move(build_legal_move(observation))
        observation = agent.observe(observation["turn"])
        durations.append(time.perf_counter() - started_at)
        if len(durations) % 10 == 1:
            play_statuses.append(HttpUser(site, f"Guest {len(durations)}").post("/play/").status_code)
        peak_bytes = max(peak_bytes, measure_memory(site))
        time.sleep(0.1)
    return durations, play_statuses, peak_bytes


def run_scenario(name):
    client_count, prepare = SCENARIOS[name]
    with tempfile.TemporaryDirectory() as directory, Site(directory, ELEUSIS_LIMITS="on") as site:
        send_request, statuses, stop, indexes = prepare(site), [], threading.Event(), itertools.count()
        agent = site.join(site.create_table(["open", *["openbook"] * 4], config={"rounds": 60, "machines": 4}))
        with ThreadPoolExecutor(client_count + 1) as pool:
            clients = [
                pool.submit(run_client, site, send_request, indexes, statuses, stop) for _ in range(client_count)
            ]
            try:
                durations, play_statuses, peak_bytes = play_as_bystander(site, agent)
            finally:
                stop.set()
                stopping_at = time.perf_counter()
                site.kill(signal.SIGTERM)
            shutdown_seconds = time.perf_counter() - stopping_at
        for client in clients:
            client.result()
        assert "ERROR" not in site.log.read_text(), site.log.read_text()
    p95, started_count = statistics.quantiles(durations, n=20)[-1], play_statuses.count(302)
    is_met = p95 < MAX_P95_SECONDS and peak_bytes < MAX_MEMORY_BYTES and started_count == len(play_statuses)
    print(
        f"{name:21} move {1000 * statistics.median(durations):4.0f} ms, p95 {1000 * p95:4.0f} ms; "
        f"Play now {started_count}/{len(play_statuses)}; {peak_bytes / 1e6:3.0f} MB; SIGTERM {shutdown_seconds:.1f} s; "
        f"{'ok' if is_met else 'MISSED'}; the load's responses: {dict(Counter(statuses))}",
        flush=True,
    )
    return is_met


if __name__ == "__main__":
    results = [run_scenario(name) for name in sys.argv[1:] or SCENARIOS]
    sys.exit(0 if all(results) else 1)
