from collections import Counter

import pytest

from game.common.average import Average
from game.engines.strips.config import PRESETS, Config
from game.research.simulation import lab


def build_forecast(publishing_score, hoarding_score):
    forecast = lab.EconomyForecast(Config(), "citePot")
    forecast.scores = {
        pot: [Average.from_value(publishing_score(pot)), Average.from_value(hoarding_score(pot))]
        for pot in forecast.values
    }
    return forecast


@pytest.mark.parametrize(
    ("publishing_score", "expected_text"),
    [
        (lambda pot: 10 * pot, "Publishing overtakes hoarding when citePot is above about 0.7."),
        (lambda pot: 19 - 10 * pot, "Publishing overtakes hoarding when citePot is below about 1.2."),
        (lambda pot: 8, "Publishing beats hoarding for citePot from 0 to 2."),
        (lambda pot: pot, "Publishing never overtakes hoarding for citePot from 0 to 2."),
    ],
)
def test_the_crossover_is_where_the_lines_meet(publishing_score, expected_text):
    assert build_forecast(publishing_score, lambda pot: 7).describe_crossing("hoarding") == expected_text


@pytest.mark.parametrize(
    ("turn_count", "expected_text"),
    [(2, "after round 2 of 8, before the first test pays."), (3, "after test 1."), (4, "after round 3 of 8.")],
)
def test_a_rule_that_a_test_gave_away_is_not_credited_to_the_round_before(turn_count, expected_text):
    forecast = lab.EconomyForecast(PRESETS["quick"].config, "citePot", turns_to_know=Counter([1, turn_count, None]))
    assert forecast.describe_discovery().endswith(expected_text)


def test_where_there_is_a_prize_every_strategy_claims_and_gains_by_a_larger_one(monkeypatch):
    monkeypatch.setattr(lab, "TARGET_EPISODE_COUNT", 10)
    forecast = lab.EconomyForecast(PRESETS["race"].config, "claimPrize")
    while not forecast.is_complete:
        lab.extend_forecast(forecast)
    assert all(
        high_prize_score.mean > zero_prize_score.mean
        for high_prize_score, zero_prize_score in zip(forecast.scores[96], forecast.scores[0], strict=True)
    )
    assert forecast.turns_to_know.total() == 10 * 3
