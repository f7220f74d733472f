"""Another writer's delay while an admin deletes a preset: python -m tests.benchmarks.preset_deletion [EPISODES]"""

import re
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.benchmarks.playing import measure_seconds
from tests.site import PASSWORD, Agent, Site


def copy_episode(path, code, copy_count):
    """Insert `copy_count` copies of an episode's row, and return the id of its preset."""
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        names = [row[1] for row in database.execute("PRAGMA table_info(game_episode)")]
        columns = ", ".join(f'"{name}"' for name in names if name not in ("id", "code"))
        database.execute(
            "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?) "
            f"INSERT INTO game_episode (code, {columns}) "
            f"SELECT 'copy' || n, {columns} FROM numbers, (SELECT * FROM game_episode WHERE code = ?)",
            [copy_count, code],
        )
        query = "SELECT preset_id FROM game_revision WHERE id = (SELECT revision_id FROM game_episode WHERE code = ?)"
        return database.execute(query, [code]).fetchone()[0]


def submit_form(site, path, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', site.http.get(path).text)[1]
    response = site.http.post(path, data={**fields, "csrfmiddlewaretoken": token})
    assert response.status_code == 302, response.text


def main(episode_count):
    with tempfile.TemporaryDirectory() as directory, Site(directory) as site:
        token = site.create_account("admin", staff=True)
        agent = Agent(site, site.call_api("rated/", {"agent": "agent", "preset": "quick"}, account=token))
        agent.play_out()
        preset_id = copy_episode(site.directory / "eleusis.sqlite3", agent.id, episode_count)
        submit_form(site, "/sign-in/", username="admin", password=PASSWORD)

        def create_table():
            site.create_table(["open"], game="puzzle")

        create_table()
        with ThreadPoolExecutor(1) as executor:
            path = f"/admin/game/preset/{preset_id}/delete/"
            deletion = executor.submit(measure_seconds, lambda: submit_form(site, path, post="yes"))
            delays = []
            while not deletion.done():
                delays.append(measure_seconds(create_table))
                time.sleep(0.05)
        print(f"Deletion: {deletion.result():.1f} s.")
        print(f"Slowest of {len(delays)} other writes: {max(delays) * 1000:.0f} ms.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
