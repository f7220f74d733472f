"""Tables that a caller with no account token makes with one typed seed."""

import pytest

from game.services.tables.seating import joining
from tests.factories import join_as_agent

pytestmark = pytest.mark.django_db


def create_table(client, **fields):
    body = {"game": "cards", "seats": ["open"], **fields}
    return client.post("/api/v1/episodes/", body, "application/json").json()["id"]


def finish_table(code):
    joining.leave_table(code, join_as_agent(code))


def get_listed_codes(client):
    return {table["id"] for table in client.get("/api/v1/episodes/").json()["results"]}


def get_replay_status(client, code):
    return client.get(f"/api/v1/episodes/{code}/replay/").status_code


@pytest.mark.parametrize("fields", [{}, {"listed": True}])
def test_they_are_never_listed_and_their_creator_gets_each_replay(client, fields):
    first, _ = create_table(client, seed=7, **fields), create_table(client, seed=7)
    unseeded = create_table(client)
    finish_table(first)
    assert get_listed_codes(client) == {unseeded}
    assert get_replay_status(client, first) == 200
