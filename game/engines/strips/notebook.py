"""What a seat can deduce from its own view."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from game.engines.strips.catalogue import Catalogue, Rule, RuleSet, get_catalogue
from game.engines.strips.strip import Strip, Verdict
from game.engines.strips.views import Desk, PublicView, Result, SeatView


class Clue(NamedTuple):
    """A verdict that a seat has seen, and the turn at whose end it saw it."""

    turn: int
    strip: Strip
    verdict: Verdict
    source: str

    @property
    def machine(self) -> None:
        """Always None. Templates test `machine` to distinguish an `EarlierRule` from a `Clue`."""


class EarlierRule(NamedTuple):
    """No two machines have the same rule, so one that has been revealed is ruled out."""

    machine: int
    rule_id: int


def list_earlier_rules(view: PublicView) -> list[EarlierRule]:
    earlier_machines = view.finished[: view.machine - 1]
    return [EarlierRule(machine.number, machine.rule_id) for machine in earlier_machines if machine.rule_id is not None]


def get_candidate_rules(view: PublicView) -> RuleSet:
    """Return the rules that the current machine might have, before any evidence about it."""
    return get_catalogue(view.config.catalogue).all_rules - sum(
        1 << earlier_rule.rule_id for earlier_rule in list_earlier_rules(view)
    )


def list_clues(view: PublicView, desk: Desk | None) -> list[Clue]:
    """List the corkboard, the settled tests and a desk's own results, oldest first."""
    clues = [Clue(result.turn, result.strip, result.verdict, "your result") for result in desk.log] if desk else []
    clues += [Clue(fact.turn, fact.strip, fact.verdict, "corkboard") for fact in view.corkboard]
    for test in view.tests:
        clues += [Clue(test.turn, *pair, f"test {test.number}") for pair in zip(test.strips, test.truth, strict=True)]
    return sorted(clues, key=lambda clue: clue.turn)


def find_consistent_rules(catalogue: Catalogue, clues: Iterable[Clue | Result]) -> RuleSet:
    rules = catalogue.all_rules
    for clue in clues:
        rules &= catalogue.rules_by_verdict[clue.verdict][clue.strip]
    return rules


def list_seat_clues(view: SeatView) -> list[Clue]:
    return list_clues(view, view.desk)


def find_publicly_consistent_rules(view: PublicView) -> RuleSet:
    """Return the rules that fit what every seat has seen."""
    rules_by_verdict, rules = get_catalogue(view.config.catalogue).rules_by_verdict, get_candidate_rules(view)
    for fact in view.corkboard:
        rules &= rules_by_verdict[fact.verdict][fact.strip]
    for test in view.tests:
        for strip, verdict in zip(test.strips, test.truth, strict=True):
            rules &= rules_by_verdict[verdict][strip]
    return rules


def find_remaining_rules(view: SeatView) -> RuleSet:
    return find_publicly_consistent_rules(view) & find_consistent_rules(
        get_catalogue(view.config.catalogue), view.desk.log
    )


def iter_notebook_entries(view: SeatView) -> Iterator[tuple[Rule, Clue | EarlierRule | None]]:
    """Yield every rule: those that fit, with None, then the others with what refuted each, latest first."""
    catalogue = get_catalogue(view.config.catalogue)
    rules = get_candidate_rules(view)
    refutations: list[tuple[RuleSet, Clue | EarlierRule | None]] = [
        (1 << earlier_rule.rule_id, earlier_rule) for earlier_rule in list_earlier_rules(view)
    ]
    for clue in list_seat_clues(view):
        if refuted_rules := rules & ~catalogue.rules_by_verdict[clue.verdict][clue.strip]:
            refutations.append((refuted_rules, clue))
            rules ^= refuted_rules
    return (
        (rule, evidence)
        for group, evidence in [(rules, None), *reversed(refutations)]
        for rule in catalogue.list_rules(group)
    )
