"""The API and its sockets over a real connection, with no cookie and no `Origin` header."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import jsonpatch
import pytest
from websockets.exceptions import ConnectionClosed

from game.engines.registry import GAMES
from tests.site import Agent, build_legal_move, wait_until

BOTS = ["openbook", "hoarder", "freerider", "strategist"]


@pytest.mark.parametrize("play", [Agent.play_out, Agent.play_out_by_socket])
@pytest.mark.parametrize(
    "settings", [{"seats": ["open", *BOTS]}, {"game": "cards", "seats": ["open", "ceiling"], "config": {"maxTurns": 4}}]
)
def test_an_agent_finishes_a_game_whose_replay_verifies(site, play, settings):
    table = site.create_table(**settings)
    final_observation = play(site.join(table))
    replay = site.call_api(f"episodes/{table['id']}/replay/")
    assert final_observation["results"] == site.call_api(f"episodes/{table['id']}/")["results"]
    assert replay["results"].items() <= final_observation["results"].items(), (
        "The first replay format has fewer figures."
    )
    assert GAMES[final_observation["game"]].records.verify(replay).scores == final_observation["results"]["scores"]


def test_a_move_is_stored_once_and_each_error_has_its_status(site):
    table = site.create_table(["open", "open", *BOTS[:3]])
    agent = site.join(table)
    assert (agent.observe()["phase"], agent.call("moves/", {"turn": 1}, status=409)["code"]) == ("lobby", "not_started")
    assert agent.call("start/", {}, status=403)["code"] == "not_host"
    site.join(table)
    assert site.call_api(f"episodes/{table['id']}/join/", {}, status=409)["code"] == "table_full"
    assert "exactly four" in agent.call("moves/", {"turn": 1, "experiment": "RBGYR"}, status=400)["detail"]
    assert "turn: This field is required" in agent.call("moves/", {}, status=400)["detail"]
    for _ in range(2):
        agent.call("moves/", {"turn": 1, "experiment": "RBGY"}, status=200)
    assert agent.call("moves/", {"turn": 1, "experiment": "RRRR"}, status=409)["code"] == "already_moved"
    assert agent.call("moves/", {"turn": 2}, status=409)["code"] == "wrong_turn"
    assert agent.call("replay/", status=409)["code"] == "not_over"
    assert agent.call("messages/", {"message": "hi"}, status=409)["code"] == "no_messages"
    assert (
        site.call_api(f"episodes/{table['id']}/observation/", bearer=table["hostToken"], status=403)["code"]
        == "not_seated"
    )
    observation = agent.observe()
    assert (observation["turn"], observation["moved"], 80 < observation["secondsLeft"] <= 90) == (1, True, True)


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ({"seats": ["open"]}, "Strips has 5 seats, not 1"),
        ({"game": "cards", "seats": ["open"] * 9}, "1 to 8 seats"),
        ({"seats": ["open", "chatgpt", *BOTS[:3]]}, "Choose from: open, openbook"),
        ({"seats": ["open", *BOTS], "preset": "slow"}, "quick, standard"),
        ({"seats": ["open", *BOTS], "config": {"testStrips": 5}}, "an even number from 2 to 12"),
        ({"seats": ["open", *BOTS], "config": {"pool": 5}}, "They are: rounds"),
        ({"seats": ["open", *BOTS], "turnseconds": 5}, "no field 'turnseconds'"),
        ({"seats": ["open", *BOTS], "turnSeconds": 0}, "turnSeconds: Ensure"),
        ({"game": "cards", "seats": ["open"], "bank": "nope"}, "no bank named 'nope'"),
    ],
)
def test_a_bad_table_is_refused_with_what_to_send_instead(site, body, hint):
    assert hint in site.call_api("episodes/", body, status=400)["detail"]


def test_bodies_are_json_of_at_most_64_kb_however_they_are_sent(site):
    body = json.dumps({"seats": ["open", *BOTS]}).encode()
    assert site.http.post("/api/v1/episodes/", content=iter([body.ljust(64_000)])).status_code == 201
    too_large = site.http.post("/api/v1/episodes/", content=body.ljust(64_001))
    assert (too_large.status_code, "64 kB" in too_large.json()["detail"]) == (413, True)
    assert "ends in a slash" in site.http.post("/api/v1/episodes", content=body).json()["detail"]
    assert site.call_api("episodes/?cursor=cD1hYmM=", status=400)["code"] == "invalid"
    for invalid_body in (b"[1]", b"{", b"\xff", b'{"a":' + b"[" * 50_000):
        assert site.http.post("/api/v1/episodes/", content=invalid_body).json()["code"] == "bad_json"


def test_a_hundred_waiting_requests_hold_no_thread_and_wake_together(site):
    table = site.create_table(["open", "open", *BOTS[:3]])
    agent = site.join(table)
    with ThreadPoolExecutor(90) as executor:
        futures = [executor.submit(agent.observe, 0) for _ in range(90)]
        time.sleep(1)
        assert not any(future.done() for future in futures)
        site.call_api(f"episodes/{table['id']}/start/", {}, bearer=table["hostToken"])
        assert {future.result()["turn"] for future in futures} == {1}


def test_the_global_socket_sends_a_snapshot_and_then_patches_that_keep_it_true(site):
    table = site.create_table(["open", *BOTS], gallery="link")
    agent, key = site.join(table), table["galleryUrl"].partition("?")[2]
    with site.open_socket(f"/ws/episodes/{table['id']}/global/?{key}") as socket:
        episode = json.loads(socket.recv(10))["episode"]
        assert (episode["sight"], site.call_api(f"episodes/{table['id']}/")["sight"]) == ("gallery", "public")
        agent.play_out()
        while episode["status"] != "done":
            patch = json.loads(socket.recv(10))["patch"]
            assert "/view/corkboard" not in [change["path"] for change in patch], "Only new facts are sent."
            jsonpatch.apply_patch(episode, patch, in_place=True)
    assert episode == site.call_api(f"episodes/{table['id']}/")


def test_a_socket_explains_an_error(site):
    agent = site.join(site.create_table(["open", *BOTS]))
    with agent.open_socket() as socket:
        socket.recv(10)
        for frame, code in (
            ("junk", "bad_json"),
            ("{}", "invalid"),
            ('{"turn": 5}', "wrong_turn"),
            (" " * 64_001, "too_large"),
        ):
            socket.send(frame)
            assert json.loads(socket.recv(10))["code"] == code
    for path, code in ((f"{agent.id}/player", 4403), ("nosuchtable/global", 4404)):
        with site.open_socket(f"/ws/episodes/{path}/") as socket:
            assert "detail" in json.loads(socket.recv(10))
            with pytest.raises(ConnectionClosed) as closed:
                socket.recv(10)
        assert closed.value.rcvd.code == code


def test_a_spectator_that_sends_a_frame_is_disconnected(site):
    with site.open_socket(f"/ws/episodes/{site.create_table(['open', *BOTS])['id']}/global/") as socket:
        socket.recv(10)
        socket.send("hello")
        with pytest.raises(ConnectionClosed):
            socket.recv(10)


def test_a_revoked_token_and_an_ended_sign_in_get_no_more_private_frames(site):
    token = site.create_account("watcher", staff=True)
    session = site.run_shell(
        "from django.test import Client\nclient = Client()\nclient.force_login(User.objects.get(username='watcher'))\n"
        "print(client.session.session_key)"
    )
    agent = site.join(site.create_table(["open", *BOTS]))
    cookie = {"Cookie": f"sessionid={session}"}
    with (
        site.open_socket(f"/ws/episodes/{agent.id}/global/", f"Token {token}") as program,
        site.open_socket(f"/ws/pages/t/{agent.id}/", headers=cookie) as page,
        site.open_socket(f"/ws/pages/t/{agent.id}/", headers=cookie, origin="http://another.localhost") as foreign,
    ):
        assert json.loads(program.recv(10))["episode"]["sight"] == "gallery"
        assert ["under this cover" in socket.recv(10) for socket in (page, foreign)] == [True, False]
        site.run_shell(
            f"ApiToken.objects.filter(user__username='watcher').delete(); Session.objects.get(pk={session!r}).delete()"
        )
        agent.call("moves/", {"turn": 1, "notes": "a new secret"})
        assert json.loads(program.recv(10))["code"] == "bad_token"
        frame = page.recv(10)
        assert ("The rule is sealed" in frame, "a new secret" in frame) == (True, False)


def test_a_rated_game_needs_an_account_and_reaches_the_leaderboard(site):
    assert site.call_api("rated/", {"agent": "v1"}, status=401)["code"] == "no_account"
    seat_response = site.call_api("rated/", {"preset": "quick", "agent": "v1"}, account=site.create_account("author"))
    score = Agent(site, seat_response).play_out()["results"]["scores"][seat_response["seat"]]
    entry = next(
        entry for entry in site.call_api("leaderboard/?preset=quick")["entries"] if entry["name"] == "author/v1"
    )
    assert entry == {
        "name": "author/v1",
        "kind": "agent",
        "games": 1,
        "score": score,
        "scoreError": None,
        "provisional": True,
    }


def test_a_cards_answer_holds_its_result_and_a_message_ends_a_wait(site):
    table = site.create_table(["open", "open"], game="cards", difficulty="easy")
    ada, ben = site.join(table), site.join(table)
    reply = build_legal_move(ada.observe()) | {"rule": "card.nope"}
    result = ada.call("moves/", reply)["result"]
    assert (result["card"], result["correct"], "nope" in result["error"]) == (reply["card"], False, True)
    assert ada.call("moves/", reply)["result"] == result
    assert (ada.observe()["turn"], ben.observe()["turn"]) == (2, 1)
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(ben.call, "observation/?after=1&messages=0")
        ada.call("messages/", {"message": "not faces"})
        assert future.result(10)["messages"][0]["text"] == "not faces"
    with ben.open_socket() as socket:
        socket.send(json.dumps(build_legal_move(json.loads(socket.recv(10))) | {"message": "and a card"}))
        assert (
            wait_until(lambda: (observation := ben.observe())["turn"] == 2 and observation)["messages"][1]["text"]
            == "and a card"
        )
    assert "2,000 characters" in ada.call("messages/", {"message": "x" * 2001}, status=400)["detail"]


@pytest.mark.slow
def test_twenty_slow_hypotheses_hold_up_no_strips_table_and_no_other_judge(site):
    slow_agents = [site.join(site.create_table(["open"], game="cards")) for _ in range(20)]
    infinite_loop_move = {"rule": "while True:\n    pass\nreturn True"}

    def wait_for_verdict(agent, move):
        """Resend `move` until the response contains its verdict."""
        return wait_until(lambda: agent.call("moves/", move)["result"], 150)

    with ThreadPoolExecutor(20) as executor:
        futures = [
            executor.submit(wait_for_verdict, agent, build_legal_move(agent.observe()) | infinite_loop_move)
            for agent in slow_agents
        ]
        other = site.join(site.create_table(["open"], game="cards"))
        assert other.call("moves/", build_legal_move(other.observe()) | {"rule": "False"})["result"]["error"] == ""
        assert site.join(site.create_table(["open", *BOTS])).play_out()["results"]["reason"] == "complete"
        assert not all(future.done() for future in futures), "The others were served only after the slow ones."
        assert not any(future.result()["correct"] for future in futures)
