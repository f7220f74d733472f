"""Boundary tests of the limits that need no other server."""

import json

import pytest

from game.services.tables import limits
from game.services.tables.errors import RequestError
from game.services.tables.seating import joining
from tests.factories import ADA, create_table


def test_a_team_has_eight_seats_and_a_message_two_thousand_characters(site):
    assert "8 seats" in site.call_api("episodes/", {"game": "cards", "seats": ["open"] * 9}, status=400)["detail"]
    table = site.create_table(["open"] * 8, game="cards")
    agent, *_ = [site.join(table) for _ in range(8)]
    agent.call("messages/", {"message": "x" * 2000})
    assert "2,000" in agent.call("messages/", {"message": "x" * 2001}, status=400)["detail"]


def test_a_seat_may_send_two_hundred_messages_and_an_agent_that_stops_reading_gets_the_latest(site):
    table = site.create_table(["open", "open"], game="cards")
    agent, _ = site.join(table), site.join(table)
    path, options = f"/ws/episodes/{agent.id}/player/", {"max_queue": 1, "ping_interval": None}
    with site.open_socket(path, f"Bearer {agent.token}", **options) as stalled:
        for number in range(200):  # Each observation holds all the messages, so these would come to 160 MB.
            agent.call("messages/", {"message": str(number).ljust(2000, "🂡")})
        assert "200 messages" in agent.call("messages/", {"message": "x"}, status=400)["detail"]
        frame_count = 1
        while len(json.loads(stalled.recv(10))["messages"]) < 200:
            frame_count += 1
    assert frame_count < 100


def test_a_body_far_over_every_limit_gets_the_same_error(site):
    response = site.http.post("/api/v1/episodes/", content=(b" " * 1_000_000 for _ in range(50)))
    assert (response.status_code, "64 kB" in response.json()["detail"]) == (413, True)


@pytest.mark.django_db
def test_an_address_may_make_two_hundred_tables_a_minute(clock):
    for _ in range(200):
        joining.close_table(create_table("open"), ADA)
    with pytest.raises(RequestError, match="200 new tables from one address a minute"):
        create_table("open")
    clock.advance(60)
    assert create_table("open")


@pytest.mark.django_db
def test_a_seat_tries_one_hypothesis_at_a_time():
    with limits.limit_seat_concurrency("table", 0), limits.limit_seat_concurrency("table", 1):
        second = limits.limit_seat_concurrency("table", 0)
        with pytest.raises(RequestError, match="one hypothesis at a time"):
            second.__enter__()
    with limits.limit_seat_concurrency("table", 0):
        pass
