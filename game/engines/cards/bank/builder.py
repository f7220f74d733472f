"""The hypothesis builder as data: forms whose menus generate a rule. The built-in bank uses the same forms."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import permutations, product
from typing import Any

from msgspec import Struct

from game.engines.cards.bank import clauses
from game.engines.cards.bank.clauses import Clause, Term
from game.engines.cards.bank.terms import PROPERTIES, RELATIONS


@dataclass(frozen=True)
class MenuOption:
    value: str
    label: str
    """The option's text in the form's sentence."""
    chip: str
    """The option's text on its button."""
    argument: Any
    group: str = ""
    """The heading under which a long menu groups adjacent options."""


@dataclass(frozen=True)
class Menu:
    label: str
    """The text that precedes the menu in the form's sentence."""
    palette: str
    """Its key in `PALETTES`."""

    @property
    def options(self) -> Mapping[str, MenuOption]:
        return PALETTES[self.palette]

    @property
    def has_term_options(self) -> bool:
        return self.palette in ("conditions", "kinds", "comparisons")


@dataclass(frozen=True)
class RuleForm:
    key: str
    title: str
    menus: Sequence[Menu]
    template: Callable[..., Clause]


class Recipe(Struct, frozen=True, array_like=True):
    """A form's key and the value chosen from each of its menus, in order.

    A hybrid's `values` are a recipe, a join and a recipe.
    """

    form: str
    values: tuple[str | Recipe, ...]


def _build_palette(*options: MenuOption) -> dict[str, MenuOption]:
    return {option.value: option for option in options}


def _build_option(value: str, label: str, argument: object) -> MenuOption:
    return MenuOption(value=value, label=label, chip=label, argument=argument)


def _build_number_options(low: int, high: int, label: str = "{}") -> list[MenuOption]:
    return [_build_option(str(number), label.format(number), number) for number in range(low, high + 1)]


def _build_term_option(term: Term, label: str, group: str = "{}") -> MenuOption:
    return MenuOption(
        value=term.key,
        label=label.replace("parity", "parity (odd or even)"),
        chip=term.chip,
        argument=term,
        group=group.format(term.trait.capitalize()),
    )


PALETTES = {
    "conditions": _build_palette(
        *(_build_term_option(term, clauses.describe_term(term)) for term in PROPERTIES),
        *(_build_term_option(term, clauses.describe_term(term), "{} vs last card") for term in RELATIONS),
    ),
    "kinds": _build_palette(*(_build_term_option(term, term.description) for term in PROPERTIES)),
    "comparisons": _build_palette(
        *(_build_term_option(term, term.description.format("an earlier card")) for term in RELATIONS)
    ),
    "joins": _build_palette(
        _build_option("and", "and", "and"),
        _build_option("or", "or", "or"),
        _build_option("xor", "or, but not both,", "xor"),
    ),
    "spans": _build_palette(
        *_build_number_options(2, 5, "the last {} cards"), _build_option("all", "the whole line", None)
    ),
    "sizes": _build_palette(*_build_number_options(2, 5)),
    "places": _build_palette(*_build_number_options(2, 5, "{} places back")),
    "moduli": _build_palette(*_build_number_options(2, 4)),
}
CARD_MENU = Menu("The card", "conditions")
BRANCH_MENUS = (Menu("then the card", "conditions"), Menu("and otherwise it", "conditions"))


def _build_cycle_form(length: int) -> RuleForm:
    menus = [Menu("Over and over: card 1 is", "kinds"), *[Menu("the next is", "kinds")] * (length - 1)]
    return RuleForm(f"cycle{length}", f"Cycle of {length}", menus, clauses.build_cycle_clause)


FORMS = {
    form.key: form
    for form in (
        RuleForm("single", "One condition", [CARD_MENU], clauses.build_single_clause),
        RuleForm(
            "joined",
            "Two conditions",
            [CARD_MENU, Menu("", "joins"), Menu("it", "conditions")],
            clauses.build_joined_clause,
        ),
        RuleForm(
            "last",
            "If the last card…",
            [Menu("If the last card is", "kinds"), *BRANCH_MENUS],
            clauses.build_last_card_clause,
        ),
        *map(_build_cycle_form, (2, 3, 4)),
        RuleForm(
            "blocks",
            "Blocks",
            [
                Menu("Cards come in blocks of", "sizes"),
                Menu("Inside a block, the card", "conditions"),
                Menu("The first card of a new block", "conditions"),
            ],
            clauses.build_block_clause,
        ),
        RuleForm(
            "back",
            "An earlier card",
            [Menu("The card", "comparisons"), Menu("which is", "places")],
            clauses.build_offset_clause,
        ),
        RuleForm(
            "count",
            "An even count",
            [Menu("If, in", "spans"), Menu("an even number are", "kinds"), *BRANCH_MENUS],
            clauses.build_count_clause,
        ),
        RuleForm(
            "majority",
            "A majority",
            [Menu("If, in", "spans"), Menu("more than half are", "kinds"), *BRANCH_MENUS],
            clauses.build_majority_clause,
        ),
        RuleForm(
            "total",
            "A total of ranks",
            [Menu("If the ranks of", "spans"), Menu("add up to a multiple of", "moduli"), *BRANCH_MENUS],
            clauses.build_rank_sum_clause,
        ),
    )
}


def build_clause(recipe: Recipe) -> Clause:
    match recipe.values:
        case Recipe() as first, str(join), Recipe() as second:
            return clauses.build_hybrid_clause(build_clause(first), join, build_clause(second))
    return FORMS[recipe.form].template(*get_template_arguments(recipe))


def get_template_arguments(recipe: Recipe) -> list[Any]:
    """Return the arguments for the template of `recipe.form`. `recipe` must not be a hybrid."""
    menus = FORMS[recipe.form].menus
    return [menu.options[str(value)].argument for menu, value in zip(menus, recipe.values, strict=True)]


@lru_cache(maxsize=1024)
def find_recipe(code: str) -> Recipe | None:
    """Return the recipe that generates exactly `code`, so that it can be shown as a sentence, or None."""
    terms = [_get_term_keys_by_code()[term_code] for term_code in _get_term_pattern().findall(code)]
    for form in FORMS.values():
        if len(terms) != sum(menu.has_term_options for menu in form.menus):
            continue
        for term_iterator in map(iter, permutations(terms)):
            choices = [
                {next(term_iterator)} & menu.options.keys() if menu.has_term_options else menu.options
                for menu in form.menus
            ]
            for values in product(*choices):
                recipe = Recipe(form.key, values)
                clause = build_clause(recipe)
                if code in (clause.expression, clause.code):
                    return recipe
    return None


@cache
def _get_term_keys_by_code() -> dict[str, str]:
    """Map each code fragment that a form can generate for a term to the term's key."""
    subjects = ["card", "c", "mainline[-1]"]
    other_cards = ["mainline[-1]", *(f"mainline[-{offset}:][0]" for offset in PALETTES["places"])]
    keys = {term.code.format(c=subject): term.key for term in PROPERTIES for subject in subjects}
    return keys | {term.code.format(o=other_card): term.key for term in RELATIONS for other_card in other_cards}


@cache
def _get_term_pattern() -> re.Pattern[str]:
    longest_first = sorted(_get_term_keys_by_code(), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)))
