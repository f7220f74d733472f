"""Decides which built-in rules are fair to a person: those whose every part affects ordinary play."""

from collections.abc import Iterator, Sequence
from functools import cache

from game.engines.cards.bank import clauses
from game.engines.cards.bank.builder import FORMS, Recipe, build_clause, get_template_arguments
from game.engines.cards.bank.clauses import Clause
from game.engines.cards.bank.terms import CardProperty
from game.engines.cards.deck import DECK, CardMask, EncodedLine
from game.engines.cards.judge.battery import build_opening_stage, build_walk_stage
from game.engines.cards.judge.equivalence import DEFAULT_HORIZON

MIN_ACCEPTANCE_RATE, MAX_ACCEPTANCE_RATE = 0.20, 0.80
MIN_CHANGE_RATE = 0.15
ANY_CARD_PROPERTY = CardProperty(
    key="any", trait="suit", chip="any", description="any card", code="True", predicate=lambda card: True
)


@cache
def is_fair(recipe: Recipe) -> bool:
    """Return whether the acceptance rate is in range and removing any part changes `MIN_CHANGE_RATE` of verdicts."""
    rule = build_clause(recipe)

    def compute_masks(lines: Sequence[EncodedLine]) -> list[CardMask]:
        return [rule.compute_mask(line) for line in lines]

    stages = [build_opening_stage(compute_masks), build_walk_stage(compute_masks, DEFAULT_HORIZON)]
    probes = [probe for stage in stages for probe in zip(stage.iter_lines(), stage.masks, strict=True)]
    verdict_count = len(probes) * len(DECK)

    def compute_change_rate(simplified_clause: Clause) -> float:
        return sum((simplified_clause.compute_mask(line) ^ mask).bit_count() for line, mask in probes) / verdict_count

    acceptance_rate = sum(mask.bit_count() for _, mask in probes) / verdict_count
    if not MIN_ACCEPTANCE_RATE <= acceptance_rate <= MAX_ACCEPTANCE_RATE:
        return False
    return all(
        compute_change_rate(simplified_clause) >= MIN_CHANGE_RATE for simplified_clause in _iter_simplifications(recipe)
    )


def _iter_simplifications(recipe: Recipe) -> Iterator[Clause]:
    match recipe.values:
        case Recipe() as first, str(join), Recipe() as second:
            yield from map(build_clause, (first, second))
            yield from (
                clauses.build_hybrid_clause(part, join, build_clause(second)) for part in _iter_simplifications(first)
            )
            yield from (
                clauses.build_hybrid_clause(build_clause(first), join, part) for part in _iter_simplifications(second)
            )
            return
    template, arguments = FORMS[recipe.form].template, get_template_arguments(recipe)
    if template is clauses.build_joined_clause:
        yield from map(clauses.build_single_clause, (arguments[0], arguments[-1]))
    elif template is clauses.build_cycle_clause:
        for step in range(len(arguments)):
            yield template(*arguments[:step], *arguments[step + 1 :])
            yield template(*arguments[:step], ANY_CARD_PROPERTY, *arguments[step + 1 :])
    elif template not in (clauses.build_single_clause, clauses.build_offset_clause):
        *condition, then_term, else_term = arguments
        yield from map(clauses.build_single_clause, (then_term, else_term))
        yield template(*condition, then_term, ANY_CARD_PROPERTY)
        yield template(*condition, ANY_CARD_PROPERTY, else_term)
