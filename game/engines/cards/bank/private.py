"""Generates a private bank: new rules of the built-in families, equivalent to no built-in rule."""

from collections.abc import Iterator
from itertools import islice

from game.common.rng import create_rng
from game.engines.cards.bank import generator
from game.engines.cards.bank.builder import build_clause
from game.engines.cards.bank.generator import AND_OR, BASIC_PROPERTIES, RANK_RELATIONS, SUIT_RELATIONS
from game.engines.cards.bank.rules import FAMILIES, BankRow, load_built_in_bank

DEFAULT_RULES_PER_FAMILY = 64
"""The size of a family in the built-in bank's test split."""
MAX_RULES_PER_FAMILY = 200
"""Ensures termination: the smallest family, `static_predicate`, has about 280 rules that are not built in."""
PATTERNS: dict[str, list[generator.Pattern]] = generator.PATTERNS | {
    # Only 68 rules of this family's default patterns are not built in, so every private bank would share them.
    "first_order_transition": [
        ("joined", SUIT_RELATIONS, AND_OR, RANK_RELATIONS),
        ("joined", SUIT_RELATIONS + RANK_RELATIONS, AND_OR, BASIC_PROPERTIES),
    ]
}


def generate_private_rules(seed: int, rules_per_family: int = DEFAULT_RULES_PER_FAMILY) -> Iterator[BankRow]:
    """Yield `test` rules that the judge distinguishes, in both directions, from built-in rules and each other."""
    rule_filter = generator.RuleFilter()
    for recipe in load_built_in_bank().recipes:
        rule_filter.exclude(recipe)
    for family in FAMILIES:
        recipes = filter(
            rule_filter.try_add, generator.draw_recipes(PATTERNS[family], create_rng(seed, f"private {family}"))
        )
        for rule_number, recipe in enumerate(islice(recipes, rules_per_family), 1):
            clause = build_clause(recipe)
            yield BankRow(f"private-{family}-{rule_number:03}", clause.code, family, clause.sentence, "test", recipe)
