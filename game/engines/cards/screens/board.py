"""Display data for the board: the mainline, the hand and the dealer's counterexamples."""

from collections.abc import Sequence
from typing import NamedTuple

from game.engines.cards.deck import CARD_ATTRIBUTES, CARD_INDEX, SUIT_GLYPHS, Card
from game.engines.cards.views import Desk
from game.engines.core.screen import ItemList


class CardDisplay(NamedTuple):
    """The display data of a card. `turn` is the play that put it on the board, or 0."""

    card: Card
    rank: str
    sign: str
    colour: str
    name: str
    turn: int


class MainlineColumn(NamedTuple):
    """An accepted card, and the cards that were rejected after it."""

    accepted: CardDisplay
    rejected: list[CardDisplay]


class ExampleDisplay(NamedTuple):
    """A play that the seat did not make, with the rule's verdict."""

    mainline: Sequence[CardDisplay]
    card: CardDisplay
    accepted: bool


def build_card_display(card: Card, turn: int = 0) -> CardDisplay:
    attributes = CARD_ATTRIBUTES[CARD_INDEX[card]]
    return CardDisplay(
        card=card,
        rank=attributes.rank_label,
        sign=SUIT_GLYPHS[attributes.suit_symbol],
        colour=attributes.color,
        name=f"{attributes.rank_label} of {attributes.suit}",
        turn=turn,
    )


def build_example_display(mainline: Sequence[Card], card: Card, accepted: bool) -> ExampleDisplay:
    return ExampleDisplay(
        mainline=[build_card_display(mainline_card) for mainline_card in mainline],
        card=build_card_display(card),
        accepted=accepted,
    )


def build_mainline_list(desk: Desk) -> ItemList:
    columns = [MainlineColumn(build_card_display(desk.mainline[0]), [])]
    for play in desk.plays:
        if play.accepted:
            columns.append(MainlineColumn(build_card_display(play.card, play.turn), []))
        else:
            columns[-1].rejected.append(build_card_display(play.card, play.turn))
    return ItemList("cards/card.html#column", columns)


def build_counterexample_list(desk: Desk) -> ItemList:
    counterexamples = [play.counterexample for play in desk.plays if play.counterexample]
    return ItemList(
        "cards/card.html#counterexample",
        [build_example_display(example.mainline, example.card, example.accepted) for example in counterexamples],
    )


def build_hand_display(desk: Desk) -> list[CardDisplay]:
    return [build_card_display(card) for card in sorted(desk.hand, key=CARD_INDEX.__getitem__)]
