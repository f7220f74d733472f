"""The front page and the daily puzzle on a large database: python -m tests.benchmarks.daily [EPISODES]

The site has that many episodes, and as many attempts at today's puzzle. The visitor has a streak of 1,000 days.
"""

import sqlite3
import statistics
import sys
import tempfile
from contextlib import closing

import psutil

from tests.benchmarks.pages import populate_database
from tests.benchmarks.playing import measure_seconds
from tests.site import PASSWORD, Agent, Site

NUMBERS = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ?)"
ATTEMPTS = """INSERT INTO game_attempt
    (daily_id, browser, user_id, moves, events, hinted, counts, finished, solved, time_zone)"""
STREAK = 1000
REQUESTS = 50


def add_attempts(path, count):
    with closing(sqlite3.connect(path, timeout=60)) as db, db:
        today, setup = db.execute("SELECT day, setup FROM game_daily").fetchone()
        earlier_date_sql = f"date('{today}', -n || ' days')"
        db.execute(
            f"{NUMBERS} INSERT INTO game_daily (day, setup) SELECT {earlier_date_sql}, ? FROM c", [STREAK, setup]
        )
        db.execute(
            f"{NUMBERS} {ATTEMPTS} SELECT {earlier_date_sql}, 'own', 1, 4, '[]', 0, 1, 1, 1, 'UTC' FROM c", [STREAK]
        )
        db.execute(f"{NUMBERS} {ATTEMPTS} SELECT ?, n, NULL, 1 + n % 8, '[]', 0, 1, 1, 1, 'UTC' FROM c", [count, today])
        return today


def measure_page(site, name, path):
    """Print the median time, and the server's CPU time, which a busy machine disturbs less."""
    server = psutil.Process(site.process.pid)
    site.http.get(path)
    before = sum(server.cpu_times()[:2])
    times = [measure_seconds(lambda: site.http.get(path).raise_for_status()) for _ in range(REQUESTS)]
    cpu = (sum(server.cpu_times()[:2]) - before) / REQUESTS
    print(f"{name:32}{1000 * statistics.median(times):8.1f}{1000 * cpu:8.1f}")


def main(episodes):
    with tempfile.TemporaryDirectory() as directory, Site(directory, ELEUSIS_LIMITS="on") as site:
        rated = Agent(site, site.call_api("rated/", {"agent": "a"}, account=site.create_account("boss")))
        rated.play_out()
        site.http.get("/puzzle/")
        form = {"username": "boss", "password": PASSWORD, "csrfmiddlewaretoken": site.http.cookies["csrftoken"]}
        site.http.post("/sign-in/", data=form)
        print(f"{'Milliseconds':32}{'median':>8}{'CPU':>8}")
        measure_page(site, "The front page, new database", "/")
        populate_database(site.directory / "eleusis.sqlite3", rated.id, episodes)
        today = add_attempts(site.directory / "eleusis.sqlite3", episodes)
        assert f"{STREAK:,} days" in site.http.get("/").text
        measure_page(site, "The front page", "/")
        measure_page(site, "The puzzle", "/puzzle/")
        site.http.post(f"/puzzle/{today}/give-up/", data={"csrfmiddlewaretoken": site.http.cookies["csrftoken"]})
        assert f"{episodes + 1:,} players" in site.http.get("/puzzle/").text
        measure_page(site, "Its end, with the histogram", "/puzzle/")
        site.http.cookies.clear()
        measure_page(site, "The front page, as a new guest", "/")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
