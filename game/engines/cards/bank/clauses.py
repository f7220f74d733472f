"""Rule templates. Each builds a `Clause`: a rule as English, as code, and as a fast function for the bot."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from game.engines.cards.bank.terms import CardProperty, CardRelation
from game.engines.cards.deck import ALL_CARDS_MASK, CARD_ATTRIBUTES, CardMask, EncodedLine

type Term = CardProperty | CardRelation
JOINS: dict[str, tuple[str, str, Callable[[CardMask, CardMask], CardMask]]] = {
    "and": ("{} and {}", "{} and {}", operator.and_),
    "or": ("{} or {}", "{} or {}", operator.or_),
    "xor": ("either {} or {}, but not both", "({}) != ({})", operator.xor),
}
HYBRID_DESCRIPTIONS = {
    "and": "both of these hold",
    "or": "at least one of these holds",
    "xor": "exactly one of these holds",
}
RANK_BY_INDEX = bytes(face.rank for face in CARD_ATTRIBUTES).ljust(256)


@dataclass(frozen=True)
class Clause:
    description: str
    """A sentence, without its capital and full stop."""
    expression: str
    mask_function: Callable[[EncodedLine], CardMask]
    needs_history: bool = True
    """Whether `expression` needs a non-empty mainline. Such a rule accepts any starter."""

    @property
    def sentence(self) -> str:
        return f"{self.description[0].upper()}{self.description[1:]}."

    @property
    def code(self) -> str:
        return f"not mainline or ({self.expression})" if self.needs_history else self.expression

    def compute_mask(self, line: EncodedLine) -> CardMask:
        return self.mask_function(line) if line or not self.needs_history else ALL_CARDS_MASK


def describe_term(term: Term) -> str:
    """Return the phrase for `term` that follows "the card"."""
    return f"is {term.description}" if isinstance(term, CardProperty) else term.description.format("the last card")


def build_single_clause(term: Term) -> Clause:
    description = f"an accepted card {describe_term(term)}"
    if isinstance(term, CardProperty):
        return Clause(description, term.code.format(c="card"), lambda line: term.mask, needs_history=False)
    return Clause(description, term.code.format(o="mainline[-1]"), lambda line: term.masks[line[-1]])


def build_joined_clause(first: Term, join: str, second: Term) -> Clause:
    a, b = build_single_clause(first), build_single_clause(second)
    description, code, combine = JOINS[join]
    return Clause(
        f"an accepted card {description.format(describe_term(first), describe_term(second))}",
        code.format(a.expression, b.expression),
        lambda line: combine(a.mask_function(line), b.mask_function(line)),
        a.needs_history or b.needs_history,
    )


def build_hybrid_clause(a: Clause, join: str, b: Clause) -> Clause:
    _, code, combine = JOINS[join]
    return Clause(
        f"{HYBRID_DESCRIPTIONS[join]}: (1) {a.description}; (2) {b.description}",
        code.replace("({})", "{}").format(f"({a.expression})", f"({b.expression})"),
        lambda line: combine(a.mask_function(line), b.mask_function(line)),
        a.needs_history or b.needs_history,
    )


def build_last_card_clause(last: CardProperty, then_term: Term, else_term: Term) -> Clause:
    description, code = f"the last card is {last.description}", last.code.format(c="mainline[-1]")
    return _build_conditional_clause(description, code, lambda line: last.mask >> line[-1] & 1, then_term, else_term)


def build_cycle_clause(*steps: CardProperty) -> Clause:
    return Clause(
        f"from the starter on, the cards repeat a pattern: {', then '.join(step.description for step in steps)}",
        f"[{', '.join(build_single_clause(step).expression for step in steps)}][len(mainline) % {len(steps)}]",
        lambda line: steps[len(line) % len(steps)].mask,
        needs_history=False,
    )


def build_block_clause(size: int, inner_term: Term, boundary_term: Term) -> Clause:
    description = (
        f"from the starter on, cards come in blocks of {size}: inside a block a card {describe_term(inner_term)}, "
        f"and the first card of a new block {describe_term(boundary_term)}"
    )
    conditional = _build_conditional_clause(
        "", f"len(mainline) % {size} == 0", lambda line: len(line) % size == 0, boundary_term, inner_term
    )
    return Clause(description, conditional.expression, conditional.mask_function)


def build_offset_clause(relation: CardRelation, offset: int) -> Clause:
    other_card = f"the card {offset} places back (or the starter, while the line is shorter)"
    return Clause(
        f"an accepted card {relation.description.format(other_card)}",
        relation.code.format(o=f"mainline[-{offset}:][0]"),
        lambda line: relation.masks[line[-offset:][0]],
    )


def build_count_clause(span: int | None, card_property: CardProperty, then_term: Term, else_term: Term) -> Clause:
    span_description, code, start = _describe_span(span)
    return _build_conditional_clause(
        f"an even number of {span_description} are {card_property.description}",
        f"sum({card_property.code.format(c='c')} for c in {code}) % 2 == 0",
        lambda line: sum([card_property.mask >> card_index & 1 for card_index in line[start:]]) % 2 == 0,
        then_term,
        else_term,
    )


def build_majority_clause(span: int | None, card_property: CardProperty, then_term: Term, else_term: Term) -> Clause:
    span_description, code, start = _describe_span(span)
    return _build_conditional_clause(
        f"more than half of {span_description} are {card_property.description}",
        f"2 * sum({card_property.code.format(c='c')} for c in {code}) > len({code})",
        lambda line: 2 * sum([card_property.mask >> card_index & 1 for card_index in line[start:]]) > len(line[start:]),
        then_term,
        else_term,
    )


def build_rank_sum_clause(span: int | None, modulus: int, then_term: Term, else_term: Term) -> Clause:
    span_description, code, start = _describe_span(span)
    return _build_conditional_clause(
        f"the ranks of {span_description} add up to a multiple of {modulus}",
        f"sum(c.rank for c in {code}) % {modulus} == 0",
        lambda line: sum(line[start:].translate(RANK_BY_INDEX)) % modulus == 0,
        then_term,
        else_term,
    )


def _describe_span(span: int | None) -> tuple[str, str, int]:
    """Return the description, code and slice start of the last `span` cards, or of all cards if it is None."""
    return (f"the last {span} cards", f"mainline[-{span}:]", -span) if span else ("the line's cards", "mainline", 0)


def _build_conditional_clause(
    description: str, code: str, condition: Callable[[EncodedLine], int], then_term: Term, else_term: Term
) -> Clause:
    a, b = build_single_clause(then_term), build_single_clause(else_term)
    return Clause(
        f"if {description}, {a.description}, and otherwise it {describe_term(else_term)}",
        f"{a.expression} if {code} else {b.expression}",
        lambda line: a.mask_function(line) if condition(line) else b.mask_function(line),
    )
