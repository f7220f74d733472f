import msgspec
import pytest

from game.engines.cards.bank.builder import Recipe
from game.engines.cards.bank.rules import Bank, Rule
from game.engines.cards.fairness import is_fair
from game.engines.cards.judge.secret import iter_battery_stages
from game.engines.cards.levels import LEVELS, RULE_CATEGORIES, Difficulty, list_built_in_rules
from game.engines.cards.table import TableConfig, TableEngine, draw_setup
from game.engines.core.contract import SetupParams


@pytest.mark.parametrize(
    ("recipe", "fair"),
    [
        (Recipe("single", ("red",)), True),
        (Recipe("single", ("face",)), True),
        (Recipe("single", ("same-rank",)), False),  # It accepts one card in thirteen.
        (Recipe("single", ("other-rank",)), False),
        (Recipe("joined", ("red", "and", "odd")), True),
        (Recipe("joined", ("same-suit", "and", "other-rank")), False),  # It is nearly "same suit".
        (Recipe("joined", ("not-spades", "and", "1-to-7")), False),  # The suit decides 7 cards of 52.
        (Recipe("cycle2", ("red", "black")), True),
        (Recipe("cycle2", ("1-to-6", "1-to-7")), False),
        (Recipe("last", ("red", "even", "odd")), True),
        # Only every fifth card is at a block boundary.
        (Recipe("blocks", ("5", "same-colour", "other-colour")), False),
        (Recipe("hybrid", (Recipe("single", ("red",)), "and", Recipe("back", ("other-rank", "2")))), False),
    ],
)
def test_a_rule_is_fair_only_if_every_part_affects_verdicts(recipe, fair):
    assert is_fair(recipe) == fair


@pytest.mark.parametrize("difficulty", Difficulty)
def test_each_difficulty_draws_fair_rules_that_its_chips_can_state(difficulty):
    recipes = {rule.rule_id: recipe for rule, recipe in list_built_in_rules(difficulty)}
    assert all(
        recipe.form == "hybrid" or RULE_CATEGORIES[difficulty].contains_recipe(recipe) for recipe in recipes.values()
    )
    for seed in range(3):
        rule = draw_setup(SetupParams(TableConfig(difficulty=difficulty), seed, 1)).rule
        assert is_fair(recipes[rule.rule_id])
    masks = [mask for stage in iter_battery_stages(rule.code, 100) for mask in stage.masks]
    assert 0.2 <= sum(mask.bit_count() for mask in masks) / (52 * len(masks)) <= 0.8


def test_no_rule_belongs_to_two_levels():
    ids = [rule.rule_id for level in LEVELS for rule, _ in list_built_in_rules(level)]
    assert (len(LEVELS), len(ids)) == (6, len(set(ids)))


@pytest.mark.parametrize("fair", [True, False])
def test_a_rule_is_not_drawn_twice_while_others_remain(fair):
    config, played_rule_ids = TableConfig(difficulty=Difficulty.COLOUR_OR_SUIT, fair=fair), []
    for _ in range(15):
        played_rule_ids.append(draw_setup(SetupParams(config, 7, 1, excluded_rules=played_rule_ids)).rule.rule_id)
    assert len(set(played_rule_ids[:14])) == len(set(played_rule_ids)) == 14


def test_a_preset_stored_before_fair_rules_gets_them_and_counterexamples():
    stored = {"maxTurns": 100, "handSize": 12, "bank": "built-in", "difficulty": "easy"}
    config = msgspec.convert(stored, TableConfig)
    recipes = {rule.rule_id: recipe for rule, recipe in list_built_in_rules(Difficulty.EASY)}
    setups = [draw_setup(SetupParams(config, seed, 1)) for seed in range(8)]
    assert all(is_fair(recipes[setup.rule.rule_id]) for setup in setups)
    assert setups[0].coaching.counterexample_after == 3


def test_an_uploaded_rule_is_drawn_whether_fair_or_not_and_may_be_of_any_kind():
    bank = Bank([Rule("aces", "card.is_ace", "static_predicate")])
    setup = draw_setup(SetupParams(TableConfig(bank="mine", difficulty=Difficulty.EASY), 1, 1, upload=bank))
    assert (setup.rule.rule_id, TableEngine(setup).public.coaching.difficulty) == ("aces", "any")
