"""The evidence board: one card for each strip whose verdict the viewer has seen."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from game.engines.core.screen import ItemList, Panel, TableContext
from game.engines.strips.review import compute_fact_earnings
from game.engines.strips.rule_names import parse_rule
from game.engines.strips.screens.chips import find_deciding_positions
from game.engines.strips.screens.common import get_seat_label
from game.engines.strips.strip import FAIL, PASS, Strip, Verdict
from game.engines.strips.views import Desk, Fact, PublicView


class EvidenceCard(NamedTuple):
    strip: Strip
    verdict: Verdict
    source: str
    """A short label for the origin of the verdict."""
    seat: int | None = None
    """The seat that published the card."""
    private: bool = False
    """Only the viewer has seen it."""
    pending: bool = False
    """The viewer is deciding whether to publish it."""
    earned: float = 0.0
    highlighted_positions: tuple[int, ...] = ()
    """The positions of the tokens to highlight, once the rule is known."""


def build_cards(view: PublicView, table_context: TableContext, desk: Desk | None = None) -> list[EvidenceCard]:
    """List the corkboard, the settled tests and the viewer's own results, in the order in which each was first seen."""
    earnings_by_strip = (
        compute_fact_earnings(view, table_context.viewer_seat, desk)
        if desk and table_context.viewer_seat is not None
        else {}
    )
    duplicate_counts = Counter(duplicate.strip for duplicate in view.duplicates)

    def build_corkboard_card(fact: Fact) -> EvidenceCard:
        source = "to start" if fact.author is None else get_seat_label(view, table_context, fact.author)
        if duplicate_counts[fact.strip]:
            source += f" +{duplicate_counts[fact.strip]}"
        return EvidenceCard(
            fact.strip, fact.verdict, source, seat=fact.author, earned=earnings_by_strip.get(fact.strip, 0.0)
        )

    cards_with_turns = [(fact.turn, build_corkboard_card(fact)) for fact in view.corkboard]
    for test in view.tests:
        for strip, verdict in zip(test.strips, test.truth, strict=True):
            cards_with_turns.append((test.turn, EvidenceCard(strip, verdict, "test")))
    for result in desk.log if desk else ():
        is_pending = desk is not None and result == desk.pending
        cards_with_turns.append(
            (result.turn, EvidenceCard(result.strip, result.verdict, "private", private=True, pending=is_pending))
        )

    # Where a strip was seen more than once, the corkboard's card is the one to show, and then the test's.
    cards_by_strip = {card.strip: card for _, card in reversed(cards_with_turns)}
    ordered_strips = dict.fromkeys(card.strip for _, card in sorted(cards_with_turns, key=itemgetter(0)))
    return [cards_by_strip[strip] for strip in ordered_strips]


def build_columns(cards: Sequence[EvidenceCard]) -> dict[str, Panel | ItemList]:
    """Return the PASS and FAIL lists that strips/board.html renders."""
    return {
        "passes": ItemList("strips/board.html#fact", [card for card in cards if card.verdict is PASS], shared=True),
        "fails": ItemList("strips/board.html#fact", [card for card in cards if card.verdict is FAIL], shared=True),
    }


def with_highlights(rule_name: str, cards: Iterable[EvidenceCard]) -> list[EvidenceCard]:
    """Return `cards` with the tokens that explain each verdict highlighted."""
    rule = parse_rule(rule_name)
    return [card._replace(highlighted_positions=find_deciding_positions(rule, card.strip)) for card in cards]
