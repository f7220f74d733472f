"""Filters for the templates of Cards."""

from collections.abc import Mapping

from django import template

from game.engines.cards.levels import BUILT_IN_BANK_NAME, RULE_CATEGORIES, Difficulty

register = template.Library()


@register.filter
def rule_summary(constants: Mapping[str, str]) -> str:
    """Summarize the possible rules without naming the difficulty. An uploaded bank uses `Difficulty.ANY`."""
    difficulty = Difficulty(constants["difficulty"]) if constants["bank"] == BUILT_IN_BANK_NAME else Difficulty.ANY
    return RULE_CATEGORIES[difficulty].summary
