"""Extracting the JSON move from a model's free-form reply."""

import json
import re
from typing import Any

from game.research.llm.call import ChatMessage
from game.research.llm.failures import InvalidCause, ReplyParseError

THINKING_TAGS = "think|thinking|thought|reasoning|analysis|scratchpad"
OPENING_TAG_PATTERN, CLOSING_TAG_PATTERN = (
    re.compile(f"<({THINKING_TAGS})>", re.IGNORECASE),
    re.compile(f"</(?:{THINKING_TAGS})>", re.IGNORECASE),
)
OBJECT_START_PATTERN = re.compile(r"""\{\s*(?:["']|\w+\s*:|\Z)""")
MAX_SEARCH_LENGTH = 20_000
"""The number of trailing characters of a reply that are searched."""
DECODER = json.JSONDecoder(strict=False)


def parse_reply(reply: ChatMessage, field: str) -> dict[str, Any]:
    """Return the last JSON object in `reply` that has `field`.

    Raises `ReplyParseError` if there is none, if the reply is truncated, or if a malformed object follows it.
    """
    text = CLOSING_TAG_PATTERN.split(reply.text)[-1]
    if reply.cut_off or OPENING_TAG_PATTERN.search(text):
        hint = "Your reply stopped before it was finished. Think more briefly, then give the JSON object."
        raise ReplyParseError(InvalidCause.CUT_OFF, hint)
    text, offset = text[-MAX_SEARCH_LENGTH:], 0
    result: dict[str, Any] | ReplyParseError = ReplyParseError(
        InvalidCause.NO_JSON, f'Your reply held no JSON object with "{field}".'
    )
    while object_start := OBJECT_START_PATTERN.search(text, offset):
        try:
            value, offset = DECODER.raw_decode(text, object_start.start())
            result = value if field in value else result
        except json.JSONDecodeError as error:
            result = ReplyParseError(InvalidCause.BAD_JSON, f"Your last JSON object could not be read: {error.msg}.")
            offset = max(error.pos, object_start.start() + 1)
        except RecursionError, ValueError:
            raise ReplyParseError(
                InvalidCause.BAD_JSON, "Your JSON object could not be read. Keep it flat and short."
            ) from None
    if isinstance(result, ReplyParseError):
        raise result
    return result
