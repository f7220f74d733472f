import asyncio
import json

import pytest
from asgiref.testing import ApplicationCommunicator
from django.test import Client

from game.api import episode_views
from game.realtime import connections, hub, long_polls
from game.server.handler import PooledHandler
from game.services.tables.refereeing import submissions
from game.services.tables.storage import store
from tests.site import build_legal_move

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def seat():
    """A seat at a Cards table with no referee, so that a move stays pending."""
    table = Client().post("/api/v1/episodes/", {"game": "cards", "seats": ["open"] * 2}, "application/json").json()
    seats = [Client().post(f"/api/v1/episodes/{table['id']}/join/", {}, "application/json") for _ in range(2)]
    return seats[0].json()


def send_request(seat, action, *, query=b"", body=None, while_waiting=None):
    """Return the status, headers and JSON body. `while_waiting` runs in a thread once the request is waiting."""
    scope = {
        "type": "http",
        "method": "POST" if body else "GET",
        "path": f"/api/v1/episodes/{seat['id']}/{action}/",
        "query_string": query,
        "client": ("127.0.0.1", 0),
        "headers": [
            (b"host", b"testserver"),
            (b"authorization", f"Bearer {seat['token']}".encode()),
            (b"content-length", b"%d" % len(content := json.dumps(body).encode() if body else b"")),
        ],
    }

    async def communicate():
        communicator = ApplicationCommunicator(PooledHandler(), scope)
        await communicator.send_input({"type": "http.request", "body": content})
        if while_waiting:
            async with asyncio.timeout(10):
                while seat["id"] not in hub.rooms:
                    await asyncio.sleep(0.01)
            await asyncio.to_thread(while_waiting)
            if room := hub.rooms.get(seat["id"]):
                room.refresh()
        return await communicator.receive_output(10), await communicator.receive_output(10)

    start, message = asyncio.run(communicate())
    headers = dict(start["headers"])
    assert int(headers[b"Content-Length"]) == len(message["body"])
    return start["status"], headers, json.loads(message["body"])


def test_move_is_submitted_once_and_has_no_result_on_timeout(seat, monkeypatch):
    submitted_codes, submit = [], submissions.submit_reply
    monkeypatch.setattr(
        episode_views.submissions, "submit_reply", lambda *args: submitted_codes.append(args[0]) or submit(*args)
    )
    monkeypatch.setattr(long_polls, "TIMEOUT_SECONDS", 0.05)
    move = build_legal_move(send_request(seat, "observation")[2])
    status, _, body = send_request(seat, "moves", body=move)
    assert (status, body["result"], submitted_codes) == (200, None, [seat["id"]])


def test_message_ends_the_wait_and_middleware_headers_are_kept(seat):
    def send_message():
        path, headers = f"/api/v1/episodes/{seat['id']}/messages/", {"Authorization": f"Bearer {seat['token']}"}
        assert Client().post(path, {"message": "hello"}, "application/json", headers=headers).status_code == 200

    status, headers, body = send_request(seat, "observation", query=b"after=1", while_waiting=send_message)
    assert (status, headers[b"Cache-Control"], body["messages"][0]["text"]) == (200, b"no-store", "hello")


def test_connection_limit_refuses_a_wait(seat, monkeypatch):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS_PER_ADDRESS", 0)
    status, headers, body = send_request(seat, "observation", query=b"after=1")
    assert (status, headers[b"Retry-After"], body["code"]) == (429, b"60", "too_many_connections")


def test_unexpected_error_after_the_wait_is_a_500(seat, monkeypatch):
    monkeypatch.setattr(long_polls, "TIMEOUT_SECONDS", 0.5)

    def break_store():
        monkeypatch.setattr(store, "load_table", lambda code: 1 / 0)

    status, headers, _ = send_request(seat, "observation", query=b"after=1", while_waiting=break_store)
    assert (status, headers[b"Content-Type"]) == (500, b"application/json")
