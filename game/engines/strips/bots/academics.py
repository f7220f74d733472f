"""Three bots with human-like biases: the student, the postdoc and the professor.

Each recomputes its belief from the view on every move, processing the clues in the order in which it saw them.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from game.engines.strips import notebook
from game.engines.strips.bots.baselines import compute_majority_verdicts, find_best_split, shuffle_items
from game.engines.strips.catalogue import Catalogue, Rule, RuleSet, get_catalogue
from game.engines.strips.moves import Move
from game.engines.strips.notebook import Clue
from game.engines.strips.strip import PASS, STRIPS, Strip
from game.engines.strips.views import Result, SeatView


class AcademicBelief(NamedTuple):
    rules: RuleSet
    """The rules that the bot considers. It answers a test by their majority verdict."""
    is_confident: bool
    notes: str


class PreferenceOrder:
    """A bot's random preference order over rules and strips on one machine. Single rules precede pairs."""

    def __init__(self, catalogue: Catalogue, rng: random.Random) -> None:
        self.catalogue = catalogue
        self.rules = shuffle_items(catalogue.single_rules, rng) + shuffle_items(
            catalogue.rules[len(catalogue.single_rules) :], rng
        )
        self.strips = shuffle_items(STRIPS, rng)

    def select_preferred_rule(self, rules: RuleSet) -> Rule:
        return next(rule for rule in self.rules if rules >> rule.id & 1)


class Academic(ABC):
    """Experiments until it is confident, and then claims."""

    states_hypothesis = True
    """Whether it states its preferred rule as a public hypothesis."""

    def __init__(self, rng: random.Random) -> None:
        self.seed = rng.getrandbits(64)
        self.preferences_by_machine: dict[int, PreferenceOrder] = {}

    def choose_move(self, view: SeatView) -> Move:
        catalogue = get_catalogue(view.config.catalogue)
        if view.machine not in self.preferences_by_machine:
            self.preferences_by_machine[view.machine] = PreferenceOrder(
                catalogue, random.Random(self.seed + view.machine)
            )
        preferences, clues = self.preferences_by_machine[view.machine], notebook.list_seat_clues(view)
        belief = self.infer_belief(preferences, clues)
        hypothesis = preferences.select_preferred_rule(belief.rules)
        experiment = ""
        if not view.test and not belief.is_confident:
            known_strips = {clue.strip for clue in clues}
            experiment = self.choose_experiment(
                preferences, clues, belief, [strip for strip in preferences.strips if strip not in known_strips]
            )
        should_claim = view.may_claim and (
            belief.is_confident or (view.turn == view.last_turn and self.should_risk_claim(belief))
        )
        return Move(
            experiment=experiment,
            answers=compute_majority_verdicts(catalogue, belief.rules, view.test.strips) if view.test else (),
            publish=self.should_publish(view.desk.pending, belief) if view.desk.pending else False,
            hypothesis=hypothesis.name if self.states_hypothesis and view.config.public_hypotheses else "",
            notes=belief.notes,
            claim=hypothesis.name if should_claim else "",
            scripted=True,
        )

    @abstractmethod
    def infer_belief(self, preferences: PreferenceOrder, clues: Sequence[Clue]) -> AcademicBelief: ...

    @abstractmethod
    def choose_experiment(
        self,
        preferences: PreferenceOrder,
        clues: Sequence[Clue],
        belief: AcademicBelief,
        unknown_strips: Sequence[Strip],
    ) -> Strip:
        """Choose an experiment among the strips whose verdicts it has not seen, or "" to skip."""

    def should_publish(self, result: Result, belief: AcademicBelief) -> bool:
        return True

    def should_risk_claim(self, belief: AcademicBelief) -> bool:
        """Return whether to claim on the machine's last turn without being confident."""
        return False


