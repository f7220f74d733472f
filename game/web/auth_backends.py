"""The authentication backend. Sessions store its dotted path, so moving or renaming it signs everybody out."""

from contextlib import ExitStack
from typing import Any, override

from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest

from game.server.identity import BROWSER_COOKIE
from game.services.tables import limits


class ThrottledBackend(ModelBackend):
    """Limits failed sign-ins by name, by browser and by address, on every form that takes a password.

    An attempt is counted before its password is checked, so that concurrent attempts cannot exceed a limit. It is
    refunded if it succeeds or is rejected, so that one browser cannot use up the limit of a classroom's address.
    """

    @override
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **kwargs: Any
    ) -> Any:
        address = request.META.get("REMOTE_ADDR", "") if request else ""
        browser = request.COOKIES.get(BROWSER_COOKIE, "") if request else ""
        with ExitStack() as refunds:
            limits.FAILED_SIGN_INS.reserve(f"{address} {str(username).lower()}", refunds)
            limits.BROWSER_FAILED_SIGN_INS.reserve(f"{address} {browser}", refunds)
            limits.ADDRESS_FAILED_SIGN_INS.reserve(address, refunds)
            user = super().authenticate(request, username, password, **kwargs)
            if user is None:
                refunds.pop_all()
            return user
