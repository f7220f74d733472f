"""What differs when one process runs on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.cluster.servers import Postgres
from tests.site import PASSWORD, Site

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A site whose client is signed in as an admin."""
    with Postgres() as postgres, Site(tmp_path_factory.mktemp("postgres"), DATABASE_URL=postgres.url) as site:
        site.create_account("boss", staff=True)
        site.http.get("/sign-in/")
        post_form(site, "/sign-in/", username="boss", password=PASSWORD)
        yield site


def post_form(site, path, **form):
    return site.http.post(path, data=form | {"csrfmiddlewaretoken": site.http.cookies["csrftoken"]})


def test_a_nul_in_an_address_a_cookie_or_a_form_is_never_a_server_error(site):
    nul = "a\0b"
    responses = [
        site.http.get("/u/a%00/"),
        site.http.get("/admin/game/episode/?preset_name=%00"),
        site.http.get("/", headers={"Cookie": r'sessionid="abcdefgh\000"'}),
        post_form(site, "/play/", preset=nul, nickname=nul),
        post_form(site, "/rated/", policy=nul),
        post_form(site, "/join/", code=nul),
        post_form(site, "/admin/game/episode/live/", code=nul),
        site.http.post("/api/v1/episodes/", json={"seats": [f"model:{nul}"] * 5}),
        site.http.post("/api/v1/episodes/", json={"game": "cards", "seats": ["open"], "config": {"bank": nul}}),
    ]
    assert [(str(response.url), response.status_code) for response in responses if response.status_code >= 500] == []


def test_sixty_games_at_once_share_twenty_connections(site):
    def play_game(_):
        table = site.create_table(["open", "openbook", "hoarder", "freerider", "openbook"], config={"rounds": 4})
        return site.join(table).play_out()["results"]["reason"]

    with ThreadPoolExecutor(60) as executor:
        assert set(executor.map(play_game, range(60))) == {"complete"}
    with psycopg.connect(site.environment["DATABASE_URL"]) as connection:
        count_query = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'eleusis' AND client_port IS NOT NULL"
        assert 2 <= connection.execute(count_query).fetchone()[0] - 1 <= 20