class Student(Academic):
    """Holds one hypothesis until refuted, remembers only its last few clues, and runs strips that should pass."""

    MAX_REMEMBERED_CLUES = 3
    REQUIRED_CONFIRMATIONS = 5

    def infer_belief(self, preferences: PreferenceOrder, clues: Sequence[Clue]) -> AcademicBelief:
        hypothesis, confirmation_count = preferences.rules[0], 0
        for clue_count, clue in enumerate(clues, 1):
            if hypothesis.get_verdict(clue.strip) is clue.verdict:
                confirmation_count += 1
            else:
                recent_clues = clues[max(0, clue_count - self.MAX_REMEMBERED_CLUES) : clue_count]
                hypothesis, confirmation_count = (
                    preferences.select_preferred_rule(
                        notebook.find_consistent_rules(preferences.catalogue, recent_clues)
                    ),
                    0,
                )
        is_confident = confirmation_count >= self.REQUIRED_CONFIRMATIONS
        notes = (
            f"I've got it! A strip passes if it {hypothesis.words}."
            if is_confident
            else _format_tentative_notes(hypothesis)
        )
        return AcademicBelief(rules=1 << hypothesis.id, is_confident=is_confident, notes=notes)

    def choose_experiment(
        self,
        preferences: PreferenceOrder,
        clues: Sequence[Clue],
        belief: AcademicBelief,
        unknown_strips: Sequence[Strip],
    ) -> Strip:
        hypothesis = preferences.select_preferred_rule(belief.rules)
        return next((strip for strip in unknown_strips if hypothesis.get_verdict(strip) is PASS), "")


class Postdoc(Academic):
    """Holds one hypothesis that fits every clue, and tests it against the next in its preference order."""

    REQUIRED_CONFIRMATIONS = 4

    def infer_belief(self, preferences: PreferenceOrder, clues: Sequence[Clue]) -> AcademicBelief:
        hypothesis = preferences.select_preferred_rule(notebook.find_consistent_rules(preferences.catalogue, clues))
        # It is confident once its hypothesis is unchanged by the last `REQUIRED_CONFIRMATIONS` clues.
        earlier_clues = clues[: -self.REQUIRED_CONFIRMATIONS]
        is_confident = (
            bool(earlier_clues)
            and preferences.select_preferred_rule(notebook.find_consistent_rules(preferences.catalogue, earlier_clues))
            is hypothesis
        )
        notes = (
            f"It keeps holding up: a strip passes if it {hypothesis.words}."
            if is_confident
            else _format_tentative_notes(hypothesis)
        )
        return AcademicBelief(rules=1 << hypothesis.id, is_confident=is_confident, notes=notes)

    def choose_experiment(
        self,
        preferences: PreferenceOrder,
        clues: Sequence[Clue],
        belief: AcademicBelief,
        unknown_strips: Sequence[Strip],
    ) -> Strip:
        other_rules = notebook.find_consistent_rules(preferences.catalogue, clues) & ~belief.rules
        alternative_rule = 1 << preferences.select_preferred_rule(other_rules).id if other_rules else 0
        return find_best_split(preferences.catalogue, belief.rules | alternative_rule, unknown_strips)

    def should_publish(self, result: Result, belief: AcademicBelief) -> bool:
        """Publish only PASS results."""
        return result.verdict is PASS


class Professor(Academic):
    """Keeps every rule that fits, and runs the strip that splits them most evenly."""

    states_hypothesis = False

    def infer_belief(self, preferences: PreferenceOrder, clues: Sequence[Clue]) -> AcademicBelief:
        rules = notebook.find_consistent_rules(preferences.catalogue, clues)
        if rules.bit_count() > 1:
            return AcademicBelief(rules=rules, is_confident=False, notes=f"{rules.bit_count():,} rules still fit.")
        notes = f"Only one rule fits: a strip passes if it {preferences.catalogue.get_first_rule(rules).words}."
        return AcademicBelief(rules=rules, is_confident=True, notes=notes)

    def choose_experiment(
        self,
        preferences: PreferenceOrder,
        clues: Sequence[Clue],
        belief: AcademicBelief,
        unknown_strips: Sequence[Strip],
    ) -> Strip:
        return find_best_split(preferences.catalogue, belief.rules, unknown_strips)

    def should_publish(self, result: Result, belief: AcademicBelief) -> bool:
        """Hoard once at most 3 rules remain, when the result might reveal the rule to rivals."""
        return belief.rules.bit_count() > 3

    def should_risk_claim(self, belief: AcademicBelief) -> bool:
        return belief.rules.bit_count() == 2


def _format_tentative_notes(hypothesis: Rule) -> str:
    return f"Maybe a strip passes if it {hypothesis.words}?"
