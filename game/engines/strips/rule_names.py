"""Parsing a rule from its name."""

import re
from collections.abc import Sequence
from functools import cache

from game.engines.core.replies import IllegalMoveError, quote_value
from game.engines.strips.catalogue import Connective, Rule, combine_rules, get_catalogue
from game.engines.strips.strip import COLOURS

MAX_NAME_LENGTH = 300
SEPARATORS = re.compile(r"[\s,._()\u2010-\u2013-]+")
LETTERS_BY_COLOUR_WORD = {word.upper() + plural: letter for letter, word in COLOURS.items() for plural in ("", "S")}


def find_rule(text: str) -> Rule | None:
    """Parse a rule's name or meaning, or two joined by AND or OR, ignoring case and spacing.

    Any pair is accepted, whether or not a catalogue lists it. Compare the result with `Rule.is_equivalent_to`, not by
    its id.
    """
    if len(text) > MAX_NAME_LENGTH:
        return None
    rules_by_spelling = _index_single_rules()
    tokens = _tokenize_name(text.partition("—")[0])  # A rule's full text is its name, a dash and its meaning.
    if single_rule := rules_by_spelling.get("".join(tokens)):
        return single_rule
    for index, word in enumerate(tokens):
        first, second = (
            rules_by_spelling.get("".join(tokens[:index])),
            rules_by_spelling.get("".join(tokens[index + 1 :])),
        )
        if first and second and word in Connective.__members__:
            return combine_rules(first, Connective(word), second)
    return None


def parse_rule(value: object) -> Rule:
    """Parse a rule as `find_rule` does, or raise `IllegalMoveError`."""
    rule = find_rule(value) if isinstance(value, str) else None
    if rule is None:
        raise IllegalMoveError(
            f"{quote_value(value)} is not a rule's name. Give one from the catalogue, like STARTS R."
        )
    return rule


@cache
def _index_single_rules() -> dict[str, Rule]:
    return {
        "".join(_tokenize_name(spelling)): rule
        for rule in get_catalogue("classic").rules
        for spelling in (rule.name, rule.meaning, rule.words)
    }


def _tokenize_name(text: str) -> Sequence[str]:
    return [LETTERS_BY_COLOUR_WORD.get(word, word) for word in SEPARATORS.split(text.upper())]
