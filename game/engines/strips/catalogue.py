"""The public catalogues from which a machine's rule is drawn.

A `RuleSet` is a bitmask with bit `rule.id` set for each member, so that filtering by a fact is one `&`. Stored episodes
refer to rules by id, so a digest guards each catalogue's order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, lru_cache
from hashlib import sha256
from itertools import combinations, groupby
from typing import Literal

from game.engines.core.replies import quote_value
from game.engines.strips.rule_templates import TEMPLATES
from game.engines.strips.strip import COLOURS, FAIL, PASS, STRIP_INDICES, STRIPS, Strip, Verdict

type RuleSet = int
UNLISTED_RULE_ID = -1


class Connective(StrEnum):
    AND = "AND"
    OR = "OR"


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    """A single rule has a `template` and `colours`. A pair has a `connective` and two `parts`."""

    id: int = UNLISTED_RULE_ID
    """Its index in the catalogue that it came from."""
    name: str
    meaning: str
    words: str
    """The meaning as displayed on pages, such as "has an odd number of yellows"."""
    truth_table: int
    """The truth table: bit i is set when `STRIPS[i]` passes."""
    template: str = ""
    colours: tuple[str, ...] = ()
    connective: Connective | None = None
    parts: tuple[Rule, ...] = ()

    def __hash__(self) -> int:
        return hash(self.truth_table)

    @property
    def text(self) -> str:
        return f"{self.name} — {self.meaning}"

    def get_verdict(self, strip: Strip) -> Verdict:
        return PASS if self.truth_table >> STRIP_INDICES[strip] & 1 else FAIL

    def is_equivalent_to(self, other: Rule) -> bool:
        """Return whether both rules give every strip the same verdict, whatever their names."""
        return self.truth_table == other.truth_table


def combine_rules(first: Rule, connective: Connective, second: Rule) -> Rule:
    return Rule(
        name=f"{first.name} {connective} {second.name}",
        meaning=f"{first.meaning}, {connective.lower()} {second.meaning}",
        words=f"{first.words}, {connective.lower()} {second.words}",
        truth_table=first.truth_table & second.truth_table
        if connective is Connective.AND
        else first.truth_table | second.truth_table,
        connective=connective,
        parts=(first, second),
    )


@lru_cache(maxsize=128)
def split_strips_by_verdict(rule: Rule) -> tuple[list[Strip], list[Strip]]:
    """Return the strips that a rule passes, and those that it fails."""
    return [s for s in STRIPS if rule.get_verdict(s) is PASS], [s for s in STRIPS if rule.get_verdict(s) is FAIL]


@dataclass(frozen=True, kw_only=True)
class CatalogueSpec:
    """A catalogue's contents. A page that offers its templates, and pairs if it has them, leaks nothing."""

    summary: str
    templates: Sequence[str]
    has_pairs: bool = False
    digest: str
    """A prefix of the SHA-256 of the rules' names and truth tables, in order."""


type CatalogueName = Literal["classic", "frontier", "starter"]
CATALOGUES: dict[str, CatalogueSpec] = {
    "classic": CatalogueSpec(summary="68 rules", templates=tuple(TEMPLATES), digest="933fdb829bfc93a4"),
    "frontier": CatalogueSpec(
        summary="2,984 rules, with AND and OR", templates=tuple(TEMPLATES), has_pairs=True, digest="e4427c0fbb6ddd61"
    ),
    "starter": CatalogueSpec(
        summary="16 simple rules", templates=("contains", "at-least-2", "starts", "ends"), digest="eb15a8d24731fd39"
    ),
}


class UnknownCatalogueError(LookupError):
    """Raised for an unknown catalogue name. The message lists the valid names."""


class Catalogue:
    def __init__(self, spec: CatalogueSpec) -> None:
        single_rules = list(_iter_single_rules(spec.templates))
        rules = _add_rule_pairs(single_rules) if spec.has_pairs else single_rules
        self.rules = [replace(rule, id=index) for index, rule in enumerate(rules)]
        self.single_rules = self.rules[: len(single_rules)]
        self.templates = {key: TEMPLATES[key] for key in spec.templates}
        self.has_pairs = spec.has_pairs
        self.all_rules: RuleSet = (1 << len(rules)) - 1
        passing_rules = _index_passing_rules(rules)
        self.rules_by_verdict: dict[Verdict, dict[Strip, RuleSet]] = {
            PASS: passing_rules,
            FAIL: {strip: self.all_rules ^ rule_set for strip, rule_set in passing_rules.items()},
        }
        """`rules_by_verdict[verdict][strip]` is the set of rules that give the strip that verdict."""

    @property
    def digest(self) -> str:
        lines = "\n".join(f"{rule.name} {rule.truth_table:x}" for rule in self.rules)
        return sha256(lines.encode()).hexdigest()[:16]

    def get_first_rule(self, rules: RuleSet) -> Rule:
        return self.rules[(rules & -rules).bit_length() - 1]

    def list_rules(self, rules: RuleSet) -> list[Rule]:
        return [rule for rule, bit in zip(self.rules, f"{rules:b}"[::-1], strict=False) if bit == "1"]


@cache
def get_catalogue(name: str) -> Catalogue:
    if name not in CATALOGUES:
        raise UnknownCatalogueError(f"{quote_value(name)} is not a catalogue. They are: {', '.join(CATALOGUES)}.")
    catalogue = Catalogue(CATALOGUES[name])
    if catalogue.digest != CATALOGUES[name].digest:
        raise RuntimeError(f"The {name} catalogue has changed to {catalogue.digest}, so stored games would be misread.")
    return catalogue


def _iter_single_rules(templates: Sequence[str]) -> Iterator[Rule]:
    """Instantiate each template with each choice of colours.

    Adjacent templates whose names have the same first word are interleaved: PARITY R EVEN, PARITY R ODD, PARITY B EVEN.
    """
    for _, group in groupby(templates, key=lambda key: TEMPLATES[key].name.split()[0]):
        keys = list(group)
        for colours in TEMPLATES[keys[0]].colour_choices:
            for key in keys:
                yield _build_single_rule(key, colours)


def _build_single_rule(key: str, colours: tuple[str, ...]) -> Rule:
    template = TEMPLATES[key]
    colour_words = [COLOURS[colour] for colour in colours]
    return Rule(
        name=template.name.format(*colours),
        meaning=template.meaning.format(*colour_words),
        words=template.words.format(*colour_words),
        truth_table=sum(1 << index for index, strip in enumerate(STRIPS) if template.predicate(strip, *colours)),
        template=key,
        colours=colours,
    )


def _add_rule_pairs(single_rules: list[Rule]) -> list[Rule]:
    """Add each AND and OR of two rules that has a new truth table and passes 10% to 90% of the strips."""
    rules = {rule.truth_table: rule for rule in single_rules}
    for first, second in combinations(single_rules, 2):
        for connective in Connective:
            pair = combine_rules(first, connective, second)
            if 0.1 <= pair.truth_table.bit_count() / len(STRIPS) <= 0.9:
                rules.setdefault(pair.truth_table, pair)
    return list(rules.values())


def _index_passing_rules(rules: Sequence[Rule]) -> dict[Strip, RuleSet]:
    """Transpose the truth tables: for each strip, find the set of rules that pass it."""
    rows = [f"{rule.truth_table:0{len(STRIPS)}b}"[::-1] for rule in reversed(rules)]
    columns = zip(*rows, strict=True)
    return {strip: int("".join(column), 2) for strip, column in zip(STRIPS, columns, strict=True)}
