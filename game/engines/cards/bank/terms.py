"""The terms that rule templates use: properties of a card, and relations between two cards.

Each term has three forms, which the tests check for agreement: English, code, and a mask table for the bot.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations
from typing import Literal

from game.engines.cards.deck import CARD_ATTRIBUTES, RANKS, SUIT_GLYPHS, SUITS, CardAttributes, CardMask, build_mask

type Trait = Literal["suit", "rank"]
PRIMES = (2, 3, 5, 7, 11, 13)


@dataclass(frozen=True)
class CardProperty:
    key: str
    trait: Trait
    chip: str
    """Its shortest name, for a button under a heading."""
    description: str
    """The phrase that follows "is"."""
    code: str
    """A format string in which `{c}` is the card."""
    predicate: Callable[[CardAttributes], bool]

    @cached_property
    def mask(self) -> CardMask:
        return build_mask(self.predicate)


@dataclass(frozen=True)
class CardRelation:
    key: str
    trait: Trait
    chip: str
    description: str
    """The phrase that follows "it", in which `{}` is the other card."""
    code: str
    """A format string in which `{o}` is the other card."""
    predicate: Callable[[CardAttributes, CardAttributes], bool]

    @cached_property
    def masks(self) -> list[CardMask]:
        """For each card index, the mask of cards that have this relation to that card."""
        return [self._compute_mask(other) for other in CARD_ATTRIBUTES]

    def _compute_mask(self, other: CardAttributes) -> CardMask:
        return build_mask(lambda card: self.predicate(card, other))


def _build_color_property(color: str) -> CardProperty:
    return CardProperty(color, "suit", color, color, f'{{c}}.color == "{color}"', lambda c: c.color == color)


def _build_suit_property(letter: str) -> CardProperty:
    suit = SUITS[letter]
    return CardProperty(
        key=suit,
        trait="suit",
        chip=f"{SUIT_GLYPHS[letter]} {suit}",
        description=f"a {suit[:-1]}",
        code=f'{{c}}.suit == "{suit}"',
        predicate=lambda c: c.suit == suit,
    )


def _build_negated_suit_property(letter: str) -> CardProperty:
    suit = SUITS[letter]
    return CardProperty(
        key=f"not-{suit}",
        trait="suit",
        chip=f"not {SUIT_GLYPHS[letter]}",
        description=f"not a {suit[:-1]}",
        code=f'{{c}}.suit != "{suit}"',
        predicate=lambda c: c.suit != suit,
    )


def _build_suit_pair_property(first: str, second: str) -> CardProperty:
    a, b = SUITS[first], SUITS[second]
    return CardProperty(
        key=f"{a}-{b}",
        trait="suit",
        chip=f"{SUIT_GLYPHS[first]} or {SUIT_GLYPHS[second]}",
        description=f"a {a[:-1]} or {b[:-1]}",
        code=f'{{c}}.suit in ("{a}", "{b}")',
        predicate=lambda c: c.suit in (a, b),
    )


def _build_rank_property(
    key: str, description: str, code: str, predicate: Callable[[CardAttributes], bool]
) -> CardProperty:
    return CardProperty(key, "rank", description.removeprefix("a ").removeprefix("from "), description, code, predicate)


def _build_rank_range_property(low: int, high: int) -> CardProperty:
    code = f"{low} <= {{c}}.rank <= {high}".removeprefix("1 <= ") if high < 13 else f"{{c}}.rank >= {low}"
    description = f"from {RANKS[low - 1]} to {RANKS[high - 1]}"
    return _build_rank_property(f"{low}-to-{high}", description, code, lambda c: low <= c.rank <= high)


def _build_equality_relations(
    name: str,
    trait: Trait,
    code: str,
    get_value: Callable[[CardAttributes], object],
    chips: tuple[str, str] | None = None,
) -> list[CardRelation]:
    card_code, other_code = code.format("card"), code.format("{o}")
    key = name.split()[0]
    same_chip, different_chip = chips or (f"same {name}", f"different {name}")
    return [
        CardRelation(
            key=f"same-{key}",
            trait=trait,
            chip=same_chip,
            description=f"has the same {name} as {{}}",
            code=f"{card_code} == {other_code}",
            predicate=lambda c, o: get_value(c) == get_value(o),
        ),
        CardRelation(
            key=f"other-{key}",
            trait=trait,
            chip=different_chip,
            description=f"has a different {name} from {{}}",
            code=f"{card_code} != {other_code}",
            predicate=lambda c, o: get_value(c) != get_value(o),
        ),
    ]


def _build_suit_cycle_relation(order: str) -> CardRelation:
    closed_cycle = order + order[0]
    return CardRelation(
        key=f"cycle-{order}",
        trait="suit",
        chip=f"next in {' '.join(SUIT_GLYPHS[letter] for letter in order)}",
        description=f"has the suit after that of {{}} in the cycle {', '.join(SUITS[letter] for letter in order)}",
        code=f'{{o}}.suit_symbol + card.suit_symbol in "{closed_cycle}"',
        predicate=lambda c, o: o.suit_symbol + c.suit_symbol in closed_cycle,
    )


def _build_order_relation(
    key: str, chip: str, description: str, operator_symbol: str, compare: Callable[[int, int], bool]
) -> CardRelation:
    return CardRelation(
        key, "rank", chip, description, f"card.rank {operator_symbol} {{o}}.rank", lambda c, o: compare(c.rank, o.rank)
    )


def _build_distance_relations(distance: int) -> list[CardRelation]:
    return [
        CardRelation(
            key=f"within-{distance}",
            trait="rank",
            chip=f"within {distance}",
            description=f"is within {distance} ranks of {{}}",
            code=f"abs(card.rank - {{o}}.rank) <= {distance}",
            predicate=lambda c, o: abs(c.rank - o.rank) <= distance,
        ),
        CardRelation(
            key=f"beyond-{distance}",
            trait="rank",
            chip=f"over {distance} away",
            description=f"is more than {distance} ranks from {{}}",
            code=f"abs(card.rank - {{o}}.rank) > {distance}",
            predicate=lambda c, o: abs(c.rank - o.rank) > distance,
        ),
        CardRelation(
            key=f"up-{distance}",
            trait="rank",
            chip=f"1 to {distance} up",
            description=f"is 1 to {distance} ranks above {{}} (A follows K)",
            code=f"1 <= (card.rank - {{o}}.rank) % 13 <= {distance}",
            predicate=lambda c, o: 1 <= (c.rank - o.rank) % 13 <= distance,
        ),
        CardRelation(
            key=f"down-{distance}",
            trait="rank",
            chip=f"1 to {distance} down",
            description=f"is 1 to {distance} ranks below {{}} (K is below A)",
            code=f"1 <= ({{o}}.rank - card.rank) % 13 <= {distance}",
            predicate=lambda c, o: 1 <= (o.rank - c.rank) % 13 <= distance,
        ),
    ]


PROPERTIES = (
    _build_color_property("red"),
    _build_color_property("black"),
    *map(_build_suit_property, SUITS),
    *map(_build_negated_suit_property, SUITS),
    *(_build_suit_pair_property(a, b) for a, b in combinations(SUITS, 2) if a + b not in ("HD", "CS")),
    _build_rank_property("even", "even", "{c}.rank % 2 == 0", lambda c: c.rank % 2 == 0),
    _build_rank_property("odd", "odd", "{c}.rank % 2 == 1", lambda c: c.rank % 2 == 1),
    _build_rank_property("face", "a face card", "{c}.is_face", lambda c: c.is_face),
    _build_rank_property("not-face", "not a face card", "not {c}.is_face", lambda c: not c.is_face),
    _build_rank_property("prime", "prime", f"{{c}}.rank in {PRIMES}", lambda c: c.rank in PRIMES),
    _build_rank_property("not-prime", "not prime", f"{{c}}.rank not in {PRIMES}", lambda c: c.rank not in PRIMES),
    _build_rank_property("third", "a multiple of 3", "{c}.rank % 3 == 0", lambda c: c.rank % 3 == 0),
    *(_build_rank_range_property(1, high) for high in range(4, 10)),
    *(_build_rank_range_property(low, 13) for low in range(5, 11)),
    _build_rank_range_property(5, 9),
)
RELATIONS = (
    *_build_equality_relations("colour", "suit", "{}.color", lambda c: c.color),
    *_build_equality_relations("suit", "suit", "{}.suit", lambda c: c.suit),
    *(_build_suit_cycle_relation("H" + "".join(rest)) for rest in permutations("DCS")),
    *_build_equality_relations(
        "parity", "rank", "{}.rank % 2", lambda c: c.rank % 2, ("both odd or both even", "one odd, one even")
    ),
    *_build_equality_relations("rank", "rank", "{}.rank", lambda c: c.rank),
    *_build_equality_relations(
        "kind (face or not)", "rank", "{}.is_face", lambda c: c.is_face, ("both faces or neither", "just one a face")
    ),
    _build_order_relation("higher", "higher", "is higher than {}", ">", operator.gt),
    _build_order_relation("lower", "lower", "is lower than {}", "<", operator.lt),
    _build_order_relation("no-lower", "same or higher", "is at least as high as {}", ">=", operator.ge),
    _build_order_relation("no-higher", "same or lower", "is no higher than {}", "<=", operator.le),
    *(relation for kind in zip(*map(_build_distance_relations, range(2, 6)), strict=True) for relation in kind),
)
