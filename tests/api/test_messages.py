"""A team's messages, for an agent that wants only the new ones."""

import json

import pytest


@pytest.fixture
def agent(site):
    table = site.create_table(["open", "open"], game="cards")
    agent, _ = site.join(table), site.join(table)
    for text in ("one", "two", "three"):
        agent.call("messages/", {"message": text})
    return agent


def get_message_texts(observation):
    return [message["text"] for message in observation["messages"]]


def test_a_call_gives_the_messages_from_an_index_and_does_not_wait_if_there_are_any(agent):
    assert get_message_texts(agent.call("observation/")) == ["one", "two", "three"]
    assert get_message_texts(agent.call("observation/?after=1&messagesFrom=1")) == ["two", "three"]
    assert get_message_texts(agent.call("observation/?messagesFrom=9")) == []
    assert "messagesFrom" in agent.call("observation/?messagesFrom=-1", status=400)["detail"]


def test_a_socket_sends_each_message_once_if_asked_and_otherwise_all(site, agent):
    path, bearer = f"/ws/episodes/{agent.id}/player/", f"Bearer {agent.token}"
    with site.open_socket(f"{path}?messagesFrom=2", bearer) as incremental_socket, agent.open_socket() as full_socket:
        assert get_message_texts(json.loads(incremental_socket.recv(10))) == ["three"]
        full_socket.recv(10)
        agent.call("messages/", {"message": "four"})
        assert get_message_texts(json.loads(incremental_socket.recv(10))) == ["four"]
        assert get_message_texts(json.loads(full_socket.recv(10))) == ["one", "two", "three", "four"]
    with site.open_socket(f"{path}?messagesFrom=x", bearer) as invalid_socket:
        assert json.loads(invalid_socket.recv(10))["detail"].startswith("messagesFrom")


def test_a_key_in_the_body_a_header_or_a_frame_has_one_effect(site, agent):
    agent.call("messages/", {"message": "three", "idempotencyKey": "first"})
    headers = {"Authorization": f"Bearer {agent.token}", "Idempotency-Key": "first"}
    url = f"/api/v1/episodes/{agent.id}/messages/"
    assert site.http.post(url, json={"message": "three"}, headers=headers).status_code == 200
    assert site.http.post(url, json={"message": "other"}, headers=headers).json()["code"] == "key_reused"
    with agent.open_socket() as socket:
        socket.recv(10)
        for key in ("first", "second"):
            socket.send(json.dumps({"message": "three", "idempotencyKey": key}))
        assert get_message_texts(json.loads(socket.recv(10))) == ["one", "two", "three", "three", "three"]
