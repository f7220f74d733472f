import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.backends import ModelBackend

from game.models import User
from game.services.tables.errors import RequestError
from game.web.auth_backends import ThrottledBackend
from tests.factories import create_client
from tests.site import PASSWORD

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


def sign_in(browser, username, password="wrong", **extra):
    return create_client(browser).post("/sign-in/", {"username": username, "password": password}, **extra).status_code


def test_of_thirty_concurrent_wrong_passwords_ten_are_checked(monkeypatch):
    barrier, password_checks = threading.Barrier(30, timeout=20), []

    def check_password(*args):
        password_checks.append(args)
        barrier.wait()  # No check ends until every attempt is being checked or has been refused.

    def try_sign_in(index):
        try:
            ThrottledBackend().authenticate(None, "ada", f"guess {index}")
        except RequestError:
            barrier.wait()

    monkeypatch.setattr(ModelBackend, "authenticate", check_password)
    with ThreadPoolExecutor(30) as pool:
        list(pool.map(try_sign_in, range(30)))
    assert len(password_checks) == 10


def test_failures_under_changing_names_and_cookies_are_limited_by_address():
    statuses = [sign_in(f"browser{index}", f"name{index}") for index in range(101)]
    assert statuses == [200] * 100 + [429]
    assert sign_in("other", "name", REMOTE_ADDR="127.0.0.2") == 200


def test_one_browser_cannot_lock_out_its_classroom():
    User.objects.create_user("ada", password=PASSWORD)
    assert [sign_in("prankster", f"name{index}") for index in range(110)] == [200] * 20 + [429] * 90
    assert sign_in("ada", "ada", PASSWORD) == 302


def test_successful_sign_ins_are_not_counted():
    User.objects.create_user("ada", password=PASSWORD)
    assert {sign_in("ada", "ada", PASSWORD) for _ in range(25)} == {302}
