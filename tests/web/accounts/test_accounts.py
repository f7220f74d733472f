import re

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.test import Client

from game.models import ApiToken, Episode, Seat, User
from game.services.tables.storage import store
from game.web.accounts import first_admin
from tests.factories import ADA, BEN, create_client, create_table, play_to_end, submit_strips_move
from tests.site import PASSWORD

pytestmark = pytest.mark.django_db


def sign_up(client, name, url="/sign-up/"):
    return client.post(url, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def test_a_guests_games_transfer_to_their_account_and_then_require_sign_in():
    finished_code, live_code = play_to_end(create_table(ADA), ADA).episode.code, create_table(ADA, BEN)
    client = create_client("ada")
    sign_up(client, "Lovelace")
    assert finished_code in client.get("/u/Lovelace/").text
    assert "Your move" in create_client("laptop", User.objects.get()).get(f"/t/{live_code}/").text
    client.post("/sign-out/")
    assert "Your move" not in client.get(f"/t/{live_code}/").text
    assert client.post(f"/t/{live_code}/move/", {"turn": 1, "skip": 1}).status_code == 403


def test_a_profile_shows_unlisted_games_only_to_its_owner():
    code, client = play_to_end(create_table(ADA, listed=False), ADA).episode.code, create_client("ada")
    sign_up(client, "ada")
    assert (code in client.get("/u/ada/").text, code in create_client("ben").get("/u/ada/").text) == (True, False)


@pytest.mark.parametrize("name", ["ADA", "openbook", "a b", "x/y"])
def test_a_username_cannot_impersonate_another(name):
    User.objects.create_user("ada")
    assert "username" in sign_up(create_client("ben"), name).context["form"].errors


def test_deleting_an_account_leaves_its_seats_anonymous():
    code, client = play_to_end(create_table(ADA), ADA).episode.code, create_client("ada")
    sign_up(client, "Lovelace")
    assert "not your password" in client.post("/account/delete/", {"password": "wrong"}).text
    client.post("/account/delete/", {"password": PASSWORD})
    assert not User.objects.exists()
    assert store.load_table(code).names[0] == "Anonymous"
    assert "Lovelace" not in str([*Episode.objects.values(), *Seat.objects.values()])


def create_token(client):
    page = client.post("/account/", {"name": "bot"}, follow=True)
    return re.search(r'id="token"[^>]+value="([^"]+)"', page.text)[1]


def get_status_with_token(token):
    return (
        Client()
        .post("/api/v1/rated/", {"agent": "a"}, "application/json", headers=build_auth_headers(token))
        .status_code
    )


def build_auth_headers(token):
    return {"Authorization": f"Token {token}"}


def test_a_token_is_shown_once_stored_as_a_hash_and_can_be_revoked():
    client = create_client("ada")
    sign_up(client, "ada")
    token = create_token(client)
    stored_values = [*ApiToken.objects.values(), *(session.get_decoded() for session in Session.objects.all())]
    assert token not in client.get("/account/").text + str(stored_values)
    assert get_status_with_token(token) == 201
    client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert get_status_with_token(token) == 401


@pytest.mark.parametrize(
    ("header", "status", "code"),
    [("Bearer ", 200, None), ("bearer other", 200, None), ("Token", 401, "bad_token"), ("token a b", 401, "bad_token")],
)
def test_a_call_that_anyone_may_make_refuses_only_a_bad_account_token(client, header, status, code):
    response = client.get(f"/api/v1/episodes/{create_table(ADA)}/", headers={"Authorization": header})
    assert (response.status_code, response.json().get("code")) == (status, code)


def test_making_a_token_ends_on_a_page_that_is_safe_to_reload():
    client = create_client("ada")
    sign_up(client, "ada")
    assert client.post("/account/", {"name": "bot"}, follow=True).request["REQUEST_METHOD"] == "GET"


def test_changing_the_password_signs_out_other_browsers_and_revokes_tokens():
    client = create_client("ada")
    sign_up(client, "ada")
    other_client, token = create_client("laptop", User.objects.get()), create_token(client)
    client.post(
        "/account/password/", {"old_password": PASSWORD, "new_password1": "tea for two", "new_password2": "tea for two"}
    )
    assert (client.get("/account/").status_code, other_client.get("/account/").status_code) == (200, 302)
    assert get_status_with_token(token) == 401


def test_an_admins_reset_revokes_tokens(admin_client):
    client = create_client("ada")
    sign_up(client, "ada")
    token, url = create_token(client), f"/admin/game/user/{User.objects.get(username='ada').pk}/password/"
    assert admin_client.post(url, {"password1": "tea for two", "password2": "tea for two"}).status_code == 302
    assert get_status_with_token(token) == 401
    assert User.objects.get(username="ada").check_password("tea for two")


def test_rehashing_a_password_at_sign_in_keeps_tokens():
    client = create_client("ada")
    sign_up(client, "ada")
    token = create_token(client)
    User.objects.update(password=(weak_hash := make_password(PASSWORD, salt="short")))
    Client().post("/sign-in/", {"username": "ada", "password": PASSWORD})
    assert User.objects.get().password != weak_hash
    assert get_status_with_token(token) == 201


@pytest.mark.parametrize("action_path", ["/rated/", "/account/tokens/1/revoke/", "/admin/game/preset/"])
def test_a_button_pressed_after_a_sign_in_has_ended_leads_back_to_its_page(client, action_path):
    User.objects.create_user("ada", password=PASSWORD)
    page = "http://testserver/leaderboard/?preset=standard"
    sign_in_page = client.post(action_path, headers={"Referer": page, "Host": "testserver"}, follow=True)
    assert "nothing was done" in sign_in_page.text
    assert client.post(sign_in_page.redirect_chain[-1][0], {"username": "ada", "password": PASSWORD}).url == page


def test_a_buttons_address_opened_as_a_page_says_so(client):
    assert "belongs to a button" in client.get("/play/").text


def test_a_stale_form_offers_the_way_back():
    headers = {"Referer": "http://testserver/rules/", "Host": "testserver"}
    response = Client(enforce_csrf_checks=True).post("/play/", headers=headers)
    assert 'href="http://testserver/rules/">Go back' in response.text


def test_ten_failed_sign_ins_a_minute_lock_one_name_at_one_address(client, clock):
    User.objects.create_user("ada", password=PASSWORD)

    def try_sign_in(password, name="Ada", **extra):
        return client.post("/sign-in/", {"username": name, "password": password}, **extra).status_code

    assert [try_sign_in("wrong") for _ in range(10)] == [200] * 10
    assert (try_sign_in(PASSWORD), try_sign_in("wrong", "ben"), try_sign_in(PASSWORD, REMOTE_ADDR="127.0.0.2")) == (
        429,
        200,
        302,
    )
    clock.advance(60)
    assert try_sign_in(PASSWORD) == 302


@pytest.mark.parametrize("change", [{"is_active": False}, {"is_superuser": False}, None])
def test_the_first_admin_link_works_once_whatever_becomes_of_that_admin(client, change):
    earlier_link, link = first_admin.create_first_admin_link(), first_admin.create_first_admin_link()
    assert sign_up(client, "boss", link[:-2]).status_code == 403
    assert sign_up(client, "boss", link).url == "/admin/"
    assert sign_up(create_client("ben"), "usurper", link).status_code == 403
    if change:
        User.objects.update(**change)
    else:
        User.objects.get().delete()
    assert [sign_up(create_client("ben"), "usurper", old_link).status_code for old_link in (earlier_link, link)] == [
        403,
        403,
    ]
    assert sign_up(create_client("ben"), "heir", first_admin.create_first_admin_link()).url == "/admin/"


def test_the_first_admin_link_lasts_a_day(client, clock):
    link = first_admin.create_first_admin_link()
    clock.advance(24 * 3600)
    assert "over a day old" in sign_up(client, "boss", link).text


def test_a_nickname_stays_text_and_never_passes_for_an_account():
    client = create_client("ada")
    page = client.post("/play/", {"nickname": "<b>boss</b>;é"}, follow=True)
    assert Seat.objects.get(kind="person").name == "<b>boss</b>;é (guest)"
    assert "<b>boss" not in page.text + create_client("ben").get("/").text


def test_a_second_seat_at_one_table_stays_with_the_browser_that_took_it():
    code, laptop, phone = create_table(ADA, BEN), create_client("ada"), create_client("ben")
    sign_up(laptop, "ada")
    phone.post("/sign-in/", {"username": "ada", "password": PASSWORD})
    for client in (laptop, phone):
        client.post(f"/t/{code}/move/", {"turn": 1, "skip": 1})
    assert sorted(store.load_table(code).moves) == [0, 1]


def test_a_deleted_accounts_table_does_not_wait_for_it():
    code = create_table(ADA, BEN, turn_seconds=None)
    sign_up(create_client("ada"), "ada")
    User.objects.get().delete()
    assert submit_strips_move(code, BEN).episode.turn == 2


@pytest.mark.parametrize(("first_password", "status"), [(PASSWORD, 302), ("someone else's", 200)])
def test_a_name_taken_in_mid_request_signs_in_only_its_owner(monkeypatch, first_password, status):
    def create_competing_user(rate, address):
        User.objects.get_or_create(username="ada", defaults={"password": make_password(first_password)})

    monkeypatch.setattr("game.services.tables.limits.RateLimit.increment", create_competing_user)
    assert (sign_up(create_client("ada"), "ada").status_code, User.objects.count()) == (status, 1)


def test_a_session_from_version_0_2_0_stays_signed_in(client):
    client.force_login(User.objects.create_user("ada"), backend="game.web.auth_backends.ThrottledBackend")
    assert client.get("/account/").status_code == 200
