"""Estimates of the credit that publishing a result earns, and the information that it gives rivals."""

from collections.abc import Iterable
from math import ceil
from statistics import fmean
from typing import NamedTuple

from game.engines.strips import notebook
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import SEAT_COUNT, Phase
from game.engines.strips.strip import NEIGHBOURS, STRIP_INDICES, STRIPS, Strip
from game.engines.strips.views import Result, SeatView

MAX_SAMPLED_RULES = 68
DEFAULT_RIVAL_ACCURACY = 0.9
"""The assumed probability that a rival answers a test strip correctly, until a test has settled."""
NON_NEIGHBOUR_PROBABILITY = 1 - len(NEIGHBOURS[STRIPS[0]]) / len(STRIPS)
"""The probability that a random strip is not a neighbour of a given strip."""
BIG_CLUE_THRESHOLD = 0.5
"""The minimum fraction of the publicly consistent rules that a "big clue" refutes."""


class PublishEstimate(NamedTuple):
    earns: float
    gives_away: str
    duplicate: bool = False


def estimate_publishing(view: SeatView, result: Result) -> PublishEstimate:
    if any(fact.strip == result.strip for fact in view.corkboard):
        return PublishEstimate(earns=0.0, gives_away="Rivals have seen it", duplicate=True)
    return PublishEstimate(
        earns=_round_to_five_cents(_estimate_credit(view, result)), gives_away=_describe_information_leak(view, result)
    )


def _round_to_five_cents(amount: float) -> float:
    """Round `amount` to the nearest 0.05, but never round a nonzero amount to 0."""
    return max(round(amount * 20), 1) / 20 if amount else 0.0


def _describe_information_leak(view: SeatView, result: Result) -> str:
    """Describe how much `result` tells rivals. Rule counts are shown only if `notebook` is "full"."""
    catalogue = get_catalogue(view.config.catalogue)
    public_rules = notebook.find_publicly_consistent_rules(view)
    refuted_count = (public_rules & ~catalogue.rules_by_verdict[result.verdict][result.strip]).bit_count()
    if view.config.notebook == "full":
        return (
            f"Rivals rule out {refuted_count:,} of {public_rules.bit_count():,}"
            if refuted_count
            else "Tells rivals nothing new"
        )
    return (
        "Gives rivals a big clue"
        if refuted_count >= BIG_CLUE_THRESHOLD * public_rules.bit_count()
        else "Gives little away"
    )


def _estimate_credit(view: SeatView, result: Result) -> float:
    """Estimate the citations from the neighbours of `result.strip`, in the machine's tests after this turn."""
    authors_by_strip = {fact.strip: fact.author for fact in view.corkboard if fact.author is not None}
    rival_counts_by_neighbour = {}
    for neighbour in NEIGHBOURS[result.strip]:
        authors = {authors_by_strip[strip] for strip in NEIGHBOURS[neighbour] if strip in authors_by_strip}
        if neighbour not in authors_by_strip and view.seat not in authors:
            rival_counts_by_neighbour[neighbour] = len(authors)
    if not rival_counts_by_neighbour:
        return 0.0
    rivals = [standing for seat, standing in enumerate(view.scoreboard) if seat != view.seat]
    publisher_count = sum(
        standing.published > 0 or (standing.experiments > 0 and not standing.hoarded) for standing in rivals
    )

    pots = 0.0
    for turns_away, phase in enumerate(view.schedule[view.turn : view.last_turn]):
        if phase is Phase.TEST:
            # By then, more of the rivals who publish will have a citable fact for each strip, and will share its pots.
            coverage_probability = 1 - NON_NEIGHBOUR_PROBABILITY ** (turns_away + 1)
            pots += fmean(
                [
                    _count_pots(count + coverage_probability * (publisher_count - count))
                    for count in rival_counts_by_neighbour.values()
                ]
            )
    answer_count = sum(standing.answered for standing in rivals)
    accuracy = sum(standing.correct for standing in rivals) / answer_count if answer_count else DEFAULT_RIVAL_ACCURACY
    return view.config.cite_pot * accuracy * pots * _estimate_tested_count(view, rival_counts_by_neighbour)


def _count_pots(rival_author_count: float) -> float:
    """Count an author's pots from one test strip that every rival gets right."""
    return min(SEAT_COUNT - 1, SEAT_COUNT / (1 + rival_author_count))


def _estimate_tested_count(view: SeatView, neighbours: Iterable[Strip]) -> float:
    """Estimate how many of `neighbours` one test holds. Tests are balanced, so a rarer verdict is likelier."""
    rules = get_catalogue(view.config.catalogue).list_rules(notebook.find_remaining_rules(view))
    strips = sum(1 << STRIP_INDICES[strip] for strip in neighbours)
    shares = []
    for rule in rules[:: ceil(len(rules) / MAX_SAMPLED_RULES)]:
        passing_count = rule.truth_table.bit_count()
        passing_fraction = (strips & rule.truth_table).bit_count() / passing_count
        failing_fraction = (strips & ~rule.truth_table).bit_count() / (len(STRIPS) - passing_count)
        shares.append(passing_fraction + failing_fraction)
    return fmean(shares) * view.config.test_strips / 2
