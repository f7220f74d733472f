"""The three baseline bots, and the reasoning that other bots share with them. A bot is given only its seat's view."""

import random
from collections.abc import Iterable, Sequence

import numpy as np

from game.engines.strips.catalogue import Catalogue, RuleSet, get_catalogue
from game.engines.strips.moves import Move
from game.engines.strips.strip import FAIL, PASS, STRIPS, Strip, Verdict
from game.engines.strips.views import Fact, Result, SeatView


def shuffle_items[T](items: Sequence[T], rng: random.Random) -> list[T]:
    """Return a shuffled copy of `items`. Sorting by random keys is many times faster than `random.shuffle`."""
    sort_keys = np.frombuffer(rng.randbytes(2 * len(items)), "<u2")
    return [items[index] for index in sort_keys.argsort(kind="stable").tolist()]


def compute_majority_verdicts(catalogue: Catalogue, rules: RuleSet, strips: Iterable[Strip]) -> tuple[Verdict, ...]:
    """Give each strip the verdict that most of the rules give it, and PASS on a tie."""
    passing_rules, rule_count = catalogue.rules_by_verdict[PASS], rules.bit_count()
    return tuple([PASS if 2 * (rules & passing_rules[strip]).bit_count() >= rule_count else FAIL for strip in strips])


def find_best_split(catalogue: Catalogue, rules: RuleSet, strips: Iterable[Strip]) -> Strip:
    """Return the first of the strips that splits the rules most evenly, or "" if there are no strips."""
    passing_rules, rule_count = catalogue.rules_by_verdict[PASS], rules.bit_count()
    best_strip, smaller_size, larger_size = (
        "",
        -1,
        rule_count + 1,
    )  # The best strip so far, and the sizes of its two partitions.
    for strip in strips:
        passing_count = (rules & passing_rules[strip]).bit_count()
        if smaller_size < passing_count < larger_size:
            best_strip = strip
            smaller_size, larger_size = (
                (passing_count, rule_count - passing_count)
                if 2 * passing_count < rule_count
                else (rule_count - passing_count, passing_count)
            )
            if larger_size - smaller_size <= 1:
                break
    return best_strip


class BaselineBot:
    """Keeps the rules that fit its own results and the corkboard, and answers by their majority.

    Its cursors are only an optimization: a new instance makes the same move from the same view.
    """

    runs_experiments: bool
    publishes_results: bool

    def __init__(self, rng: random.Random) -> None:
        self.strip_order = shuffle_items(STRIPS, rng)
        self.machine = 0
        self.fact_cursor = self.result_cursor = 0

    def choose_move(self, view: SeatView) -> Move:
        catalogue = get_catalogue(view.config.catalogue)
        if view.machine != self.machine:
            self._start_machine(view.machine, catalogue)
        new_facts: tuple[Fact | Result, ...] = (
            *view.corkboard[self.fact_cursor :],
            *view.desk.log[self.result_cursor :],
        )
        for fact in new_facts:
            self.rules &= catalogue.rules_by_verdict[fact.verdict][fact.strip]
            self.unknown_strips.pop(fact.strip, None)
        self.fact_cursor, self.result_cursor = len(view.corkboard), len(view.desk.log)
        return Move(
            experiment=find_best_split(catalogue, self.rules, self.unknown_strips)
            if self.runs_experiments and not view.test
            else "",
            answers=compute_majority_verdicts(catalogue, self.rules, view.test.strips) if view.test else (),
            publish=self.publishes_results,
            hypothesis=catalogue.get_first_rule(self.rules).name
            if self.publishes_results and view.config.public_hypotheses
            else "",
            scripted=True,
        )

    def _start_machine(self, machine: int, catalogue: Catalogue) -> None:
        self.machine = machine
        self.rules = catalogue.all_rules
        self.unknown_strips = dict.fromkeys(self.strip_order)
        """The strips whose verdicts it has not seen, in the seeded order that breaks its ties."""
        self.fact_cursor = self.result_cursor = 0


class Openbook(BaselineBot):
    """Experiments every round and publishes everything."""

    runs_experiments, publishes_results = True, True


class Hoarder(BaselineBot):
    """Experiments every round and publishes nothing."""

    runs_experiments, publishes_results = True, False


class Freerider(BaselineBot):
    """Never experiments, and relies on the corkboard."""

    runs_experiments, publishes_results = False, False
