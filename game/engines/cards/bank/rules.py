"""Banks of secret rules, including the built-in bank."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import msgspec

from game.common.structs import JsonStruct
from game.engines.cards.bank.builder import Recipe, build_clause
from game.engines.cards.bank.clauses import Clause
from game.engines.cards.deck import CARD_INDEX, CardMask, EncodedLine
from game.engines.cards.judge.equivalence import ObservedVerdict
from game.engines.cards.judge.language import RuleCodeError, RuleProgram, translate_rule
from game.engines.cards.judge.sandbox import UnrunnableCodeError, evaluate_programs

BUILT_IN_FILE = Path(__file__).with_name("bank.jsonl")
MAX_CACHED_MASKS = 1 << 21
"""The maximum number of masks, one for each pair of rule and line, that a bank caches."""


class FamilyDifficulty(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


FAMILIES = {
    "static_predicate": FamilyDifficulty.EASY,
    "first_order_transition": FamilyDifficulty.EASY,
    "conditional_transition": FamilyDifficulty.MEDIUM,
    "periodic_cycle": FamilyDifficulty.MEDIUM,
    "chunk_run": FamilyDifficulty.MEDIUM,
    "higher_order_history": FamilyDifficulty.HARD,
    "global_history": FamilyDifficulty.HARD,
    "compositional_hybrid": FamilyDifficulty.HARD,
}


class Rule(JsonStruct):
    rule_id: str
    code: str
    family: str = ""
    label: str = ""
    split: str = "test"


class BankRow(msgspec.Struct):
    """A line of the built-in bank's file: the standard columns, and the recipe that generated `code`."""

    rule_id: str
    code: str
    family: str
    label: str
    split: str
    recipe: Recipe


class LineMaskCache(NamedTuple):
    """The masks computed so far for one line, by rule index."""

    masks: dict[int, CardMask]
    lock: threading.Lock


class Bank:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(rules)
        self._programs: dict[int, RuleProgram] = {}
        self._over_budget_indexes: set[int] = set()
        # Every game queries the empty line and a starter, and a bot queries every line of its game at each move.
        cache_size = max(4, MAX_CACHED_MASKS // max(len(self.rules), 8192))
        self._get_line_cache: Callable[[EncodedLine], LineMaskCache] = lru_cache(cache_size)(
            lambda line: LineMaskCache({}, threading.Lock())
        )
        self._filter_cached = lru_cache(16 * cache_size)(self._filter_by_observation)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the rules, independent of the file format that they came from."""
        return hashlib.sha256(msgspec.json.encode(self.rules)).hexdigest()

    def select_rules(self, *, split: str | None = None, difficulty: str | None = None) -> list[Rule]:
        """List the matching rules with their families interleaved, so that any prefix is a balanced sample."""
        families: dict[str, list[Rule]] = {}
        for rule in self.rules:
            if split in (None, rule.split) and difficulty in (None, FAMILIES.get(rule.family)):
                families.setdefault(rule.family, []).append(rule)
        return [rule for rule in chain.from_iterable(zip_longest(*families.values())) if rule]

    def find_consistent_rules(self, observations: Iterable[ObservedVerdict]) -> Sequence[int]:
        """Return the indexes of the rules that agree with every verdict in `observations`."""
        rule_indexes: Sequence[int] = range(len(self.rules))
        for observation in observations:
            rule_indexes = self._filter_cached(rule_indexes, observation)
        return rule_indexes

    def compute_masks(self, line: EncodedLine, rule_indexes: Sequence[int]) -> list[CardMask]:
        """Return the mask of cards that each rule in `rule_indexes` accepts after `line`, or 0 if it raises.

        A rule that has exceeded a budget is not run again, and gives 0 for every uncached line.
        """
        masks, lock = self._get_line_cache(line)
        with lock:  # Bots at one table query the same line concurrently.
            uncached_indexes = [
                rule_index
                for rule_index in rule_indexes
                if rule_index not in masks and rule_index not in self._over_budget_indexes
            ]
            for rule_index, result in zip(
                uncached_indexes,
                evaluate_programs([self._get_program(rule_index) for rule_index in uncached_indexes], line),
                strict=True,
            ):
                if isinstance(result, UnrunnableCodeError):
                    self._over_budget_indexes.add(rule_index)
                masks[rule_index] = result if isinstance(result, int) else 0
        return [masks.get(rule_index, 0) for rule_index in rule_indexes]

    def _filter_by_observation(self, rule_indexes: Sequence[int], observation: ObservedVerdict) -> tuple[int, ...]:
        line, card, accepted = observation
        masks, card_index = self.compute_masks(line, rule_indexes), CARD_INDEX[card]
        return tuple(
            [
                rule_index
                for rule_index, mask in zip(rule_indexes, masks, strict=True)
                if mask >> card_index & 1 == accepted
            ]
        )

    def _get_program(self, rule_index: int) -> RuleProgram:
        if rule_index not in self._programs:
            try:
                self._programs[rule_index] = translate_rule(self.rules[rule_index].code)
            except RuleCodeError:  # A bank stored under an earlier judge version may have code that this one rejects.
                self._programs[rule_index] = translate_rule("False")
        return self._programs[rule_index]


class BuiltInBank(Bank):
    """A bank generated from the project's templates, so its masks are computed without the sandbox."""

    def __init__(self, rows: Sequence[BankRow]) -> None:
        super().__init__(Rule(row.rule_id, row.code, row.family, row.label, row.split) for row in rows)
        self.recipes = [row.recipe for row in rows]

    def select_rules(self, *, split: str | None = None, difficulty: str | None = None) -> list[Rule]:
        """Also accept the difficulty `novice`, which selects the easy rules that have one condition."""
        if difficulty != "novice":
            return super().select_rules(split=split, difficulty=difficulty)
        single_term_rules = (
            rule for rule, recipe in zip(self.rules, self.recipes, strict=True) if recipe.form == "single"
        )
        return Bank(single_term_rules).select_rules(split=split)

    @cached_property
    def _clauses(self) -> list[Clause]:
        return list(map(build_clause, self.recipes))

    def compute_masks(self, line: EncodedLine, rule_indexes: Sequence[int]) -> list[CardMask]:
        return [self._clauses[rule_index].compute_mask(line) for rule_index in rule_indexes]


@cache
def load_built_in_bank() -> BuiltInBank:
    return BuiltInBank(msgspec.json.Decoder(BankRow).decode_lines(BUILT_IN_FILE.read_bytes()))
