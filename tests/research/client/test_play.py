"""`eleusis play`, against a real site."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import CommandError

from game.engines.registry import GAMES
from tests.bot_files import ALL_GAMES_BOT, FIRST_BOT, run_command, write_bot_file
from tests.research.evaluation.games import read_jsonl
from tests.site import wait_until

TABLE_SPECIFIC_FIELDS = ("id", "url", "turnSeconds", "secondsLeft", "playSecondsLeft", "seats")


@pytest.fixture(autouse=True)
def _as_a_guest(monkeypatch):
    monkeypatch.setenv("ELEUSIS_TOKEN", "")


@pytest.fixture(scope="module")
def token(site):
    return site.create_account("grace")


@contextmanager
def drop_responses(site, *suffixes):
    """Proxy requests to `site`, dropping the response to the first request whose path ends in each of `suffixes`."""
    pending_suffixes = set(suffixes)

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {"Authorization": self.headers.get("Authorization", "")}
            response = site.http.request(self.command, self.path, content=body, headers=headers)
            if matched_suffixes := {suffix for suffix in pending_suffixes if self.path.endswith(suffix)}:
                pending_suffixes.difference_update(matched_suffixes)
                return
            self.send_response_only(response.status_code)
            self.end_headers()
            self.wfile.write(response.content)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Relay) as relay, ThreadPoolExecutor() as executor:
        executor.submit(relay.serve_forever, 0.02)
        try:
            yield f"http://127.0.0.1:{relay.server_port}"
        finally:
            relay.shutdown()


def extract_table_code(output):
    return re.search(r"/t/([\w-]+)/", str(output))[1]


@pytest.mark.django_db
def test_the_manuals_bot_sees_and_does_the_same_in_simulate_in_eval_and_on_the_site(site, tmp_path):
    names = ("simulated", "evaluated", "online")
    simulated, evaluated, online = (f"{write_bot_file(tmp_path, FIRST_BOT, name)}:logged" for name in names)
    game = ["--preset", "quick", "--seed", 10]
    run_command("simulate", "--seats", simulated, "--episodes", 1, *game)
    run_command("eval", "--game", "strips", "-m", evaluated, "-n", 1, "--out", tmp_path / "run", *game)
    output = run_command("play", online, "--site", site.url, *game)
    logs = [read_jsonl(tmp_path / f"{name}.jsonl") for name in names]
    for log in logs:
        for entry in log:
            assert all(entry["seen"].pop(field, ...) is not ... for field in TABLE_SPECIFIC_FIELDS)
    assert len(logs[0]) == 12
    assert logs[0] == logs[1] == logs[2]
    assert f"Scored {read_jsonl(tmp_path / 'run/episodes.jsonl')[0]['reward']:.2f}" in output


@pytest.mark.parametrize("game", GAMES)
def test_an_invitation_to_any_game_is_played_and_is_never_sent_the_token(game, site, token, tmp_path, monkeypatch):
    monkeypatch.setenv("ELEUSIS_TOKEN", token)
    seats = ["open", *["hoarder"] * (GAMES[game].rules.seats[0] - 1)]
    table = site.create_table(seats, game=game, config={"maxTurns": 3} if game == "cards" else {})
    output = run_command("play", write_bot_file(tmp_path, ALL_GAMES_BOT, "my bot"), table["url"])
    assert "Scored" in output
    assert site.call_api(f"episodes/{table['id']}/replay/")["policyNames"][0] == "my_bot (guest)"


def test_an_accounts_games_are_rated_and_are_listed_for_it_alone(site, token, tmp_path, monkeypatch):
    monkeypatch.setenv("ELEUSIS_TOKEN", token)
    arguments = ["play", write_bot_file(tmp_path, ALL_GAMES_BOT), "--site", f"{site.url}/", "--preset", "quick"]
    output = run_command(*arguments, "--rated", "--games", 2) + run_command(*arguments)
    codes = re.findall(r"Scored .*/t/([\w-]+)/", output)
    own_tables = site.call_api("episodes/?mine=true", account=token)["results"]
    assert [(table["id"], table["kind"]) for table in own_tables[::-1]] == list(
        zip(codes, ["rated", "rated", "custom"], strict=True)
    )
    assert "Mean of 2 games" in output
    entries = site.call_api("leaderboard/?preset=quick")["entries"]
    assert [entry["games"] for entry in entries if entry["name"] == "grace/mybot"] == [2]
    assert codes[2] not in [table["id"] for table in site.call_api("episodes/")["results"]]
    assert site.call_api("episodes/?mine=true", status=401)["code"] == "no_account"


def test_an_illegal_move_names_the_table_and_the_line_and_gives_up_the_seat(site, tmp_path):
    bot = write_bot_file(tmp_path, "def decide(seen):\n    return {'experment': 'RBGY'}\n")
    with pytest.raises(CommandError, match=r"(?s)in turn 1.*line 2, in decide.*no field 'experment'") as error:
        run_command("play", bot, "--site", site.url)
    assert site.call_api(f"episodes/{extract_table_code(error.value)}/")["status"] == "done"


def test_it_plays_on_after_the_site_is_killed_and_started_again(own_site, tmp_path):
    paused, resume_path = tmp_path / "paused", tmp_path / "go"
    pause = f"""
