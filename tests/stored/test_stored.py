"""Data stored by each release must load without loss in every later one. A release's directory is immutable."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.services.classrooms.http_users import HttpUser
from tests.site import Agent, Site

pytestmark = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("*.*.*/")), ids=lambda path: path.name
)


def assert_contains_stored_values(data, stored_path):
    """A later release may add columns to a class's data, but must keep every stored value."""
    current_zip, stored_zip = ZipFile(io.BytesIO(data)), ZipFile(stored_path)
    for name in ("participants.csv", "seats.csv", "moves.csv"):
        current_rows, stored_rows = (
            list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))
            for archive in (current_zip, stored_zip)
        )
        assert stored_rows
        assert all(
            current_row.items() >= row.items() for current_row, row in zip(current_rows, stored_rows, strict=True)
        )


def test_a_database_opens_with_its_finished_and_live_games_and_its_bank(release, tmp_path):
    with closing(sqlite3.connect(tmp_path / "eleusis.sqlite3")) as database:
        database.executescript((release / "site.sql").read_text())
    tables = json.loads((release / "tables.json").read_text())
    with Site(tmp_path) as site:
        for game, code in tables["finished"].items():
            assert site.call_api(f"episodes/{code}/replay/") == json.loads(
                (release / f"{game}.replay.json").read_text()
            )
            assert site.http.get(f"/t/{code}/review/").status_code == 200
        for seat_credentials in tables["live"]:
            assert Agent(site, seat_credentials).play_out()["results"]["reason"] in ("complete", "exhausted")
        assert site.create_table(["open"], game="cards", preset="bank", account="token-of-ada")["id"]
        if link := tables.get("class"):
            assert_contains_stored_values(
                HttpUser(site, "teacher").get(f"{link}data.zip").content, release / "class.zip"
            )
        if puzzle_url := tables.get("daily"):
            assert 'name="turn" value="2"' in HttpUser(site, "Student 1").get(puzzle_url).text


def test_replays_verify(release, tmp_path):
    replays = list(release.glob("*.replay.json"))
    result = Site(tmp_path).run_management_command("replay", "verify", *replays)
    assert (result.returncode, len(result.stdout.splitlines())) == (0, len(replays)), result.stderr


def test_a_finished_benchmark_run_is_read_and_not_played_again(release, tmp_path):
    run = shutil.copytree(release / "run", tmp_path / "run")
    result = Site(tmp_path).run_management_command("eval", "-m", "bot", "-n", "1", "--out", run)
    assert result.returncode == 0, result.stderr
    assert (run / "episodes.jsonl").read_bytes() == (release / "run/episodes.jsonl").read_bytes()


def test_every_benchmark_run_is_reported_with_its_transcripts(release, tmp_path):
    runs = list(release.glob("*run"))
    result = Site(tmp_path).run_management_command("report", *runs, "--out", tmp_path / "report")
    pages = [page.read_text() for page in (tmp_path / "report/episodes").iterdir()]
    assert ['class="felt"' in page for page in pages] == [True] * len(runs), result.stderr
