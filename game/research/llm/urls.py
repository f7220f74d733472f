"""Base URLs may carry credentials. Only the HTTP client may see those."""

import re

USERINFO_PATTERN = re.compile(r"^(?P<scheme>\w+://)?+(?![\w.-]+(:\d+)?[/?#])(?P<userinfo>.*)@", re.DOTALL)
"""Unless a plain `host[:port]` follows the scheme, everything up to the last `@`.

That covers a password with an unescaped `/`, `?` or `#`, which `urlsplit` reads as a port and a path.
"""
URL_PATTERN = re.compile(r"https?://\S*[^\s.,;:)'\"]", re.IGNORECASE)


def split_userinfo(url: str) -> tuple[str, str]:
    """Return `url` without its userinfo, and that userinfo, which is still percent-encoded and may be empty."""
    match = USERINFO_PATTERN.match(url)
    return ((match["scheme"] or "") + url[match.end() :], match["userinfo"]) if match else (url, "")


def redact_url(url: str) -> str:
    """Return `url` without its userinfo, query and fragment. It accepts any text, and is idempotent.

    The user name is removed too, since some gateways take a token in its position.
    """
    return re.split(r"[?#]", split_userinfo(url)[0], maxsplit=1)[0]


def redact_urls_in_text(text: str) -> str:
    """Apply `redact_url` to each HTTP URL in `text`."""
    return URL_PATTERN.sub(lambda match: redact_url(match[0]), text)
