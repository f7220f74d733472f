"""Every page, form, API call and command, on a new site and a large one: python -m tests.benchmarks.pages [EPISODES]"""

import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from functools import partial

import httpx

from tests.benchmarks.journeys import JOURNEYS, RequestTimer
from tests.benchmarks.playing import BOTS, measure_seconds
from tests.services.classrooms.http_users import HttpUser, create_classroom
from tests.site import PASSWORD, Agent, Site

PATHS = """
/ /levels/ /house/ /new/ /rules/ /leaderboard/ /u/boss/ /u/boss/?before=2000 /account/ /healthz /t/{live}/ /t/{done}/
/t/{done}/replay/20/ /t/{done}/replay/20/?seat=1 /t/{done}/aid/?step=1&seat=1 /t/{done}/review/ /t/{done}/replay.json
/api/v1/ /api/v1/schema/ /api/v1/episodes/ /api/v1/episodes/?status=live /api/v1/episodes/?game=cards
/api/v1/episodes/{done}/ /api/v1/leaderboard/ /api/v1/presets/ /api/v1/catalogues/frontier/
/admin/ /admin/game/preset/ /admin/game/preset/1/change/ /admin/game/preset/2/delete/ /admin/game/episode/
/admin/game/episode/?kind__exact=rated /admin/game/episode/?game__exact=cards /admin/game/episode/?q=boss
/admin/game/episode/live/ /admin/game/user/ /admin/game/user/1/delete/ /admin/game/episode/?q=copy77 /hosting/
/t/{live}/invitation.svg /sign-in/ /sign-up/ /account/policies/new/ /new/?game=cards /rules/cards/ /t/{done}/calls/
/t/{cards}/ /t/{cards}/review/ /t/{cards}/replay/3/ /api/v1/episodes/{done}/replay/ /admin/game/bank/
/admin/game/languagemodel/ /admin/game/user/?q=user77 /classes/ /puzzle/ /puzzle/past/
"""
COMMANDS = """
--help
simulate --episodes 1
replay verify {directory}/replay.json
cards judge {directory}/pairs
eval --help
eval -m bot -n 1 --out {directory}/run
compare {directory}/run {directory}/run
"""


def copy_rows(db, table, where, count, **changes):
    """Copy some rows `count` times. Each change is SQL, in which `n` numbers the copy."""
    names = [row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "id" or "id" in changes]
    values = ", ".join(changes.get(name, f'"{name}"') for name in names)
    numbers = f"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {count})"
    columns = ", ".join(f'"{name}"' for name in names)
    db.execute(f"{numbers} INSERT INTO {table} ({columns}) SELECT {values} FROM c, {table} WHERE {where}")


def populate_database(path, code, episodes):
    """Copy one finished rated game, with its seats, all as one account's. Add an entrant for every twenty.

    Every other copy is made a level: a thousand of those stay the account's, and the rest become guests'.
    """
    with closing(sqlite3.connect(path, timeout=60)) as db, db:
        (pk,) = db.execute("SELECT id FROM game_episode WHERE code = ?", [code]).fetchone()
        copy = partial(copy_rows, db)
        copy("game_episode", f"id = {pk}", episodes, id="n + 1000", code="'copy' || n")
        db.execute("UPDATE game_episode SET level = 1 + id / 2 % 6 WHERE id > 1000 AND id % 2")
        db.execute("UPDATE game_episode SET host_user_id = NULL, host_browser = id WHERE id > 3000 AND level")
        copy("game_seat", f"episode_id = {pk}", episodes, episode_id="n + 1000")
        copy("game_user", "id = 1", episodes // 20, id="n + 1000", username="'user' || n")
        copy("game_rating", "id = 1", episodes // 20, user_id="n + 1000", games="1 + n % 30", total="n * 37 % 900")


def add_classes_and_attempts(path, episodes):
    """Add a class of 40 for every fifty episodes, and an attempt at the daily puzzle for each."""
    with closing(sqlite3.connect(path, timeout=60)) as db, db:
        copy = partial(copy_rows, db)
        copy("game_classroom", "id = 1", episodes // 50, id="n + 1000", code="'copy' || n", teacher_browser="n")
        students = {"classroom_id": "1001 + (n - 1) / 40", "number": "n", "browser": "n"}
        copy("game_participant", "id = 1", episodes // 50 * 40, **students)
        copy("game_attempt", "id = 1", episodes, browser="n", moves="1 + n % 8", solved="n % 2")


def measure_requests(site, paths):
    times = {
        path: statistics.median(
            measure_seconds(lambda path=path: site.http.get(path).raise_for_status()) for _ in range(7)
        )
        for path in paths
    }
    times["POST /api/v1/episodes/"] = statistics.median(
        measure_seconds(lambda: site.create_table(["open", *BOTS])) for _ in range(7)
    )
    form = {"csrfmiddlewaretoken": site.http.cookies["csrftoken"]}
    times["POST /play/ (as that account)"] = statistics.median(
        measure_seconds(lambda level=level: site.http.post("/play/", data=form | {"level": level}))
        for level in range(1, 6)
    )
    with httpx.Client(base_url=site.url, trust_env=False) as guest:
        times["/ (as a guest)"] = statistics.median(
            measure_seconds(lambda: guest.get("/").raise_for_status()) for _ in range(7)
        )
    timer = RequestTimer(site)
    for journey in JOURNEYS * 3:
        journey(timer)
    return times | {request: statistics.median(seconds) for request, seconds in timer.seconds.items()}


def main(episodes):
    with tempfile.TemporaryDirectory() as directory, Site(directory, ELEUSIS_LIMITS="on") as site:
        token = site.create_account("boss", staff=True)
        rated = Agent(site, site.call_api("rated/", {"agent": "a"}, account=token))
        done = site.join(site.create_table(["open", *BOTS], preset="frontier", config={"rounds": 24}))
        cards = site.join(site.create_table(["open"], game="cards", config={"maxTurns": 30}))
        rated.play_out(), done.play_out(), cards.play_out()
        site.http.get("/sign-in/")
        form = {"username": "boss", "password": PASSWORD, "csrfmiddlewaretoken": site.http.cookies["csrftoken"]}
        site.http.post("/sign-in/", data=form)
        paths = PATHS.format(
            done=done.id, cards=cards.id, live=site.join(site.create_table(["open", *BOTS])).id
        ).split()
        HttpUser(site, "Ada").submit_user_form(create_classroom(HttpUser(site, "teacher")), label="Ada")
        baseline_times = measure_requests(site, paths)
        populate_database(site.directory / "eleusis.sqlite3", rated.id, episodes)
        add_classes_and_attempts(site.directory / "eleusis.sqlite3", episodes)
        time.sleep(2)
        print(f"{'Median ms':52}{'new':>8}{episodes:>10,}")
        for path, seconds in measure_requests(site, paths).items():
            print(f"{path:52}{1000 * baseline_times[path]:8.0f}{1000 * seconds:10.0f}")
        (site.directory / "replay.json").write_bytes(site.http.get(f"/t/{done.id}/replay.json").content)
        (site.directory / "pairs").write_text('{"secret": "card.is_face", "hypothesis": "card.rank > 10"}')
        for command in COMMANDS.strip().splitlines():
            arguments = command.format(directory=directory).split()
            seconds = min(
                measure_seconds(lambda a=arguments: site.run_management_command(*a).check_returncode())
                for _ in range(3)
            )
            print(f"eleusis {command.partition(' {')[0]}: {seconds:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
