"""Management commands, invoked through the command line."""

import csv
import json
import signal
import sqlite3

import pytest
from django.core.management import CommandError

from game.common.structs import to_json
from game.engines.strips.config import Config
from game.engines.strips.game import STRIPS
from game.research.runner.headless import play_headless_match
from tests.bot_files import run_command as command
from tests.commands import run_command
from tests.site import Site, wait_until


@pytest.fixture
def eleusis(tmp_path):
    return Site(tmp_path).run_management_command


def test_the_bare_command_describes_the_sites_own_commands(eleusis):
    output = eleusis().stdout
    assert ("simulate   Play Strips" in output, "sqlflush" in output) == (True, False)
    assert "sqlflush" in eleusis("help").stdout


def test_simulate_needs_no_database_and_gives_the_same_scores_on_any_number_of_cores(eleusis, tmp_path):
    arguments = ("simulate", "--seats", "openbook,openbook,openbook,openbook,freerider", "--episodes", "60", "--json")
    single_job_report, two_job_report = (json.loads(eleusis(*arguments, "--jobs", jobs).stdout) for jobs in "12")
    assert single_job_report["seats"] == two_job_report["seats"]
    assert (single_job_report["seats"][4]["score"], single_job_report["seats"][0]["spend"]) == (
        pytest.approx(16, abs=0.1),
        24,
    )
    assert single_job_report["cpuMsPerEpisode"] > 0
    assert not list(tmp_path.glob("*.sqlite3"))
    (tmp_path / "eleusis.sqlite3").touch()
    assert eleusis("simulate", "--episodes", "1").returncode == 0


def test_a_sweep_writes_tidy_tables_and_never_overwrites_them(eleusis, tmp_path):
    arguments = (
        "simulate",
        "--preset",
        "quick",
        "--episodes",
        "3",
        "--sweep",
        "citePot=0,2",
        "--out",
        str(tmp_path / "out"),
    )
    assert eleusis(*arguments).stdout.count("strategist") == 2
    rows = {
        path.stem: list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in (tmp_path / "out").iterdir()
    }
    assert [row["citePot"] for row in rows["episodes"]] == ["0.0"] * 3 + ["2.0"] * 3
    assert (len(rows["seats"]), len(rows["moves"])) == (30, 360)
    assert "exists" in eleusis(*arguments).stderr


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["--seats", "openbook"], "needs 5 names"),
        (["--seats", "a,b,c,d,e"], "The bots are openbook"),
        (["--preset", "slow"], "standard, open-science"),
        (["--set", "rounds=1"], "from 2 to 60"),
        (["--episodes", "9" * 26], "from 1 to 100,000,000"),
    ],
)
def test_simulate_reports_invalid_arguments(db, arguments, expected_message):
    with pytest.raises(CommandError, match=expected_message):
        command("simulate", *arguments)


def test_verify_reads_files_as_editors_save_them_and_names_the_first_bad_event(tmp_path):
    bots = ["openbook"] * 5
    text = json.dumps(
        json.loads(to_json(STRIPS.records.build_replay(play_headless_match(STRIPS, Config(), bots, 1), bots))),
        indent=1,
        ensure_ascii=False,
    )
    files = {
        "bom": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "wide": text.encode("utf-16"),
        "cut": text[:99].encode(),
    }
    files["edited"] = text.replace('"cost": 1.0', '"cost": 0.5', 1).encode()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    result = run_command("replay", "verify", *(str(tmp_path / name) for name in [*files, "absent"]))
    assert [json.loads(line)["reason"] for line in result.stdout.splitlines()] == ["complete"] * 2
    assert result.returncode == 1
    for expected_error in ("cut: not JSON", "edited: event 2 (experiment): cost is 0.5", "absent: No such file"):
        assert expected_error in result.stderr


