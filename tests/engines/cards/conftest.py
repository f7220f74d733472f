import pytest
from msgspec import UNSET
from msgspec.structs import replace

from game.engines.cards.bank.rules import Rule
from game.engines.cards.config import Config
from game.engines.cards.deal import Deal, deal_table_game
from game.engines.cards.engine import Engine

RISING_RULE = Rule(
    "rising", "not mainline or card.rank >= mainline[-1].rank", "first_order_transition", "Never go down."
)


@pytest.fixture
def table():
    """Start a game whose rule is "never go down": from 5H, or from the seed's own deal if there is a seed."""

    def start_engine(seats=1, seed=None, deadline_seconds=None, coaching=UNSET, **constants):
        setup = deal_table_game(
            Config(**constants), seed or 1, [RISING_RULE], seats=seats, deadline_seconds=deadline_seconds
        )
        if seed is None:
            setup = replace(setup, deal=Deal("5H", ("2C", "9D", "10S", "2C"), ("KH", "3S", "JD")))
        engine = Engine(replace(setup, coaching=coaching))
        engine.begin()
        return engine

    return start_engine


@pytest.fixture
def play():
    def play_card(engine, card, rule="", seat=0, at=0.0):
        return engine.commit(engine.assess(seat, engine.parse_reply(seat, {"card": card, "rule": rule})), at)

    return play_card
