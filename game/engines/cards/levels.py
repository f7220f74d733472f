"""The values of `difficulty`: which built-in rules each one draws from, and so which chips it offers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from game.engines.cards.bank.builder import FORMS, PALETTES, Recipe
from game.engines.cards.bank.clauses import Term
from game.engines.cards.bank.rules import Rule, load_built_in_bank
from game.engines.cards.bank.terms import PROPERTIES, RELATIONS
from game.engines.core.contract import PracticeLevel

BUILT_IN_BANK_NAME = "built-in"


class Difficulty(StrEnum):
    ANY = "any"
    NOVICE = "novice"
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    COLOUR_OR_SUIT = "colour-or-suit"
    RANK = "rank"
    LAST_CARD = "last-card"
    CYCLES = "cycles"
    TWO_CONDITIONS = "two-conditions"
    MEMORY = "memory"


def _get_term_keys(terms: Iterable[Term], trait: str | None = None) -> frozenset[str]:
    return frozenset(term.key for term in terms if trait in (None, term.trait))


@dataclass(frozen=True)
class RuleCategory:
    """A category of rules, with the title and summary shown to the player."""

    title: str
    summary: str
    forms: Collection[str]
    conditions: Collection[str] = frozenset(PALETTES["conditions"])

    def contains_recipe(self, recipe: Recipe) -> bool:
        if recipe.form not in self.forms:
            return False
        selections = zip(FORMS[recipe.form].menus, recipe.values, strict=True)
        return all(value in self.conditions for menu, value in selections if menu.palette == "conditions")


CYCLE_FORMS = ("cycle2", "cycle3", "cycle4")
LEVELS = {
    Difficulty.COLOUR_OR_SUIT: RuleCategory(
        "Colour or suit",
        "The rule looks only at a card's colour or suit.",
        ["single"],
        _get_term_keys(PROPERTIES, "suit"),
    ),
    Difficulty.RANK: RuleCategory(
        "Rank", "The rule looks only at a card's rank. An ace is 1.", ["single"], _get_term_keys(PROPERTIES, "rank")
    ),
    Difficulty.LAST_CARD: RuleCategory(
        "The last card", "The rule compares a card with the last one accepted.", ["single"], _get_term_keys(RELATIONS)
    ),
    Difficulty.CYCLES: RuleCategory("Cycles", "The accepted cards repeat a short pattern.", CYCLE_FORMS),
    Difficulty.TWO_CONDITIONS: RuleCategory("Two conditions", "The rule joins two conditions.", ["joined"]),
    Difficulty.MEMORY: RuleCategory(
        "If and else, and memory",
        "What the rule wants depends on the cards that came before.",
        ["last", "back", "count", "majority"],
    ),
}
"""The six levels, in order."""
PRACTICE_LEVELS = [
    PracticeLevel(
        title=category.title,
        summary=category.summary,
        constants={"bank": BUILT_IN_BANK_NAME, "difficulty": difficulty, "fair": True},
    )
    for difficulty, category in LEVELS.items()
]
RULE_CATEGORIES = LEVELS | {
    Difficulty.NOVICE: RuleCategory(
        "Novice", "The rule is one condition, on the card or on it and the last.", ["single"]
    ),
    Difficulty.EASY: RuleCategory("Easy", "The rule is one condition or two.", ["single", "joined"]),
    Difficulty.MEDIUM: RuleCategory(
        "Medium", "The rule turns on the last card, or on a place in the line.", ["last", *CYCLE_FORMS, "blocks"]
    ),
    Difficulty.HARD: RuleCategory(
        "Hard",
        "The rule has a long memory, or is two rules at once, which takes code to say.",
        ["back", "count", "majority", "total"],
    ),
    Difficulty.ANY: RuleCategory("Any rule", "The rule may be of any kind, and may take code to say.", list(FORMS)),
}


@cache
def list_built_in_rules(difficulty: Difficulty) -> list[tuple[Rule, Recipe]]:
    """List the built-in rules of `difficulty`, fair or not, each with the recipe that generated it."""
    bank = load_built_in_bank()
    rules_by_id = {rule.rule_id: (rule, recipe) for rule, recipe in zip(bank.rules, bank.recipes, strict=True)}
    if difficulty in LEVELS:
        return [(rule, recipe) for rule, recipe in rules_by_id.values() if LEVELS[difficulty].contains_recipe(recipe)]
    selected_rules = bank.select_rules(difficulty=None if difficulty is Difficulty.ANY else difficulty)
    return [rules_by_id[rule.rule_id] for rule in selected_rules]
