import hashlib
import random
from collections import Counter

import pytest

from game.engines.cards.bank.rules import Rule
from game.engines.cards.config import Config
from game.engines.cards.deal import deal_benchmark_game, deal_table_game
from game.engines.cards.judge.secret import BrokenRuleError

KINGS_RULE = Rule("kings", "  card.rank == 13\n")


def shuffle_deck(seed):
    cards = [rank + suit for suit in "HDCS" for rank in ["A", *map(str, range(2, 11)), "J", "Q", "K"]] * 2
    random.Random(seed % 2**32).shuffle(cards)
    return cards


def test_the_benchmark_deals_by_the_published_steps():
    seed = 5 + int(hashlib.md5(b"card.rank == 13").hexdigest(), 16) + 2
    cards = shuffle_deck(seed)
    king_index = next(index for index in range(4, 104) if cards[index][0] == "K")
    deal = deal_benchmark_game(Config(max_turns=104, hand_size=4), KINGS_RULE, 5, 2).deal
    assert (list(deal.hand), deal.starter) == (cards[:4], cards[king_index])
    assert list(deal.pile) == cards[king_index + 1 :] + shuffle_deck(seed ^ 0xE1E515 ^ 0x9E3779B9)


def test_the_site_deals_from_every_bit_of_its_seed():
    deals = [deal_table_game(Config(), seed, [KINGS_RULE]).deal for seed in (7, 7, 7 + 2**32, 7 + 2**127)]
    assert deals[0] == deals[1]
    assert len({deal.pile for deal in deals}) == 3


@pytest.mark.parametrize("seed", range(12))
def test_there_is_a_starter_and_a_card_for_every_turn_even_if_the_hand_holds_all_the_starters(seed):
    deal = deal_table_game(Config(max_turns=300, hand_size=52), seed, [Rule("one", "card.symbol == 'AS'")]).deal
    assert deal.starter == "AS"
    assert len(deal.hand) + len(deal.pile) >= 300
    assert max(Counter(deal.hand).values()) <= 2


def test_a_team_of_any_size_has_distinct_names():
    assert len(set(deal_benchmark_game(Config(), KINGS_RULE, seats=40).aliases)) == 40


def test_a_rule_with_no_starter_cannot_be_dealt():
    with pytest.raises(BrokenRuleError, match="no starter"):
        deal_benchmark_game(Config(), Rule("late", "len(mainline) > 0"))
