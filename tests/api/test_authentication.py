import pytest

from game.models import Episode, User
from game.services.tables.request_identity import hash_token
from tests.factories import create_client

pytestmark = pytest.mark.django_db

NEW_EPISODE = {"seats": ["open", *["freerider"] * 4], "preset": "quick"}


def create_episode(client, **headers):
    return client.post("/api/v1/episodes/", NEW_EPISODE, content_type="application/json", headers=headers)


@pytest.mark.parametrize("path", ["episodes/", "presets/", "leaderboard/"])
def test_a_public_endpoint_ignores_an_invalid_token(client, path):
    assert client.get(f"/api/v1/{path}", headers={"Authorization": "Token revoked"}).status_code == 200


def test_an_invalid_token_gets_401_with_a_challenge(client):
    response = create_episode(client, Authorization="Token revoked")
    assert (response.status_code, response.json()["code"], response["WWW-Authenticate"]) == (401, "bad_token", "Token")
    assert not Episode.objects.exists()


def test_only_the_token_authenticates_when_a_session_cookie_is_also_sent():
    session_user, token_user = User.objects.create(username="ada"), User.objects.create(username="ben")
    token_user.tokens.create(name="bot", digest=hash_token("secret"))
    client = create_client("ada", session_user)
    create_episode(client)
    response = create_episode(client, Authorization="Token secret")
    assert response.renderer_context["request"].auth == token_user.tokens.get()
    assert list(Episode.objects.order_by("pk").values_list("host_user", flat=True)) == [None, token_user.pk]
    assert client.get("/account/").context["user"] == session_user
