"""Generates the built-in bank: seeded draws from the builder's forms, filtered by the gates."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, cycle

import msgspec

from game.common.rng import create_rng
from game.engines.cards.bank.builder import Recipe, build_clause
from game.engines.cards.bank.clauses import Clause
from game.engines.cards.bank.gates import find_battery_error
from game.engines.cards.bank.rules import FAMILIES, BankRow
from game.engines.cards.bank.signatures import SIGNATURE_LINES, SignatureIndex
from game.engines.cards.bank.terms import PROPERTIES, RELATIONS
from game.engines.cards.deck import DECK, CardMask, EncodedLine
from game.engines.cards.judge.battery import BatteryStage, build_opening_stage, build_walk_stage
from game.engines.cards.judge.equivalence import DEFAULT_HORIZON

SEED = 1956
RULES_PER_FAMILY = 320
TEST_SPLIT_INTERVAL = 5

type Pattern = tuple[str, *tuple[Sequence[str | Pattern], ...]]
"""A form, and for each of its menus the values to draw from."""

SUIT_PROPERTIES = [term.key for term in PROPERTIES if term.trait == "suit"]
RANK_PROPERTIES = [term.key for term in PROPERTIES if term.trait == "rank"]
SUIT_RELATIONS = [term.key for term in RELATIONS if term.trait == "suit"]
RANK_RELATIONS = [term.key for term in RELATIONS if term.trait == "rank"]
# Compound rules use only basic terms, so that a person can still find them.
BASIC_SUIT_PROPERTIES = ["red", "black", "hearts", "diamonds", "clubs", "spades"]
BASIC_RANK_PROPERTIES = ["even", "odd", "face", "not-face", "1-to-7", "8-to-13"]
BASIC_SUIT_RELATIONS = ["same-colour", "other-colour", "same-suit", "other-suit"]
BASIC_RANK_RELATIONS = ["same-parity", "other-parity", "no-lower", "no-higher", "within-3", "beyond-3"]
BASIC_PROPERTIES, BASIC_RELATIONS = (
    BASIC_SUIT_PROPERTIES + BASIC_RANK_PROPERTIES,
    BASIC_SUIT_RELATIONS + BASIC_RANK_RELATIONS,
)
BALANCED_PROPERTIES = ["red", "black", "even", "odd", "1-to-7", "8-to-13"]
AND_OR, SMALL_SIZES, MODULI = ["and", "or"], ["2", "3", "4", "5"], ["2", "3", "4"]


def _build_aggregate_patterns(spans: list[str], branches: list[str]) -> list[Pattern]:
    return [
        ("count", spans, BALANCED_PROPERTIES, branches, branches),
        ("total", spans, MODULI, branches, branches),
        ("majority", spans, BALANCED_PROPERTIES, branches, branches),
    ]


def _build_hybrid_part_patterns(properties: list[str], relations: list[str]) -> list[Pattern]:
    return [
        ("single", properties + relations),
        ("last", BALANCED_PROPERTIES, relations, relations),
        ("cycle2", properties, properties),
        ("blocks", SMALL_SIZES[:2], relations, relations),
        ("back", relations, SMALL_SIZES[:2]),
        ("count", ["all"], BALANCED_PROPERTIES, properties, properties),
    ]


PATTERNS: dict[str, list[Pattern]] = {
    "static_predicate": [
        ("joined", SUIT_PROPERTIES, AND_OR, RANK_PROPERTIES),
        ("joined", BASIC_PROPERTIES, ["xor"], BASIC_PROPERTIES),
    ],
    "first_order_transition": [
        ("joined", BASIC_SUIT_RELATIONS, AND_OR, RANK_RELATIONS),
        ("joined", BASIC_RELATIONS, AND_OR, BASIC_PROPERTIES),
    ],
    "conditional_transition": [
        ("last", BASIC_PROPERTIES, BASIC_RELATIONS, BASIC_RELATIONS),
        ("last", BALANCED_PROPERTIES, RANK_RELATIONS, BASIC_SUIT_RELATIONS),
    ],
    "periodic_cycle": [
        ("cycle2", BASIC_PROPERTIES, BASIC_PROPERTIES),
        ("cycle3", BASIC_SUIT_PROPERTIES, BASIC_SUIT_PROPERTIES, BASIC_SUIT_PROPERTIES),
        ("cycle3", BASIC_RANK_PROPERTIES, BASIC_RANK_PROPERTIES, BASIC_RANK_PROPERTIES),
        ("cycle4", BASIC_SUIT_PROPERTIES, BASIC_SUIT_PROPERTIES, BASIC_SUIT_PROPERTIES, BASIC_SUIT_PROPERTIES),
        ("cycle4", BASIC_RANK_PROPERTIES, BASIC_RANK_PROPERTIES, BASIC_RANK_PROPERTIES, BASIC_RANK_PROPERTIES),
    ],
    "chunk_run": [
        ("blocks", SMALL_SIZES, BASIC_RELATIONS, BASIC_RELATIONS),
        ("blocks", SMALL_SIZES, BASIC_SUIT_RELATIONS, SUIT_RELATIONS + RANK_RELATIONS),
    ],
    "higher_order_history": [
        ("back", SUIT_RELATIONS + RANK_RELATIONS, SMALL_SIZES),
        *_build_aggregate_patterns(SMALL_SIZES, BASIC_PROPERTIES),
    ],
    "global_history": [
        *_build_aggregate_patterns(["all"], BASIC_PROPERTIES)[:2],
        *_build_aggregate_patterns(["all"], BASIC_RELATIONS)[:2],
    ],
    # One part decides by suit and the other by rank, so some card always satisfies both.
    "compositional_hybrid": [
        (
            "hybrid",
            _build_hybrid_part_patterns(BASIC_SUIT_PROPERTIES, BASIC_SUIT_RELATIONS),
            ["and", "or", "xor"],
            _build_hybrid_part_patterns(BASIC_RANK_PROPERTIES, BASIC_RANK_RELATIONS)[1:],
        )
    ],
}
# Every last card at every position in a block. A rule must accept some card after each of these lines, whether or not
# its battery contains it.
EDGE_CASE_LINES = [bytes([card_index]) * length for card_index in range(len(DECK)) for length in range(1, 6)]


def build_bank_file() -> bytes:
    """Return the contents of the built-in bank's JSON Lines file."""
    return msgspec.json.Encoder().encode_lines(list(generate_rows()))


