"""Parsing helpers that every game's replies share."""

import reprlib

from game.common.formatting import UNPRINTABLE


class IllegalMoveError(ValueError):
    """A reply that the rules reject. Its message is a hint that says what to send instead."""


def quote_value(value: object) -> str:
    """Return a length-limited `repr` of `value`, for an error message."""
    return reprlib.repr(value)


def parse_text_field(value: object, field: str, limit: int, *, one_line: bool = False) -> str:
    """Return printable text of at most `limit` characters, ending in `…` if it was truncated."""
    if value is None:
        return ""
    if not isinstance(value, str):
        raise IllegalMoveError(f"{field} must be text, not {quote_value(value)}.")
    text = UNPRINTABLE.sub("", " ".join(value.split()) if one_line else value).strip()
    return text if len(text) <= limit else text[: limit - 1] + "…"
