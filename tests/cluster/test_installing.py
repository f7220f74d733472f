"""Tests that follow the instructions in `docs/deployment.md`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.actions import play_now, play_turn
from tests.cluster.servers import Postgres
from tests.site import MANAGE, Site

pytestmark = [pytest.mark.slow, pytest.mark.timeout(500)]
ROOT, TOOLS = Path(MANAGE[1]).parent, Path(sys.executable).parent
BOTS = ["openbook", "hoarder", "freerider", "strategist"]


def run_checked(*command, **options):
    process = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert process.returncode == 0, process.stdout[-4000:] + process.stderr[-4000:]


def test_the_database_tests_pass_on_postgres():
    """`test_secrets.py` is skipped: it takes a minute, and compares pages that do not depend on the database."""
    with Postgres() as postgres:
        pytest_arguments = ["tests/services/tables", "tests/admin", "tests/web", "--ignore=tests/web/test_secrets.py"]
        run_checked(
            TOOLS / "pytest", "-qx", *pytest_arguments, cwd=ROOT, env=os.environ | {"TEST_DATABASE_URL": postgres.url}
        )


def test_a_site_moves_from_sqlite_to_postgres_in_mid_game(own_site):
    token = own_site.create_account("ada", staff=True)
    own_site.run_shell(
        "from msgspec.structs import replace\n"
        "quick = Preset.objects.get(name='quick')\n"
        "quick.save_revision(replace(quick.config, rounds=5))"
    )
    own_site.run_shell("Group.objects.all().delete(); User.objects.get().groups.create(name='Teachers')")
    finished, live = (own_site.join(own_site.create_table(["open", *BOTS])) for _ in range(2))
    finished.play_out()
    live.call("moves/", {"turn": 1, "notes": "héllo"})
    replay = finished.call("replay/")
    own_site.kill()
    steps = re.findall(r"```sh\n(eleusis dumpdata.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[0]
    with Postgres() as postgres:
        environment = own_site.environment | {"NEW": postgres.url, "PATH": f"{TOOLS}:{os.environ['PATH']}"}
        run_checked("bash", "-ec", steps, cwd=own_site.directory, env=environment)
        own_site.environment["DATABASE_URL"] = postgres.url
        own_site.start()
        assert finished.call("replay/") == replay
        assert live.play_out()["desk"]["notes"] == "héllo"
        seat_response = own_site.call_api("rated/", {"agent": "a", "preset": "quick"}, account=token)
        assert own_site.call_api(f"episodes/{seat_response['id']}/")["view"]["config"]["rounds"] == 5
        own_site.kill()


@pytest.mark.parametrize("python", ["3.14", "3.15"])
def test_the_wheel_plays_strips_and_cards_outside_the_checkout(tmp_path, window, python):
    run_checked(TOOLS / "uv", "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run_checked(TOOLS / "uv", "venv", "--python", python, tmp_path / "env")
    (wheel,) = tmp_path.glob("*.whl")
    run_checked(
        TOOLS / "uv", "pip", "install", "--python", tmp_path / "env", "--constraint", ROOT / "constraints.txt", wheel
    )
    site = Site(tmp_path)
    site.program = [tmp_path / "env/bin/eleusis"]
    site.environment["DJANGO_SETTINGS_MODULE"] = "eleusis_site.settings"  # The wheel has no `tests` package.
    with site:
        page = play_now(window(site.url))
        for turn in range(1, 13):
            play_turn(page, turn)
        expect(page.locator("#end")).to_be_visible()
        cards = site.join(site.create_table(["open"], game="cards", config={"maxTurns": 2}))
        assert cards.play_out()["results"]["reason"] == "exhausted"
        prefix = re.search(r"/static/\w+/", site.http.get("/").text)[0]
        assert site.http.get(f"{prefix}admin/css/base.css").status_code == 200
    for extra, statement in [("rl", "import eleusis.rl"), ("verifiers", "from eleusis import EleusisTaskset")]:
        command = [tmp_path / "env/bin/python", "-I", "-c", statement]
        message = subprocess.run(command, capture_output=True, text=True, check=False).stderr.splitlines()[-1]
        assert f"pip install '.[{extra}]'" in message
        assert ("needs Python 3.14" in message) == (python == "3.15")
