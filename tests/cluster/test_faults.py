"""Fault injection: real server processes are killed."""

import json
import random
import time

import pytest
from redis import Redis

from game.engines.strips.records.replay import verify_replay
from tests.cluster.players import run_twenty_games
from tests.cluster.servers import Cluster
from tests.research.llm.provider import MockProvider, MockReply, build_valid_strips_reply
from tests.site import Site, build_legal_move, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]
BOTS = ["openbook", "hoarder", "freerider", "openbook"]


def wait_for_moves(count_moves, move_count):
    target = count_moves() + move_count
    wait_until(lambda: count_moves() >= target, 60)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture(scope="module", autouse=True)
def idle_agent(tmp_path_factory):
    """The idle agent of the longest allowed game, which advances on timeouts while the other tests run."""
    config = {"rounds": 60, "testEvery": 2, "testStrips": 12, "catalogue": "frontier"}
    with Site(tmp_path_factory.mktemp("idle_agent")) as site:
        yield site.join(site.create_table(["open", *BOTS[:3], "strategist"], config=config, turnSeconds=1))


def test_one_process_is_killed_at_random_moments_in_twenty_games(own_site):
    rng = random.Random(1)
    with run_twenty_games([own_site]) as count_moves:
        for _ in range(6):
            wait_for_moves(count_moves, rng.randint(5, 60))
            own_site.kill()
            own_site.start()


def test_an_outage_that_reaches_no_deadline_is_not_charged(own_site):
    agent = own_site.join(own_site.create_table(["open"], game="cards", playSeconds=600))
    seconds_before = agent.observe()["playSecondsLeft"]
    own_site.kill()
    time.sleep(5)
    own_site.start()
    observation = wait_until(lambda: (observation := agent.observe())["clockRenewed"] and observation)
    assert observation["playSecondsLeft"] == pytest.approx(seconds_before, abs=2.5)


@pytest.mark.parametrize("role", ["daphnes", "referees"])
def test_a_cluster_with_no_process_in_one_role_charges_no_clock(cluster, role):
    site = cluster.sites[0]
    agent = site.join(site.create_table(["open", *BOTS], turnSeconds=6, playSeconds=600))
    for process in getattr(cluster, role):
        process.stop()
    time.sleep(8)
    for process in getattr(cluster, role):
        process.start()
    observation = wait_until(lambda: (observation := agent.observe())["clockRenewed"] and observation)
    assert (observation["turn"], observation["desk"]["missed"], observation["playSecondsLeft"] > 592) == (1, [], True)
    agent.call("leave/", {})


def test_a_table_that_makes_the_referee_raise_stops_no_other_and_its_secrets_stay_out_of_the_log(own_site):
    broken, healthy = (
        own_site.join(own_site.create_table(["open", *BOTS], turnSeconds=seconds)) for seconds in (3, None)
    )
    own_site.kill()
    corrupt_data = '{"kind": "a-live-secret"}'
    own_site.run_shell(f"Event.objects.filter(episode__code={broken.id!r}).update(data={corrupt_data!r})")
    own_site.start()
    wait_until(lambda: "raised ValidationError" in own_site.log.read_text())
    assert broken.call("observation/", status=500)["code"] == "server_error"
    assert healthy.play_out()["results"]["reason"] == "complete"
    assert own_site.run_shell("print(list(Episode.objects.exclude(fault='').values_list('code', flat=True)))") == str(
        [broken.id]
    )
    for secret in ("a-live-secret", broken.token, broken.id):
        assert secret not in own_site.log.read_text()


def test_a_cluster_loses_a_daphne_a_referee_redis_and_postgres(cluster):
    with run_twenty_games(cluster.sites) as count_moves:
        wait_for_moves(count_moves, 30)
        cluster.daphnes[0].stop(), cluster.referees[0].stop()
        wait_for_moves(count_moves, 60)
        cluster.redis.stop()
        wait_for_moves(count_moves, 40)
        cluster.redis.start()
        wait_for_moves(count_moves, 40)
        cluster.postgres.stop(), time.sleep(2), cluster.postgres.start()
        wait_for_moves(count_moves, 60)
        cluster.daphnes[0].start(), cluster.referees[0].start()
    wait_until(lambda: all(site.http.get("/healthz").status_code == 200 for site in cluster.sites))
    wait_until(lambda: count_subscribed_hubs(cluster) == 2)


def test_a_daphne_that_starts_before_redis_receives_notifications_once_it_is_up(cluster):
    cluster.daphnes[0].stop(), cluster.redis.stop()
    cluster.daphnes[0].start()
    cluster.sites[0].http.get("/rules/")
    cluster.redis.start()
    wait_until(lambda: count_subscribed_hubs(cluster) == 2)


def count_subscribed_hubs(cluster):
    with Redis(port=cluster.redis.port) as client:
        return client.pubsub_numsub("asgi__group__hubs")[0][1]


def test_two_referees_pay_for_each_model_call_once(cluster):
    site = cluster.sites[0]
    with MockProvider(
        lambda request: MockReply(
            build_valid_strips_reply(request), delay=7 if "Round 1 " in request.input_texts[0] else 0
        )
    ) as provider:
        site.run_shell(
            f"LanguageModel.objects.create(name='m', provider='compatible', model='m', base_url={provider.url!r})"
        )
        table = site.create_table(
            ["open", "model:m", "model:m", *BOTS[:2]], account=site.create_account("boss", staff=True)
        )
        site.join(table).play_out()
    assert len(provider.recorded_requests) == 2 * 12


def test_a_minute_of_idleness_drops_no_socket(cluster):
    first_site, second_site = cluster.sites
    agent = first_site.join(first_site.create_table(["open", *BOTS], turnSeconds=None))
    logs = [server.log for server in (*cluster.daphnes, *cluster.referees)]
    with agent.open_socket() as player, second_site.open_socket(f"/ws/pages/t/{agent.id}/") as page:
        observation, _ = json.loads(player.recv(10)), page.recv(10)
        time.sleep(5)
        before = [log.read_text() for log in logs]
        time.sleep(60)
        player.send(json.dumps(build_legal_move(observation)))
        wait_until(lambda: "Round 2" in page.recv(10))
    assert [log.read_text() for log in logs] == before


def test_the_longest_game_finishes_with_nobody_there(idle_agent):
    site = idle_agent.site
    wait_until(lambda: site.run_shell("print(Episode.objects.get().status)") == "done" or time.sleep(5), 200)
    results = verify_replay(idle_agent.call("replay/"))
    assert (results.reason, results.tests) == ("complete", 30)
    with site.open_socket(f"/ws/pages/t/{idle_agent.id}/") as socket:
        assert 'id="end"' in socket.recv(20)
