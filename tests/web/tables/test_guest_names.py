"""Who sees a guest's typed nickname, and who sees the generated name."""

from dataclasses import replace

import pytest

from game.models import Seat
from game.services.tables.names.generated_names import generate_name
from game.services.tables.seating import joining, rematch
from game.services.tables.storage import store
from tests.factories import ADA, BEN, create_client, create_table, get_page_text, join_as_agent, play_to_end

pytestmark = pytest.mark.django_db

NICKNAME = "Xyzzy"
HOST = replace(ADA, name=f"{NICKNAME} (guest)")
GENERATED_NAME = generate_name(ADA.browser)
LIVE_PATHS = ["/", "/t/{}/", "/t/{}/watch/", "/t/{}/along/", "/t/{}/calls/", "/api/v1/episodes/{}/"]
REPLAY_PATHS = ["/t/{}/replay/", "/t/{}/replay/1/?seat=0", "/t/{}/replay.json", "/t/{}/review/"]
REPLAY_PATHS += ["/api/v1/episodes/{}/replay/"]


def find_paths_containing(text, client, code, paths):
    return [path for path in paths if text in client.get(path.format(code)).text]


@pytest.mark.parametrize("own_names", [False, True])
@pytest.mark.parametrize("game", ["strips", "cards"])
def test_strangers_never_see_a_nickname_at_a_listed_table(game, own_names):
    code = create_table(HOST, "open", game=game, host=HOST, gallery="open", own_names=own_names)
    stranger, player = create_client("cat"), create_client("ben")
    assert find_paths_containing(NICKNAME, stranger, code, LIVE_PATHS) == []
    assert GENERATED_NAME in get_page_text(stranger.get("/"))
    assert f"see you as {GENERATED_NAME}" in get_page_text(create_client("ada").get(f"/t/{code}/"))
    joining.join_table(code, BEN)
    assert find_paths_containing(NICKNAME, stranger, code, LIVE_PATHS) == []
    assert GENERATED_NAME in stranger.get(f"/t/{code}/watch/").text
    if game == "strips":
        play_to_end(code, ADA, BEN)
    else:
        joining.leave_table(code, ADA), joining.leave_table(code, BEN)
    # The player's request comes first, so a cache shared with the stranger would contain the nickname.
    assert find_paths_containing(NICKNAME, player, code, REPLAY_PATHS[:3]) == REPLAY_PATHS[:3]
    assert find_paths_containing(NICKNAME, stranger, code, LIVE_PATHS + REPLAY_PATHS) == []
    assert stranger.get(f"/t/{code}/replay.json").json()["policyNames"][0] == f"{GENERATED_NAME} (guest)"


def test_an_unlisted_table_shows_nicknames_to_everyone():
    code = create_table(HOST, "open", host=HOST, listed=False)
    assert NICKNAME in get_page_text(create_client("cat").get(f"/t/{code}/"))


def test_an_agent_at_the_table_sees_nicknames_but_its_own_name_is_not_in_the_lobby(client):
    code = create_table(HOST, "open", game="cards", host=HOST)
    agent = join_as_agent(code)
    assert f"Guest agent and {GENERATED_NAME}" in get_page_text(client.get("/"))
    joining.leave_table(code, ADA), joining.leave_table(code, agent)
    assert NICKNAME in client.get(f"/api/v1/episodes/{code}/replay/", headers={"Authorization": "Bearer secret"}).text


def test_the_running_score_of_a_listed_rematch_has_generated_names():
    first = create_table(HOST, game="cards", host=HOST)
    joining.leave_table(first, ADA)
    second = rematch.join_or_create_rematch(first, HOST)
    joining.leave_table(second, ADA)
    page = get_page_text(create_client("cat").get(f"/t/{second}/"))
    assert NICKNAME not in page
    assert f"{GENERATED_NAME} 0 of 2" in page


def test_a_later_look_alike_is_numbered_and_a_blank_nickname_is_none():
    code = create_table("open", "open", "open", "open", "open", own_names=True, listed=False)
    for browser, nickname in {"a": "Ada", "b": "Ada\u200b", "c": "\u3164"}.items():
        create_client(browser).post(f"/t/{code}/join/", {"nickname": nickname})
    joining.start_with_bots(code, ADA)
    table = store.load_table(code)
    aliases = {seat.name: table.match.aliases[seat.number] for seat in table.seats if seat.kind == "person"}
    assert aliases == {"Ada (guest)": "Ada", "Ada 2 (guest)": "Ada 2", "Guest": "Guest"}


def test_a_nickname_like_a_bots_is_refused_with_the_reason():
    response = create_client("ben").post(f"/t/{create_table('open')}/join/", {"nickname": "Student bot"})
    assert (response.status_code, "one of the bots" in response.text) == (400, True)
    assert not Seat.objects.filter(kind="person").exists()


@pytest.mark.slow
def test_spectators_sockets_send_no_nickname(site):
    code = site.run_shell(
        "from dataclasses import replace; from tests.factories import ADA, create_table\n"
        f"print(create_table(replace(ADA, name={HOST.name!r}), gallery='open', own_names=True))"
    )
    for path in (f"/ws/episodes/{code}/global/", f"/ws/pages/t/{code}/", "/ws/pages/lobby/"):
        with site.open_socket(path) as socket:
            frame = socket.recv(20)
        assert (path, GENERATED_NAME in frame, NICKNAME in frame) == (path, True, False)
