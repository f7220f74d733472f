import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from game.models import User
from game.server.request_limits import can_upload_bank
from tests.services.classrooms.http_users import HttpUser
from tests.site import PASSWORD

UPLOAD_PATH = "/admin/game/bank/add/"


@pytest.mark.django_db
@pytest.mark.parametrize(("is_staff", "has_permission"), [(True, True), (True, False), (False, True)])
def test_only_staff_with_the_permission_can_upload_a_bank(is_staff, has_permission):
    user, client = User.objects.create_user("ada", is_staff=is_staff), Client()
    if has_permission:
        user.user_permissions.add(Permission.objects.get(codename="add_bank"))
    client.force_login(user)
    cookie = f"sessionid={client.cookies['sessionid'].value}".encode()
    assert can_upload_bank([b"other=1", cookie]) == (is_staff and has_permission)


@pytest.mark.slow
def test_a_large_body_needs_an_admins_session(own_site):
    def upload_bytes(cookie, byte_count):
        return own_site.http.post(UPLOAD_PATH, content=b"x" * byte_count, headers={"Cookie": cookie})

    own_site.create_account("boss", staff=True)
    session = (
        HttpUser(own_site, "boss")
        .submit_user_form("/sign-in/", username="boss", password=PASSWORD)
        .cookies["sessionid"]
    )
    for byte_count in (64_001, 5_000_000):
        response = upload_bytes("sessionid=x", byte_count)
        assert (response.status_code, "signed in as an admin" in response.text) == (413, True)
    at_limit_response, over_limit_response = (
        upload_bytes(f"sessionid={session}", byte_count) for byte_count in (20_000_000, 20_000_001)
    )
    assert (at_limit_response.status_code, over_limit_response.status_code, "20 MB" in over_limit_response.text) == (
        403,
        413,
        True,
    )  # 403: no CSRF token.
