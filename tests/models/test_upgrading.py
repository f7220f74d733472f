"""Migration of the first release's presets and leaderboards."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.site import Site

RELEASE_SQL_PATH = Path(__file__).parents[1] / "stored/0.1.0/site.sql"


def test_migrations_add_race_do_not_restore_a_deleted_preset_and_merge_agent_ratings(tmp_path):
    with closing(sqlite3.connect(tmp_path / "eleusis.sqlite3")) as database, database:
        database.executescript(RELEASE_SQL_PATH.read_text())
        database.execute("UPDATE game_preset SET name = 'ours' WHERE name = 'closed-shop'")
        database.executemany(
            "INSERT INTO game_rating (kind, name, games, total, squares, user_id, revision_id)"
            " VALUES ('agent', ?, ?, ?, 0, 1, 1)",
            [("ada/old", 1, 10), ("ada/new", 3, 150)],
        )
    with Site(tmp_path) as site:
        presets = {preset["name"]: preset for preset in site.call_api("presets/")}
        (entry,) = site.call_api("leaderboard/?preset=quick")["entries"]
    assert (presets["race"]["playNow"], presets["quick"]["revision"], "closed-shop" in presets) == (True, 1, False)
    assert (entry["name"], entry["games"], entry["score"]) == ("ada/new", 4, pytest.approx(40))


def test_the_preset_of_a_deleted_bank_is_removed_and_play_now_moves_to_another(tmp_path):
    with closing(sqlite3.connect(tmp_path / "eleusis.sqlite3")) as database, database:
        database.executescript(RELEASE_SQL_PATH.read_text())
        database.execute("DELETE FROM game_bank")
        database.execute("UPDATE game_preset SET play_now = 0 WHERE game = 'cards'")
        database.execute("UPDATE game_preset SET play_now = 1 WHERE name = 'bank'")
        database.execute("UPDATE game_episode SET revision_id = 9 WHERE code = '8gbdr84h85ep3n'")
    with Site(tmp_path) as site:
        presets = {
            preset["name"]: preset["playNow"] for preset in site.call_api("presets/") if preset["game"] == "cards"
        }
        assert site.http.get("/t/8gbdr84h85ep3n/review/").status_code == 200
    assert presets == {"easy": True, "medium": False, "hard": False}