def test_a_bank_import_is_atomic(own_site, tmp_path):
    (bank := tmp_path / "My rules.csv").write_text("rule_id,code\n1,card.is_face\n1,card.is_ace\n")
    assert "already used" in own_site.run_management_command("cards", "bank", "import", str(bank)).stderr
    bank.write_text("rule_id,code\n1,card.is_face\n")
    assert "my-rules" in own_site.run_management_command("cards", "bank", "import", str(bank)).stdout
    table = own_site.create_table(["ceiling"], game="cards", bank="my-rules", difficulty="any")
    assert own_site.call_api(f"episodes/{table['id']}/")["view"]["rule"]["code"] == "card.is_face"


def test_serve_is_healthy_names_a_busy_port_and_stops_cleanly_at_ctrl_c(own_site):
    assert wait_until(lambda: own_site.http.get("/healthz").status_code == 200)
    assert (
        "Try another --host or --port" in own_site.run_management_command("serve", "--port", str(own_site.port)).stderr
    )
    agent = own_site.join(own_site.create_table(["open"], game="cards"))
    with agent.open_socket(), own_site.open_socket("/ws/pages/lobby/"):
        assert own_site.kill(signal.SIGINT) == 0
    assert "Traceback" not in own_site.log.read_text()


def test_serve_copies_the_database_before_it_migrates_and_leaves_no_partial_backup(own_site):
    own_site.create_account("kept")
    own_site.kill()
    own_site.run_management_command("migrate", "sessions", "zero")
    own_site.start()
    (backup_path,) = own_site.directory.glob("*.backup")
    assert sqlite3.connect(backup_path).execute("SELECT username FROM game_user").fetchall() == [("kept",)]

    own_site.kill()
    backup_path.unlink()
    own_site.run_management_command("migrate", "sessions", "zero")
    own_site.program = ["sh", "-c", 'ulimit -f 200; exec "$@"', "sh", *own_site.program]
    disk_full_result = own_site.run_management_command("serve", "--port", "0")
    assert "Cannot copy the database before upgrading it" in disk_full_result.stderr
    assert list(own_site.directory.glob("*.backup")) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [("ELEUSIS_URL", "example.org/play"), ("ELEUSIS_DEBUG", "maybe"), ("DATABASE_URL", "db"), ("REDIS_URL", "x")],
)
def test_a_wrong_setting_is_named(tmp_path, name, value):
    result = Site(tmp_path, **{name: value}).run_management_command("check")
    assert (result.returncode, result.stderr.startswith(name)) == (1, True)


def test_an_https_site_passes_the_deployment_checks(tmp_path):
    result = Site(tmp_path, ELEUSIS_URL="https://play.example.org").run_management_command(
        "check", "--deploy", "--fail-level", "WARNING"
    )
    assert result.returncode == 0, result.stderr


def test_the_migrations_match_the_models(eleusis):
    assert eleusis("makemigrations", "--check", "--dry-run").returncode == 0


def test_simulate_rotates_seats_and_reports_players_in_the_order_given(eleusis):
    def simulate_seats(seats, *extra_arguments):
        arguments = [
            "--preset",
            "open-science",
            "--seats",
            seats,
            "--episodes",
            "60",
            "--jobs",
            "1",
            "--json",
            *extra_arguments,
        ]
        return json.loads(eleusis("simulate", *arguments).stdout)["seats"]

    rotated_seats, fixed_seats = (
        simulate_seats(",".join(["strategist"] * 5), *extra_arguments) for extra_arguments in ([], ["--fixed-seats"])
    )
    assert (
        abs(rotated_seats[0]["score"] - rotated_seats[4]["score"])
        < 4
        < fixed_seats[0]["score"] - fixed_seats[4]["score"]
    )
    assert sum(player["winRate"] for player in rotated_seats) == pytest.approx(1)
    assert [player["spend"] for player in simulate_seats("hoarder,freerider,hoarder,hoarder,freerider")] == [
        24,
        0,
        24,
        24,
        0,
    ]
