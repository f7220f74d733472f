"""What a table adds to the benchmark's game: its config, its setup draw, form parsing and message limits."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from game.common.rng import create_rng
from game.engines.cards.bank.rules import Rule
from game.engines.cards.chips import read_hypothesis
from game.engines.cards.config import Coaching, Config
from game.engines.cards.deal import Setup, deal_table_game
from game.engines.cards.engine import Engine
from game.engines.cards.fairness import is_fair
from game.engines.cards.judge.secret import BrokenRuleError
from game.engines.cards.levels import BUILT_IN_BANK_NAME, Difficulty, list_built_in_rules
from game.engines.cards.moves import MAX_MESSAGE_LENGTH, Move, parse_message
from game.engines.cards.views import Played
from game.engines.core.contract import SetupError, SetupParams
from game.engines.core.replies import IllegalMoveError, quote_value

MAX_MESSAGES_PER_SEAT = 200
RETRY_WINDOW_SECONDS = 60
"""Measured on the play clock, which excludes outages, so a retry after a restart is still within it."""


class TableConfig(Config):
    """A preset that was stored without one of these has its default."""

    bank: Annotated[
        str,
        Meta(description="Where the rule comes from: built-in, or an uploaded bank's name."),
    ] = BUILT_IN_BANK_NAME
    difficulty: Annotated[
        Difficulty,
        Meta(description="Which of the bank's rules may be drawn. The last six are the levels of the built-in bank."),
    ] = Difficulty.ANY
    fair: Annotated[
        bool,
        Meta(description="From the built-in bank, draw only rules in which every part shows in ordinary play."),
    ] = True
    counterexample_after: Annotated[
        int,
        Meta(
            ge=0,
            le=20,
            description="A wrong hypothesis that fits every play is shown a play on which it fails, once it has been "
            "sent this many times running. 0 is never.",
        ),
    ] = 3


class TableEngine(Engine):
    """The engine, with the methods that a table needs and the benchmark does not."""

    spectator_turn_seconds = 4

    @property
    def aliases(self) -> list[str]:
        return self.setup.aliases

    @property
    def turn(self) -> int:
        return 1 + sum(standing.turns_used for standing in self.public.team)

    def get_move_result(self, seat: int, turn: int) -> Played | None:
        return self.desks[seat].plays[turn - 1] if turn < self.get_seat_turn(seat) else None

    def parse_form(self, seat: int, form: Mapping[str, str]) -> Move:
        if not form.get("card"):
            raise IllegalMoveError("Pick a card from your hand first.")
        return self.parse_reply(seat, {"card": form["card"], "rule": read_hypothesis(form)})

    def is_retry(self, seat: int, message: object, at: float) -> bool:
        text = parse_message(message, MAX_MESSAGE_LENGTH)
        return any(
            sent_message.seat == seat and sent_message.text == text and at - sent_message.at < RETRY_WINDOW_SECONDS
            for sent_message in self.public.messages[-1:]
        )

    def send_message(self, seat: int, message: object, at: float = 0.0, *, limit: int = MAX_MESSAGE_LENGTH) -> None:
        if sum(sent_message.seat == seat for sent_message in self.public.messages) >= MAX_MESSAGES_PER_SEAT:
            raise IllegalMoveError(f"The limit is {MAX_MESSAGES_PER_SEAT} messages from one seat.")
        super().send_message(seat, message, at, limit=limit)


def draw_setup(params: SetupParams[TableConfig]) -> Setup:
    config = params.config
    if params.upload is None and config.bank != BUILT_IN_BANK_NAME:
        raise SetupError(
            f"The site has no bank named {quote_value(config.bank)}. Use built-in, or one that an admin added."
        )
    rules = _select_uploaded_rules(params) if params.upload else _select_built_in_rules(params)
    engine_config = Config(max_turns=config.max_turns, hand_size=config.hand_size)
    try:
        setup = deal_table_game(
            engine_config, params.seed, rules, seats=params.seat_count, deadline_seconds=params.play_seconds
        )
    except BrokenRuleError:  # Its message may quote the secret.
        raise SetupError(
            f"The rule drawn from the bank {config.bank} cannot be dealt. "
            "Try again, and tell an admin if it keeps happening."
        ) from None
    # An uploaded rule may be anything, whatever family its file gives it.
    difficulty = Difficulty.ANY if params.upload else Difficulty(config.difficulty)
    coaching = Coaching(difficulty=difficulty, counterexample_after=config.counterexample_after)
    return replace(setup, coaching=coaching)


def _select_uploaded_rules(params: SetupParams[TableConfig]) -> list[Rule]:
    bank, difficulty = params.config.bank, params.config.difficulty
    rules = params.upload.select_rules(difficulty=None if difficulty == Difficulty.ANY else difficulty)
    if not rules:
        raise SetupError(f"The bank {bank} has no {difficulty} rule. Set difficulty to any.")
    return _filter_excluded_rules(rules, params)


def _select_built_in_rules(params: SetupParams[TableConfig]) -> list[Rule]:
    rule_recipes = list_built_in_rules(Difficulty(params.config.difficulty))
    if not params.config.fair:
        return _filter_excluded_rules([rule for rule, _ in rule_recipes], params)
    # `is_fair` takes milliseconds for each rule, so take the first fair rule of a shuffle, with excluded rules last.
    shuffled = create_rng(params.seed, "fair rule").sample(rule_recipes, len(rule_recipes))
    shuffled.sort(key=lambda pair: pair[0].rule_id in params.excluded_rules)
    return [next(rule for rule, recipe in shuffled if is_fair(recipe))]


def _filter_excluded_rules(rules: list[Rule], params: SetupParams[TableConfig]) -> list[Rule]:
    return [rule for rule in rules if rule.rule_id not in params.excluded_rules] or rules
