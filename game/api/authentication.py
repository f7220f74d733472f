"""Authentication of API clients by the `Authorization` header."""

from dataclasses import replace
from typing import Any, override

from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from game.api.protocol import convert_authentication_error
from game.models import ApiToken, User
from game.server.identity import build_identity
from game.services.tables.request_identity import RequestIdentity, hash_token


class AccountTokenAuthentication(TokenAuthentication):
    """`Token`, with a token from the account page."""

    @override
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.filter(user__is_active=True).select_related("user")
        if token := tokens.filter(digest=hash_token(key)).first():
            return token.user, token
        raise AuthenticationFailed(
            "That is not an account's token, or it was revoked. A seat's or host's token goes after Bearer."
        )


class TableTokenAuthentication(TokenAuthentication):
    """`Bearer`, with a seat's or a host's token. Only the table can say whose it is, so its digest is passed on."""

    keyword = "Bearer"

    @override
    def authenticate(self, request: Request) -> Any:
        if request.headers.get("Authorization", "").strip().lower() == "bearer":
            return None  # A policy's rated game has an empty token, and its owner may well send that.
        return super().authenticate(request)

    @override
    def authenticate_credentials(self, key: str) -> tuple[AnonymousUser, str]:
        return AnonymousUser(), hash_token(key)


AUTHENTICATION_CLASSES = (AccountTokenAuthentication, TableTokenAuthentication)


def get_caller(request: Request) -> RequestIdentity:
    """Return the identity that the `Authorization` header grants. The session only sets the nested browser identity."""
    user, browser = request.user, build_identity(request, get_user(request))
    caller = RequestIdentity(address=browser.address, gallery_key=browser.gallery_key, browser_identity=browser)
    if isinstance(user, User):
        return replace(caller, user_id=user.pk, is_staff=user.is_staff, name=user.username)
    return replace(caller, token=request.auth) if isinstance(request.auth, str) else caller


def authenticate_handshake(handshake: HttpRequest) -> RequestIdentity:
    """Authenticate a WebSocket handshake with the views' `AUTHENTICATION_CLASSES`."""
    try:
        return get_caller(Request(handshake, authenticators=[cls() for cls in AUTHENTICATION_CLASSES]))
    except AuthenticationFailed as error:
        raise convert_authentication_error(error) from None
