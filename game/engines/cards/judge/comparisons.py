"""Detects a comparison with a value that no card has, such as `card.color == "Red"`: valid, but a mistake."""

import ast
import json
from collections.abc import Iterator
from itertools import pairwise

from game.engines.cards.deck import CARD_ATTRIBUTES, DECK, CardAttributes
from game.engines.cards.judge.syntax import parse_rule_code

VALUE_DESCRIPTIONS = {
    "rank": "a number from 1 (ace) to 13 (king)",
    "rank_label": '"A", "2" to "10", "J", "Q" or "K"',
    "suit": '"hearts", "diamonds", "clubs" or "spades"',
    "suit_symbol": '"H", "D", "C" or "S"',
    "color": '"red" or "black"',
    "symbol": 'text such as "10S" or "QH"',
    "is_face": "True or False",
    "is_ace": "True or False",
}
VALID_VALUES = {
    field: {getattr(attributes, field) for attributes in CARD_ATTRIBUTES} for field in CardAttributes._fields
}


def find_impossible_comparison(code: str) -> str:
    """Return a warning for the first such comparison, or "". `translate_rule` must accept `code`."""
    for node in ast.walk(parse_rule_code(code)):
        for subject, value in _iter_comparisons(node):
            match subject:
                case ast.Attribute(attr=field) if field in VALID_VALUES and value not in VALID_VALUES[field]:
                    return (
                        f"No card has the {field} {json.dumps(value, ensure_ascii=False)}. "
                        f"{_suggest_value(field, value)}"
                    )
                case ast.Name(id="card") if isinstance(value, str):
                    return f'A card is never equal to text. Compare card.symbol, as in card.symbol == "{DECK[0]}".'
    return ""


def _iter_comparisons(node: ast.AST) -> Iterator[tuple[ast.expr, str | int]]:
    """Yield each expression that a node tests for equality with a constant, together with the constant."""
    if not isinstance(node, ast.Compare):
        return
    for operator, (left, right) in zip(node.ops, pairwise([node.left, *node.comparators]), strict=True):
        pairs = []
        if isinstance(operator, ast.Eq | ast.NotEq):
            pairs = [(left, right), (right, left)]
        elif isinstance(operator, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List | ast.Set):
            pairs = [(left, item) for item in right.elts]
        for subject, other in pairs:
            if isinstance(other, ast.Constant) and isinstance(other.value, str | int):
                yield subject, other.value


def _suggest_value(field: str, value: str | int) -> str:
    """Suggest the valid value that is spelt like `value`, in `field` or a related attribute."""
    spelling = str(value).strip().lower()
    related_fields = {"rank": "rank_label", "rank_label": "rank", "suit": "suit_symbol", "suit_symbol": "suit"}
    for attributes in CARD_ATTRIBUTES:
        candidate = getattr(attributes, field)
        spellings = [str(candidate).lower(), str(getattr(attributes, related_fields.get(field, field))).lower()]
        if spelling in spellings or f"{spelling}s" in spellings:
            return f"Did you mean {json.dumps(candidate) if isinstance(candidate, str) else candidate}?"
    return f"It is {VALUE_DESCRIPTIONS[field]}."
