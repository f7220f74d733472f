import random

import pytest

from game.engines.cards.bank.builder import FORMS, Recipe, build_clause, find_recipe
from game.engines.cards.bank.rules import load_built_in_bank
from game.engines.cards.judge.equivalence import judge_hypothesis
from game.engines.cards.judge.language import translate_rule
from game.engines.cards.judge.sandbox import evaluate_programs


def test_menus_write_code_and_a_sentence():
    clause = build_clause(Recipe("last", ("red", "no-lower", "spades")))
    assert clause.sentence == (
        "If the last card is red, an accepted card is at least as high as the last card, and otherwise it is a spade."
    )
    secret = (
        "if not mainline: return True\ntop = mainline[-1]\nreturn card.rank >= top.rank if top.suit[0] in 'hd' \\\n"
    )
    assert judge_hypothesis(secret + "else 'S' in card", clause.expression).correct


def test_the_builder_states_every_rule_but_the_hybrids_and_reads_its_code_back():
    bank = load_built_in_bank()
    rule_recipes = [
        (rule, recipe) for rule, recipe in zip(bank.rules, bank.recipes, strict=True) if recipe.form != "hybrid"
    ]
    assert len(rule_recipes) == 2240
    for rule, recipe in rule_recipes:
        clause = build_clause(recipe)
        assert (clause.code, clause.sentence) == (rule.code, rule.label)
        assert find_recipe(clause.expression) == recipe


@pytest.mark.parametrize("code", ["", "card.rank > 10", 'card.color == "red" and False', "card.is_face or " * 100])
def test_other_code_has_no_recipe(code):
    assert find_recipe(code) is None


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_option_of_every_menu_writes_code_that_means_what_its_table_says(form):
    rng = random.Random(form.key)
    clauses = [
        build_clause(Recipe(form.key, tuple(value if m is menu else rng.choice(list(m.options)) for m in form.menus)))
        for menu in form.menus
        for value in menu.options
    ]
    for length in (1, 2, 7):
        line = bytes(rng.choices(range(52), k=length))
        assert evaluate_programs([translate_rule(c.expression) for c in clauses], line) == [
            c.compute_mask(line) for c in clauses
        ]
