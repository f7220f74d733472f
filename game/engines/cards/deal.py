"""The site's deal and the benchmark's. Both block on the sandbox for the starters, and may raise `BrokenRuleError`."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from itertools import chain, count, repeat

from msgspec import UNSET, UnsetType

from game.common.rng import SEAT_ALIASES, create_rng, draw_aliases
from game.common.structs import JsonStruct
from game.engines.cards.bank.rules import Rule
from game.engines.cards.config import BENCHMARK_SEED, Coaching, Config
from game.engines.cards.deck import DECK, Card, has_card
from game.engines.cards.judge.secret import get_starter_mask

DOUBLE_DECK = DECK * 2


class Deal(JsonStruct):
    """Every seat gets a private copy. Cards are drawn from the front of `pile`."""

    starter: Card
    hand: tuple[Card, ...]
    pile: tuple[Card, ...]


class Setup(JsonStruct):
    """All that is fixed before the first play."""

    config: Config
    seed: int
    aliases: list[str]
    rule: Rule
    deal: Deal
    deal_index: int | None = None
    """The index of this deal among the benchmark's deals of the rule. None for the site's deal."""
    deadline_seconds: float | None = None
    """The deadline that the driver enforces. The engine uses it only for `team_capped_seconds`."""
    coaching: Coaching | UnsetType = UNSET


def deal_table_game(
    config: Config, seed: int, rules: Sequence[Rule], *, seats: int = 1, deadline_seconds: float | None = None
) -> Setup:
    """Choose one of `rules`, and shuffle with all bits of `seed`, so that a hand does not reveal it."""
    rule = create_rng(seed, "rule").choice(rules)
    deal = _deal_cards(config, rule, repeat(create_rng(seed, "deal")))
    return Setup(config, seed, _build_aliases(seed, seats), rule, deal, None, deadline_seconds)


def deal_benchmark_game(
    config: Config,
    rule: Rule,
    seed: int = BENCHMARK_SEED,
    deal_index: int = 0,
    *,
    seats: int = 1,
    deadline_seconds: float | None = None,
) -> Setup:
    """Deal the cards that the published benchmark deals for `rule`, `seed` and `deal_index`."""
    digest = hashlib.md5(rule.code.strip().encode(), usedforsecurity=False).digest()
    first_seed = (seed + int.from_bytes(digest) + deal_index) % 2**32
    later_seeds = ((first_seed ^ 0xE1E515 ^ k * 0x9E3779B9) % 2**32 for k in count(1))
    deal = _deal_cards(config, rule, map(random.Random, chain([first_seed], later_seeds)))
    return Setup(config, seed, _build_aliases(seed, seats), rule, deal, deal_index, deadline_seconds)


def _deal_cards(config: Config, rule: Rule, rngs: Iterator[random.Random]) -> Deal:
    def shuffle_deck() -> list[Card]:
        cards = list(DOUBLE_DECK)
        next(rngs).shuffle(cards)
        return cards

    starter_mask, pile = get_starter_mask(rule.code), shuffle_deck()
    hand, pile = pile[: config.hand_size], pile[config.hand_size :]
    while not has_card(starter_mask, starter := pile.pop(0)):
        pile = pile or shuffle_deck()  # Every starter may be in the hand.
    while len(hand) + len(pile) < config.max_turns:
        pile += shuffle_deck()
    return Deal(starter, tuple(hand), tuple(pile))


def _build_aliases(seed: int, seat_count: int) -> list[str]:
    aliases = draw_aliases(seed, min(seat_count, len(SEAT_ALIASES)))
    return aliases + [f"Seat {seat + 1}" for seat in range(len(aliases), seat_count)]