def generate_rows() -> Iterator[BankRow]:
    rule_filter = RuleFilter()
    rule_counts = dict.fromkeys(FAMILIES, 0)

    def build_row(family: str, recipe: Recipe) -> BankRow:
        rule_counts[family] += 1
        clause, split = build_clause(recipe), "train" if rule_counts[family] % TEST_SPLIT_INTERVAL else "test"
        return BankRow(f"{family}-{rule_counts[family]:03}", clause.code, family, clause.sentence, split, recipe)

    # Of two rules that the judge cannot distinguish, the first is kept, so single-term rules are generated first.
    for family, terms in (("static_predicate", PROPERTIES), ("first_order_transition", RELATIONS)):
        single_term_recipes = (Recipe("single", (term.key,)) for term in terms)
        yield from (build_row(family, recipe) for recipe in single_term_recipes if rule_filter.try_add(recipe))
    recipe_iterators = {
        family: filter(rule_filter.try_add, draw_recipes(PATTERNS[family], create_rng(SEED, family)))
        for family in FAMILIES
    }
    while incomplete_families := [family for family, size in rule_counts.items() if size < RULES_PER_FAMILY]:
        yield from (build_row(family, next(recipe_iterators[family])) for family in incomplete_families)


def draw_recipes(patterns: list[Pattern], rng: random.Random) -> Iterator[Recipe]:
    def draw_recipe(pattern: Pattern) -> Recipe:
        choices = [pool[int(rng.random() * len(pool))] for pool in pattern[1:]]
        return Recipe(
            pattern[0], tuple(choice if isinstance(choice, str) else draw_recipe(choice) for choice in choices)
        )

    return filter(_is_irreducible, map(draw_recipe, cycle(patterns)))


def _is_irreducible(recipe: Recipe) -> bool:
    """Return False for a recipe that reduces to a simpler family, such as "red if ..., and otherwise red"."""
    values = recipe.values
    if recipe.form == "hybrid":
        return all(_is_irreducible(part) for part in values if isinstance(part, Recipe))
    if recipe.form.startswith("cycle"):
        return values[1:] != values[:-1] and values[:2] != values[2:]
    if recipe.form == "joined":
        a, b, joined_clause = (
            build_clause(r) for r in (Recipe("single", values[:1]), Recipe("single", values[2:]), recipe)
        )
        return all(
            any(part.mask_function(line) != joined_clause.mask_function(line) for line in SIGNATURE_LINES[1:])
            for part in (a, b)
        )
    return len(values) < 3 or values[-1] != values[-2]


class RuleFilter:
    """Accepts rules that pass the battery's gates and that the judge can distinguish from every indexed rule."""

    def __init__(self) -> None:
        self._tested_recipes: set[Recipe] = set()
        self._signatures = SignatureIndex()
        self._clauses: list[Clause] = []
        self._batteries: dict[int, list[BatteryStage]] = {}

    def exclude(self, recipe: Recipe) -> None:
        """Index a rule of another bank, without running the gates, so that `try_add` rejects equivalent rules."""
        self._tested_recipes.add(recipe)
        clause = build_clause(recipe)
        self._signatures.add(len(self._clauses), list(map(clause.compute_mask, SIGNATURE_LINES)))
        self._clauses.append(clause)

    def try_add(self, recipe: Recipe) -> bool:
        if recipe in self._tested_recipes:
            return False
        self._tested_recipes.add(recipe)
        clause = build_clause(recipe)
        if not all(map(clause.compute_mask, EDGE_CASE_LINES)) or find_battery_error(battery := _build_battery(clause)):
            return False
        rule_index, signature = len(self._clauses), list(map(clause.compute_mask, SIGNATURE_LINES))
        self._clauses.append(clause)
        self._batteries[rule_index] = battery
        if any(self._is_equivalent(*pair) for pair in self._signatures.iter_candidate_pairs(rule_index, signature)):
            del self._clauses[rule_index], self._batteries[rule_index]
            return False
        self._signatures.add(rule_index, signature)
        return True

    def _is_equivalent(self, hypothesis_index: int, secret_index: int) -> bool:
        if secret_index not in self._batteries:
            self._batteries[secret_index] = _build_battery(self._clauses[secret_index])
        probes = chain.from_iterable(
            zip(stage.iter_lines(), stage.masks, strict=True) for stage in self._batteries[secret_index]
        )
        return all(self._clauses[hypothesis_index].compute_mask(line) == mask for line, mask in probes)


def _build_battery(clause: Clause) -> list[BatteryStage]:
    def get_accepted(lines: Sequence[EncodedLine]) -> list[CardMask]:
        return list(map(clause.compute_mask, lines))

    return [build_opening_stage(get_accepted), build_walk_stage(get_accepted, DEFAULT_HORIZON)]
