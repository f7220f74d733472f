"""Parses a hypothesis from the move form: the selected chips, or typed code.

The code is generated here from the submitted fields, so a play never carries a stale hypothesis.
"""

from collections.abc import Mapping
from enum import StrEnum

from game.engines.cards.bank.builder import FORMS, Recipe, build_clause
from game.engines.cards.judge.language import MAX_CODE_LENGTH
from game.engines.cards.moves import normalize_rule_code
from game.engines.core.replies import IllegalMoveError


class InputMode(StrEnum):
    CHIPS = "chips"
    CODE = "code"


def format_slot_name(form_key: str, menu_index: int) -> str:
    """Return the name of the form field for menu `menu_index` of the form `form_key`."""
    return f"slot-{form_key}-{menu_index}"


def read_hypothesis(fields: Mapping[str, str]) -> str:
    """Return the hypothesis's code, or "" if a slot is empty. Raise `IllegalMoveError` if the code is too long."""
    if fields.get("mode") == InputMode.CHIPS:
        return _build_code_from_chips(fields)
    typed_code = fields.get("rule", "").replace("\r\n", "\n")
    if len(typed_code) > MAX_CODE_LENGTH:
        raise IllegalMoveError(
            f"Your code has {len(typed_code):,} characters, and the limit is {MAX_CODE_LENGTH:,}. Please shorten it."
        )
    return normalize_rule_code(typed_code)


def _build_code_from_chips(fields: Mapping[str, str]) -> str:
    form = FORMS.get(fields.get("form", ""))
    if form is None:
        return ""
    values = tuple(fields.get(format_slot_name(form.key, menu_index), "") for menu_index in range(len(form.menus)))
    if any(value not in menu.options for menu, value in zip(form.menus, values, strict=True)):
        return ""
    return build_clause(Recipe(form.key, values)).expression
