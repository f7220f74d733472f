"""Tables that share a secret show nothing of it until the last has ended."""

import json
from dataclasses import replace

import pytest

from game.models import Episode, User
from game.services.tables import access
from game.services.tables.refereeing import moderation, referee
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import joining
from game.services.tables.storage import store
from tests.factories import ADA, BEN, CAT, advance_to_deadline, create_client, create_guest, create_table, export_rows

pytestmark = pytest.mark.django_db
HOST, SEED = create_guest("host"), 987654321987654321
PAGES = [
    "/", "/t/{}/", "/t/{}/watch/", "/t/{}/replay/", "/t/{}/replay/2/?seat=0", "/t/{}/replay.json", "/t/{}/review/",
    "/t/{}/calls/", "/t/{}/aid/?seat=0&turn=2", "/api/v1/episodes/{}/", "/api/v1/episodes/{}/replay/",
]  # fmt: skip


def create_sibling_table(*seats, **settings):
    return create_table(*seats, **{"host": HOST, "seed": SEED, "gallery": "link"} | settings)


def get_secrets(code):
    """Return the seed, and the rule as the results name it."""
    return str(SEED), store.load_table(code).episode.results["rule"]


def find_leaking_paths(client, code):
    pages = {path: client.get(path.format(code)) for path in PAGES}
    assert max(page.status_code for page in pages.values()) < 500
    return {path for path, page in pages.items() if any(secret in page.text for secret in get_secrets(code))}


@pytest.mark.parametrize("game", ["strips", "cards"])
def test_a_table_that_ends_first_stays_sealed_for_everyone_until_the_last_has(game, clock):
    live_code = create_sibling_table(BEN, game=game)
    ended_code = create_sibling_table(ADA, game=game)
    joining.leave_table(ended_code, ADA)
    staff = User.objects.create_superuser("staff")
    clients = [
        create_client("ada"),
        create_client("ben"),
        create_client("host"),
        create_client("cat"),
        create_client("s", staff),
    ]
    assert [find_leaking_paths(client, ended_code) for client in clients] == [set()] * 5
    assert "last" in clients[0].get(f"/t/{ended_code}/").text.partition('id="end"')[2]
    assert not Episode.objects.filter_revealed().exists()
    sealed_version = store.load_table(ended_code).version

    joining.leave_table(live_code, BEN)
    assert store.load_table(ended_code).version != sealed_version, (
        "The version must change so that open pages are re-rendered."
    )
    for client in clients:
        assert {"/t/{}/", "/t/{}/replay.json", "/api/v1/episodes/{}/"} <= find_leaking_paths(client, ended_code)
    assert len(export_rows(clients[-1], "episodes", "jsonl")) == 2


def test_a_sibling_of_bots_shows_strangers_no_evidence(clock):
    create_sibling_table("open")
    bot_table_code = create_sibling_table("openbook", gallery="open")
    advance_to_deadline(bot_table_code, clock)
    stranger = create_client("cat")
    assert "is sealed" in stranger.get(f"/t/{bot_table_code}/").text
    episode_data = stranger.get(f"/api/v1/episodes/{bot_table_code}/").json()
    assert (episode_data["sealed"], episode_data["gallery"], episode_data["view"]) == (True, "sealed", None)


def test_staff_and_the_host_watch_inside_unless_they_sit_at_a_sibling(clock):
    other_code, watched_code = create_sibling_table("open", "open"), create_sibling_table(ADA)
    privileged_identities = [HOST, replace(CAT, is_staff=True)]
    assert [
        access.get_spectator_permissions(store.load_table(watched_code), identity).gallery
        for identity in privileged_identities
    ] == [True, True]
    for identity in privileged_identities:
        joining.join_table(other_code, identity)
        assert access.get_spectator_permissions(store.load_table(watched_code), identity).is_denied
    assert not access.should_show_gallery_link(store.load_table(watched_code), HOST)


@pytest.mark.parametrize("ending", ["closed", "expired", "stopped"])
def test_a_sibling_that_is_never_played_stops_sealing_the_group(ending, clock):
    unused_code, played_code = create_sibling_table("open"), create_sibling_table(ADA)
    joining.leave_table(played_code, ADA)
    assert "It keeps 1 finished table sealed" in create_client("host").get("/hosting/").text
    assert not store.load_table(played_code).revealed
    if ending == "closed":
        joining.close_table(unused_code, HOST)
    elif ending == "expired":
        clock.advance(86_400)
        referee.process_due_table(unused_code)
    else:
        joining.start_with_bots(unused_code, HOST)
        moderation.stop_table(unused_code)
    assert store.load_table(played_code).revealed


def test_only_one_hosts_unfinished_tables_with_one_seed_are_grouped(clock):
    first = create_sibling_table(ADA)
    others = [
        create_sibling_table(BEN, host=BEN),
        create_sibling_table(BEN, seed=1),
        create_sibling_table(BEN, game="cards"),
        create_sibling_table(BEN, host=RequestIdentity()),
    ]
    assert not any(store.load_table(code).sealed for code in [first, *others])
    joining.leave_table(first, ADA)
    assert not store.load_table(create_sibling_table(CAT)).sealed
    assert store.load_table(first).revealed


def test_a_plan_may_name_a_group_of_its_own():
    codes = [create_table(identity, host=identity, secret_group="a class") for identity in (ADA, BEN)]
    assert [store.load_table(code).sealed for code in codes] == [True, True]


def test_an_agent_receives_its_score_at_once_and_the_rule_when_the_last_table_ends(site):
    account = site.create_account("sealer")
    first, last = (
        site.join(site.create_table(["open", *["freerider"] * 4], seed=SEED, preset="quick", account=account))
        for _ in range(2)
    )
    results = first.play_out()["results"]
    assert (results["rule"], len(results["scores"])) == ("", 5)
    with first.open_socket() as socket, site.open_socket(f"/ws/pages/t/{first.id}/") as page:
        assert json.loads(socket.recv(20))["sealed"]
        assert "is sealed" in page.recv(20)
        last.call("leave/", {})
        rule = json.loads(socket.recv(20))["results"]["rule"]
        assert rule == last.observe()["results"]["rule"] != ""
        assert str(SEED) in page.recv(20)
