import pytest
from django.contrib.auth.models import Group

from game.models import Episode, User
from tests.factories import create_table

pytestmark = pytest.mark.django_db
FORM = {"preset": "quick", "gallery": "link", "seat_1": "you", **{f"seat_{number}": "open" for number in range(2, 6)}}


def test_a_table_sent_twice_is_made_once_but_another_seed_makes_another(client):
    for seed in (7, 7, 8):
        client.post("/new/", FORM | {"seed": seed})
    assert sorted(Episode.objects.values_list("seed", flat=True)) == ["7", "8"]


def test_a_table_past_the_limit_is_refused_on_the_form(client, settings):
    settings.LIMITS = True
    pages = [client.post("/new/", FORM | {"seed": seed}) for seed in range(21)]
    assert "The limit is 20 unfinished tables" in pages[-1].text
    assert Episode.objects.count() == 20


def test_a_teacher_who_is_not_staff_is_not_linked_to_the_admin(client):
    client.force_login(teacher := User.objects.create_user("teacher"))
    teacher.groups.add(Group.objects.get(name="Teachers"))
    assert 'href="/admin/' not in client.get("/hosting/").text


def test_the_admin_offers_staff_only_the_pages_that_they_may_open(client):
    client.force_login(teacher := User.objects.create_user("teacher", is_staff=True))
    home = client.get("/admin/").text
    assert ("add you to the Teachers group" in home, 'href="/admin/game/' in home) == (True, False)
    teacher.groups.add(Group.objects.get(name="Teachers"))
    home = client.get("/admin/").text
    for page, is_allowed in {
        "preset": True,
        "episode/live": True,
        "episode": True,
        "user": False,
        "bank": False,
    }.items():
        url = f"/admin/game/{page}/"
        assert (f'href="{url}"' in home, client.get(url).status_code == 200) == (is_allowed, is_allowed)


def test_an_overlong_host_header_is_refused_by_the_qr_code(client):
    response = client.get(f"/t/{create_table('open')}/invitation.svg", headers={"Host": "a" * 3000})
    assert (response.status_code, "Host header" in response.text) == (400, True)
