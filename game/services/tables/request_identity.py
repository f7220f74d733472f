"""The identity of the client that made a request."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import date


def generate_token() -> str:
    return secrets.token_urlsafe(24)


def hash_token(token: str) -> str:
    """Hash a token for storage. Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest() if token else ""


@dataclass(frozen=True, slots=True)
class RequestIdentity:
    """A browser or a program. `browser` and `token` are digests, and empty when not presented."""

    address: str = ""
    browser: str = ""
    token: str = ""
    user_id: int | None = None
    is_staff: bool = False
    name: str = ""
    gallery_key: str = ""
    time_zone: str = "UTC"
    """A valid IANA key. It decides which date is today for the daily puzzle."""
    opened_puzzle_days: tuple[date, ...] = ()
    """The latest dates whose daily puzzle this browser opened on that date."""
    browser_identity: RequestIdentity | None = None
    """The browser, if any, that made an API call. Its cookies grant nothing, but its seat blocks the gallery."""
