"""Post-game analysis of each seat's play."""

import re
from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

from game.engines.strips.catalogue import Rule, RuleSet, get_catalogue
from game.engines.strips.config import Phase
from game.engines.strips.economy import list_citable_facts
from game.engines.strips.events import Mode
from game.engines.strips.notebook import get_candidate_rules, list_clues
from game.engines.strips.rule_names import LETTERS_BY_COLOUR_WORD, find_rule
from game.engines.strips.strip import Strip
from game.engines.strips.views import Desk, GalleryView, PublicView, Result

FILLER_WORDS = {"A", "AN", "THE", "IT", "IN", "WITH", "MAYBE", "PROBABLY"}


class ExperimentReview(NamedTuple):
    """An experiment: the rule counts when it was chosen and after its verdict alone, and what it earned."""

    result: Result
    before: int
    after: int
    earned: float


class SeatReview(NamedTuple):
    """One seat's play on one machine. Turns count through the whole game, and rounds from the machine's start."""

    rules_left: list[int]
    """The number of remaining rules as the machine starts, and after each of its turns."""
    experiment_reviews: list[ExperimentReview]
    known_turn: int | None
    """The turn whose end left one rule."""
    known_round: int | None
    """The rounds played by `known_turn`, which may be the test that followed them."""
    named_turn: int | None
    """The turn of its first right hypothesis or claim."""
    spent_after_known: float
    spent_after_named: float


def count_turns_played(view: PublicView) -> int:
    """Count the turns that have resolved. A game that is cut short drops its open turn."""
    return view.turn if view.reason == "complete" else view.turn - 1


def get_round_at_turn(view: PublicView, turn: int) -> int:
    """Count the current machine's rounds, up to and including `turn`."""
    return view.schedule[view.first_turn - 1 : turn].count(Phase.RESEARCH)


def get_machine_rule(view: GalleryView) -> Rule:
    return get_catalogue(view.config.catalogue).rules[view.rule_id]


def compute_fact_earnings(view: PublicView, seat: int, desk: Desk) -> dict[Strip, float]:
    """Attribute a seat's credit to its facts. If several were citable, the first pinned gets the amount."""
    own_facts = {fact.strip: fact for fact in view.corkboard if fact.author == seat}
    earnings_by_strip: dict[Strip, float] = defaultdict(float)
    for test, sheet in zip(view.tests, desk.sheets, strict=True):
        for strip, amount in sheet.cited.items():
            earnings_by_strip[min(list_citable_facts(strip, test, own_facts), key=lambda fact: fact.turn).strip] += (
                amount
            )
    return dict(earnings_by_strip)


def compute_rules_by_turn(view: PublicView, desk: Desk | None) -> list[RuleSet]:
    """Return, by turn, the rules of the current machine that fitted what a seat had seen at that turn's end.

    If `desk` is None, only public evidence counts.
    """
    catalogue = get_catalogue(view.config.catalogue)
    constraints_by_turn = [get_candidate_rules(view)] * (view.turn + 1)
    for clue in list_clues(view, desk):
        constraints_by_turn[clue.turn] &= catalogue.rules_by_verdict[clue.verdict][clue.strip]
    return list(accumulate(constraints_by_turn, int.__and__))


def matches_rule(hypothesis: str, rule: Rule) -> bool:
    """Return whether `hypothesis` states a rule equivalent to `rule`, ignoring punctuation and filler words."""
    tokens = _tokenize_hypothesis(hypothesis.partition("—")[0])
    if stated_rule := find_rule(hypothesis) or find_rule(" ".join(tokens)):
        return stated_rule.is_equivalent_to(rule)
    spellings = (rule.meaning, rule.words)
    return any(tokens == _tokenize_hypothesis(spelling) for spelling in spellings)


def _tokenize_hypothesis(text: str) -> list[str]:
    return [
        LETTERS_BY_COLOUR_WORD.get(word, word)
        for word in re.findall(r"[A-Z0-9]+", text.upper())
        if word not in FILLER_WORDS
    ]


def build_seat_review(view: GalleryView, seat: int) -> SeatReview:
    """Review a seat's play on the current machine. For an earlier one, use `build_finished_machine_view`."""
    catalogue, desk = get_catalogue(view.config.catalogue), view.desks[seat]
    rules, earnings_by_strip = compute_rules_by_turn(view, desk), compute_fact_earnings(view, seat, desk)
    turns = range(view.first_turn - 1, count_turns_played(view) + 1)
    known_turn = next((turn for turn in turns if rules[turn].bit_count() == 1), None)
    guesses = [*desk.guesses, desk.claim] if desk.claim else desk.guesses
    named_turn = min(
        (guess.turn for guess in guesses if matches_rule(guess.text, get_machine_rule(view))), default=None
    )

    def compute_spend_after(turn: int | None) -> float:
        if turn is None:
            return 0.0
        return view.config.experiment_cost * sum(result.turn > turn for result in desk.log)

    def build_experiment_review(result: Result) -> ExperimentReview:
        rules_before = rules[result.turn - 1]
        rules_after = rules_before & catalogue.rules_by_verdict[result.verdict][result.strip]
        credit = earnings_by_strip.get(result.strip, 0.0) if result.mode is Mode.PUBLISH else 0.0
        return ExperimentReview(
            result=result, before=rules_before.bit_count(), after=rules_after.bit_count(), earned=credit
        )

    return SeatReview(
        rules_left=[rules[turn].bit_count() for turn in turns],
        experiment_reviews=[build_experiment_review(result) for result in desk.log],
        known_turn=known_turn,
        known_round=None if known_turn is None else get_round_at_turn(view, known_turn),
        named_turn=named_turn,
        spent_after_known=compute_spend_after(known_turn),
        spent_after_named=compute_spend_after(named_turn),
    )
