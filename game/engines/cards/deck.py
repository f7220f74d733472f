"""The 52 cards, and the compact encodings on which rules are evaluated."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

type Card = str
"""A card's symbol, such as `10S`."""
type EncodedLine = bytes
"""A mainline, oldest first, as each card's index in `DECK`."""
type CardMask = int
"""A set of cards, with a bit for each index in `DECK`."""

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = {"H": "hearts", "D": "diamonds", "C": "clubs", "S": "spades"}
SUIT_GLYPHS = {"H": "♥", "D": "♦", "C": "♣", "S": "♠"}
# Phones append a variation selector to a suit glyph.
GLYPH_TRANSLATION = str.maketrans("♥♦♣♠♡♢♧♤", "HDCSHDCS", " \ufe0e\ufe0f")


class CardAttributes(NamedTuple):
    """The attributes of a card that a rule can read."""

    rank: int
    rank_label: str
    suit: str
    suit_symbol: str
    color: str
    symbol: Card
    is_face: bool
    is_ace: bool


CARD_ATTRIBUTES = tuple(
    CardAttributes(
        rank, label, suit, letter, "red" if letter in "HD" else "black", label + letter, rank > 10, rank == 1
    )
    for letter, suit in SUITS.items()
    for rank, label in enumerate(RANKS, 1)
)
DECK = tuple(attributes.symbol for attributes in CARD_ATTRIBUTES)
CARD_INDEX = {card: index for index, card in enumerate(DECK)}
ALL_CARDS_MASK: CardMask = (1 << len(DECK)) - 1


def parse_card(text: str) -> Card | None:
    """Parse a card case-insensitively, with a suit letter or glyph. Return None if `text` is not a card."""
    card = text.strip().translate(GLYPH_TRANSLATION).upper()
    return card if card in CARD_INDEX else None


def encode_line(cards: Iterable[Card]) -> EncodedLine:
    return bytes(CARD_INDEX[card] for card in cards)


def decode_line(line: EncodedLine) -> list[Card]:
    return [DECK[index] for index in line]


def build_mask(predicate: Callable[[CardAttributes], bool]) -> CardMask:
    return sum(1 << index for index, attributes in enumerate(CARD_ATTRIBUTES) if predicate(attributes))


def list_set_bits(mask: CardMask) -> list[int]:
    return [index for index in range(mask.bit_length()) if mask >> index & 1]


def has_card(mask: CardMask, card: Card) -> bool:
    return bool(mask >> CARD_INDEX[card] & 1)
