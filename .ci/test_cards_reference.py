"""Cards against the recorded results of other implementations."""

import json
from pathlib import Path

import pytest

from game.engines.cards.bank.rules import Rule
from game.engines.cards.config import Config
from game.engines.cards.deal import deal_benchmark_game
from game.engines.cards.judge.equivalence import judge_hypothesis

REFERENCE = Path(__file__).resolve().parents[1] / "../shared/reference/cards"


def load_cases(file_name, expected_count):
    rows = [json.loads(line) for line in (REFERENCE / file_name).read_bytes().splitlines()]
    assert len(rows) == expected_count
    return rows


@pytest.mark.parametrize("case", load_cases("deals.jsonl", 12))
def test_deal(case):
    config = Config(max_turns=case["maxTurns"], hand_size=case["handSize"])
    deal = deal_benchmark_game(config, Rule("reference", case["code"]), case["seed"], case["deal"]).deal
    assert (deal.starter, list(deal.hand), list(deal.pile)) == (case["starter"], case["hand"], case["drawPile"])


@pytest.mark.parametrize(
    "case",
    load_cases("hypotheses.jsonl", 58)
    + load_cases("right_hypotheses.jsonl", 7)
    + load_cases("model_guesses.jsonl", 300),
)
def test_judgement(case):
    assert judge_hypothesis(case["secret"], case["hypothesis"]).correct == case["correct"]
