"""The site behind the TLS proxy that the deployment page gives, with its limits on."""

import json
import ssl
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.browser.actions import play_now, play_turn, sign_in
from tests.cluster.servers import create_nginx_server, find_free_port
from tests.site import Site, wait_until

pytestmark = pytest.mark.slow
TABLE = json.dumps({"seats": ["open", "openbook", "hoarder", "freerider", "strategist"]})


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    directory, port = tmp_path_factory.mktemp("proxy"), find_free_port()
    site = Site(directory, ELEUSIS_URL=f"https://localhost:{port}", ELEUSIS_LIMITS="on").connect_to_port(
        find_free_port()
    )
    with site, create_nginx_server(directory, port, site.port):
        site.url = f"https://localhost:{port}"
        yield site


def create_client_at(site, address):
    transport = httpx.HTTPTransport(local_address=address, verify=False)
    return httpx.Client(base_url=site.url, transport=transport, timeout=30)


def open_socket_at(site, address, path, **headers):
    options = {"ssl": ssl._create_unverified_context(), "proxy": None, "source_address": (address, 0)}
    return connect(site.url.replace("https", "wss") + path, additional_headers=headers, **options)


def open_table(client, content=TABLE, **options):
    """Retry while the response is `site_busy`, which can happen while other tests load the machine."""

    def try_create_table():
        response = client.post("/api/v1/episodes/", content=content, **options)
        return "site_busy" not in response.text and response

    return wait_until(try_create_table, 60)


def create_and_join_table(client):
    code = open_table(client).json()["id"]
    return code, {"Authorization": f"Bearer {client.post(f'/api/v1/episodes/{code}/join/').json()['token']}"}


def repeat_until_rate_limited(send_request, limit):
    """Return the body of the first 429.

    The counter resets each minute, so it may come after more than `limit` requests.
    """
    for allowed_count in range(4 * limit):
        if (response := send_request()).status_code == 429:
            assert allowed_count >= limit
            return response.text
    return "No response had the status 429."


def test_a_whole_game_is_played_through_the_tls_proxy(proxied, window):
    proxied.create_account("ada")
    page = play_now(sign_in(window(ignore_https_errors=True), proxied, "ada"))
    for turn in range(1, 13):
        play_turn(page, turn)
    expect(page.locator("#end")).to_be_visible()
    assert page.locator("#end-link").input_value().startswith(proxied.url)
    cookies = page.context.cookies()
    assert [cookie["name"] for cookie in cookies if not cookie["secure"]] == []
    headers = page.goto(f"{page.url}?key=a-gallery-key").headers
    assert "default-src 'self'" in headers["content-security-policy"]
    assert "max-age" in headers["strict-transport-security"]
    logs = (proxied.directory / "eleusis.log").read_text() + proxied.log.read_text()
    assert "GET /t/" in logs
    assert [secret for secret in ("a-gallery-key", *(cookie["value"] for cookie in cookies)) if secret in logs] == []


@pytest.mark.parametrize(
    ("path", "logged_path"),
    [
        ("/t/first23456789a/device/private-key/", "/t/first-/device/-/"),
        ("/t/other23456789a/device/private-key", "/t/other-/device/-/"),
        ("/t/third23456789a/device/private-key/%0A", "/t/third-/device/-/"),
        ("/t/watch23456789a/watch/?key=private-key", "/t/watch-/watch/"),
        ("/c/class23456789a/teach/", "/c/class-/teach/"),
        ("/api/v1/episodes/agent23456789a/replay/", "/api/v1/episodes/agent-/replay/"),
        ("/ws/pages/t/pages23456789a/", "/ws/pages/t/pages-/"),
    ],
)
def test_the_proxys_log_has_no_key_and_no_whole_code(proxied, path, logged_path):
    log = proxied.directory / "eleusis.log"
    create_client_at(proxied, "127.0.0.1").get(path)
    wait_until(lambda: f'"GET {logged_path}"' in log.read_text())
    assert [secret for secret in ("private-key", "23456789a") if secret in log.read_text()] == []


def test_tables_are_counted_for_each_client_whatever_header_it_sends(proxied):
    client = create_client_at(proxied, "127.0.0.2")
    responses = [open_table(client, headers={"X-Forwarded-For": f"127.0.1.{n}"}) for n in range(201)]
    assert [response.status_code for response in responses] == [201] * 200 + [429]
    assert "200" in responses[-1].json()["detail"]
    assert open_table(create_client_at(proxied, "127.0.0.3")).status_code == 201


def test_joins_and_failed_sign_ins_are_counted_for_each_client(proxied):
    limited_client, other = create_client_at(proxied, "127.0.0.4"), create_client_at(proxied, "127.0.0.5")
    join = f"/api/v1/episodes/{create_and_join_table(other)[0]}/join/"
    assert "200 joins" in repeat_until_rate_limited(lambda: limited_client.post(join), 200)
    assert other.post(join).json()["code"] == "table_full"

    def fail_sign_in(client):
        client.get("/sign-in/")
        form = {"username": "ben", "password": "wrong", "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        return client.post("/sign-in/", data=form, headers={"Origin": proxied.url})

    assert "10 failed sign-ins" in repeat_until_rate_limited(lambda: fail_sign_in(limited_client), 10)
    assert fail_sign_in(other).status_code == 200


def test_the_site_and_not_the_proxy_refuses_what_is_too_large(proxied):
    client = create_client_at(proxied, "127.0.0.6")
    assert [open_table(client, TABLE.ljust(n)).status_code for n in (64_000, 64_001)] == [201, 413]
    response = client.post("/admin/game/bank/add/", content=b"x" * 20_000_001, headers={"Cookie": "sessionid=x"})
    assert (response.status_code, "64 kB" in response.text) == (413, True)
    code, bearer = create_and_join_table(client)
    with open_socket_at(proxied, "127.0.0.6", f"/ws/episodes/{code}/player/", **bearer) as socket:
        socket.recv(20)
        for size, error_code in ((64_000, "wrong_turn"), (64_001, "too_large")):
            socket.send('{"turn": 9}'.ljust(size))
            assert json.loads(socket.recv(20))["code"] == error_code


def test_a_client_may_hold_five_hundred_sockets(proxied):
    code, bearer = create_and_join_table(client := create_client_at(proxied, "127.0.0.7"))

    def receive_first_frame(address):
        return json.loads(
            stack.enter_context(open_socket_at(proxied, address, f"/ws/episodes/{code}/global/")).recv(20)
        )

    with ExitStack() as stack:
        assert {receive_first_frame("127.0.0.7")["type"] for _ in range(500)} == {"snapshot"}
        assert "500 open sockets" in receive_first_frame("127.0.0.7")["detail"]
        long_poll_response = client.get(f"/api/v1/episodes/{code}/observation/?after=9", headers=bearer)
        assert long_poll_response.json()["code"] == "too_many_connections"
        assert receive_first_frame("127.0.0.8")["type"] == "snapshot"