import os, time
def decide(seen, usual=decide):
    while seen["turn"] == 4 and not os.path.exists({str(resume_path)!r}):
        open({str(paused)!r}, "w").close()
        time.sleep(0.02)
    return usual(seen)
"""
    bot = write_bot_file(tmp_path, ALL_GAMES_BOT + pause)
    with ThreadPoolExecutor() as executor:
        future = executor.submit(run_command, "play", bot, "--site", own_site.url, "--preset", "quick")
        try:
            wait_until(paused.exists, 60)
            own_site.kill()
        finally:
            resume_path.touch()
        own_site.start()
        output = future.result()
    assert re.search(r"Waiting for .*\nThe site is answering again.\nScored", output)
    assert own_site.call_api(f"episodes/{extract_table_code(output)}/")["placings"][0]["botTurns"] == 0


def test_lost_responses_neither_stop_a_game_nor_take_a_second_seat(site, tmp_path):
    bot = write_bot_file(tmp_path, ALL_GAMES_BOT)
    with drop_responses(site, "episodes/", "join/", "moves/", "observation/") as url:
        output = run_command("play", bot, "--site", url, "--preset", "quick")
    assert output.count("The site is answering again.") == 4
    assert site.call_api(f"episodes/{extract_table_code(output)}/")["placings"][0]["botTurns"] == 0
    table = site.create_table(["open"] * 5)
    with drop_responses(site, "join/") as url, pytest.raises(CommandError, match="Cannot use"):
        run_command("play", bot, f"{url}/t/{table['id']}/")
    assert site.call_api(f"episodes/{table['id']}/")["openSeats"] == 4


def test_a_lost_response_forfeits_no_rated_game(site, tmp_path, monkeypatch):
    monkeypatch.setenv("ELEUSIS_TOKEN", token := site.create_account("hedy"))
    with drop_responses(site, "rated/") as url:
        output = run_command(
            "play", write_bot_file(tmp_path, ALL_GAMES_BOT), "--site", url, "--preset", "quick", "--rated"
        )
    assert "The site is answering again." in output
    assert [table["id"] for table in site.call_api("episodes/?mine=true", account=token)["results"]] == [
        extract_table_code(output)
    ]


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["--site", "SITE", "--rated"], "needs a token"),
        (["--site", "SITE", "--games", "0"], "at least 1"),
        (["--site", "SITE", "--preset", "nope"], "no Strips preset 'nope'"),
        (["--site", "SITE", "--name", "no spaces"], "1 to 32 letters"),
        (["--site", "SITE/rules/"], "not a site's address"),
        (["--site", "CLOSED"], "Cannot use"),
        (["SITE"], "not a table's link"),
        (["SITE/t/nothing/"], "(?i)no .*table"),
        (["SITE/t/nothing/", "--games", "2"], "Leave out --games"),
        (["CLOSED/t/nothing/", "--site", "SITE"], "but --site is"),
    ],
)
def test_bad_input_is_named(arguments, expected_error, site, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed_url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        arguments = [argument.replace("SITE", site.url).replace("CLOSED", closed_url) for argument in arguments]
        with pytest.raises(CommandError, match=expected_error):
            run_command("play", write_bot_file(tmp_path, ALL_GAMES_BOT), *arguments)


def test_overlapping_requests_with_one_token_make_one_rated_game(site):
    account, body = site.create_account("ida"), {"agent": "twin", "token": "t" * 32}
    with ThreadPoolExecutor(4) as executor:
        seats = list(executor.map(lambda _: site.call_api("rated/", body, account=account), range(4)))
    assert seats == seats[:1] * 4
    assert len(site.call_api("episodes/?mine=true", account=account)["results"]) == 1
