"""Flow control, with real sockets to a real server."""

import json

import pytest
from websockets.exceptions import ConnectionClosedError

from tests.server.instrumented_site import DOWNLOAD_CHUNK_COUNT, PADDING_BYTES, build_site
from tests.site import build_legal_move

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def padded_site(tmp_path_factory):
    with build_site(tmp_path_factory.mktemp("padded")) as site:
        (site.directory / "pad-frames").touch()
        yield site
    assert "ERROR" not in site.log.read_text(), site.log.read_text()


def read_until_closed(socket):
    """Return the number of frames received before the server aborted the connection, with no close frame."""
    frame_count = 0
    try:
        while True:
            socket.recv(10)
            frame_count += 1
    except ConnectionClosedError as error:
        close_frame = error.rcvd
    assert close_frame is None
    return frame_count


def test_spectator_that_stops_reading_is_disconnected_and_others_receive_every_frame(padded_site):
    agent = padded_site.join(padded_site.create_table(["open", *["openbook"] * 4], config={"rounds": 40}))
    path, turn_count = f"/ws/episodes/{agent.id}/global/", 30
    with (
        padded_site.open_socket(path, max_queue=1, ping_interval=None) as stalled,
        padded_site.open_socket(path) as reader,
    ):
        reader.recv(10)
        for turn in range(turn_count):
            agent.choose_move(build_legal_move(agent.observe(turn)))
            assert len(reader.recv(10)) > PADDING_BYTES
        assert read_until_closed(stalled) < turn_count


def test_player_that_floods_is_disconnected_and_can_reconnect(padded_site):
    agent = padded_site.join(padded_site.create_table(["open", *["openbook"] * 4]))
    empty_object_frame = b"\x81\x82\0\0\0\0{}"  # A text frame with a zero mask.
    with agent.open_socket() as socket:
        socket.recv(10)
        socket.socket.sendall(empty_object_frame * 10)
        assert [json.loads(socket.recv(10))["code"] for _ in range(10)] == ["invalid"] * 10
        socket.socket.sendall(empty_object_frame * 1000)
        assert read_until_closed(socket) < 1000
    with agent.open_socket() as socket:
        assert json.loads(socket.recv(10))["canMove"]


def test_spectator_that_sends_a_frame_is_disconnected(padded_site):
    table = padded_site.create_table(["open", *["openbook"] * 4])
    with padded_site.open_socket(f"/ws/episodes/{table['id']}/global/") as socket:
        socket.recv(10)
        socket.send("{}")
        assert read_until_closed(socket) == 0


def test_download_is_generated_only_as_fast_as_the_client_reads(padded_site):
    with padded_site.http.stream("GET", "/download/") as response:
        for _ in range(2 * DOWNLOAD_CHUNK_COUNT):  # Each request gives the server time to generate a chunk.
            padded_site.http.get("/healthz")
        assert len(list(padded_site.directory.glob("chunk-*"))) < DOWNLOAD_CHUNK_COUNT / 2
        assert len(response.read()) == DOWNLOAD_CHUNK_COUNT * PADDING_BYTES
