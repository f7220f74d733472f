import re
from html import unescape
from urllib.parse import urljoin

import pytest
from django.contrib.auth.models import Group

from game.engines.core.constants import apply_config_changes
from game.models import Episode, LanguageModel, Preset, User
from tests.factories import ADA, BEN, create_client, create_table, play_to_end
from tests.site import PASSWORD

pytestmark = pytest.mark.django_db
FLAGS = ("is_active", "is_staff", "is_superuser")


@pytest.mark.parametrize("removed_flag", FLAGS)
def test_the_last_admin_cannot_be_demoted_until_there_is_another(admin_client, admin_user, removed_flag):
    url = f"/admin/game/user/{admin_user.pk}/change/"
    form = {"username": "admin"} | {flag: "on" for flag in FLAGS if flag != removed_flag}
    assert "must keep an admin" in admin_client.post(url, form).text
    assert list(User.objects.filter_admins()) == [admin_user]
    second_admin = User.objects.create_superuser("heir")
    admin_client.post(url, form)
    assert list(User.objects.filter_admins()) == [second_admin]


def test_the_last_admin_cannot_be_deleted(admin_client, admin_user):
    assert "only admin" in admin_client.post("/account/delete/", {"password": "password"}).text
    assert "must keep an admin" in admin_client.post(f"/admin/game/user/{admin_user.pk}/delete/", {"post": "yes"}).text
    second_admin = User.objects.create_superuser("heir")
    deletion = {"action": "delete_selected", "post": "yes"}
    admin_client.post("/admin/game/user/", deletion | {"_selected_action": [admin_user.pk, second_admin.pk]})
    assert User.objects.count() == 2
    admin_client.post("/admin/game/user/", deletion | {"_selected_action": [second_admin.pk]})
    assert list(User.objects.all()) == [admin_user]


@pytest.mark.parametrize("name", ["openbook", "Guest", "ADMIN", "ada@school"])
def test_an_admin_cannot_give_a_name_that_sign_up_refuses(admin_client, name):
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    assert admin_client.post("/admin/game/user/add/", {"username": name, **passwords}).status_code == 200
    change_url = admin_client.post("/admin/game/user/add/", {"username": "ada", **passwords}).url
    assert admin_client.post(change_url, {"username": name}).status_code == 200
    assert sorted(User.objects.values_list("username", flat=True)) == ["ada", "admin"]


def test_a_teacher_may_open_every_page_that_is_linked(admin_user):
    teacher = User.objects.create_user("teacher", is_staff=True)
    teacher.groups.add(Group.objects.get(name="Teachers"))
    preset = Preset.objects.get(name="quick")
    preset.save_revision(apply_config_changes(preset.config, {"rounds": 4}), admin_user)
    LanguageModel.objects.create(name="broken", fault="Its key was refused.")
    play_to_end(create_table(ADA), ADA)
    Episode.objects.filter(code=create_table(BEN)).update(fault="KeyError")
    Episode.objects.update(host_user=admin_user)
    client, visited_urls, pending_urls = create_client("teacher", teacher), set(), {"/admin/", "/account/"}
    while pending_urls:
        visited_urls.add(url := pending_urls.pop())
        page = client.get(url, follow=True)
        assert page.status_code == 200, url
        links = {urljoin(url, unescape(link)) for link in re.findall(r'<a\s[^>]*href="([^"?#]+)', page.text)}
        pending_urls |= {link for link in links if link.startswith("/admin/")} - visited_urls
    assert f"/admin/game/preset/{preset.pk}/change/" in visited_urls
