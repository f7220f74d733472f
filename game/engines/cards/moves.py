"""A seat's move, and the parsing of a reply into one."""

import textwrap
from collections.abc import Mapping, Sequence

from game.common.formatting import UNPRINTABLE
from game.common.structs import JsonStruct
from game.engines.cards.deck import Card, parse_card
from game.engines.cards.judge.language import MAX_CODE_LENGTH
from game.engines.core.replies import IllegalMoveError, parse_text_field, quote_value

MAX_MESSAGE_LENGTH = 2000


class InvalidActionError(IllegalMoveError):
    """A play of a card that is not in the hand. Pass its message to `Engine.record_invalid_action`."""


class Move(JsonStruct):
    card: Card
    rule: str = ""


REPLY_FIELDS = {
    "rule": {"type": "string", "description": "your hypothesis, as Python over card and mainline."},
    "card": {"type": "string", "description": 'one from your hand, such as "10S".'},
}


def parse_move(reply: Mapping[str, object], hand: Sequence[Card]) -> Move:
    """Parse `card` and `rule` from `reply`. Only `card` is validated: any hypothesis, or none, is accepted."""
    raw_card = reply.get("card")
    card = parse_card(raw_card) if isinstance(raw_card, str) else None
    if card is None or card not in hand:
        problem = f"{card} is not in your hand" if card else f"{quote_value(raw_card)} is not a card"
        raise InvalidActionError(f"{problem}. Send card: one of {' '.join(hand)}.")
    return Move(card, normalize_rule_code(reply.get("rule")))


def normalize_rule_code(value: object) -> str:
    """Truncate overlong code to `MAX_CODE_LENGTH + 1`, so the judge rejects it instead of judging a prefix.

    Leading blank lines are kept, so that an error's line number matches the author's editor.
    """
    code = UNPRINTABLE.sub("", value) if isinstance(value, str) else ""
    return code[: MAX_CODE_LENGTH + 1] if len(code) > MAX_CODE_LENGTH else textwrap.dedent(code).rstrip()


def parse_message(value: object, limit: int) -> str:
    if isinstance(value, str) and len(value) > limit:
        raise IllegalMoveError(f"A message may have {limit:,} characters. This one has {len(value):,}.")
    if text := parse_text_field(value, "message", limit):
        return text
    raise IllegalMoveError("message must be some text.")
