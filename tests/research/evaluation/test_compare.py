"""`eleusis compare`, on runs whose rewards are known."""

import json

import pytest

from game.research.evaluation.analysis.comparison import compare_runs
from game.research.evaluation.stored import StoredRun
from game.research.runner.run_directory import RunError
from tests.commands import run_command
from tests.research.evaluation.stored_runs import write_cards_run, write_strips_run

HARD_AND_EASY = [0.1, 0.9, 0.2, 0.8, 0.5]


def test_pairing_finds_a_small_steady_lead_among_rules_that_differ_greatly(tmp_path):
    leads = [0.04, 0.06, 0.05, 0.03, 0.07]
    better = write_cards_run(
        tmp_path / "[better]", [sum(pair) for pair in zip(HARD_AND_EASY, leads, strict=True)], temperature=1
    )
    worse = write_cards_run(tmp_path / "worse", HARD_AND_EASY)
    comparison = json.loads(run_command("compare", worse, better, "--json").stdout)
    assert comparison["overall"]["lead"] == pytest.approx(-0.05)
    assert comparison["overall"]["lead_interval"] == pytest.approx([-0.05 - 0.01963, -0.05 + 0.01963], abs=1e-5)
    assert {name: family["deals"] for name, family in comparison["families"].items()} == {"a": 3, "b": 2}
    output = run_command("compare", worse, better).stdout
    assert "[better] is ahead" in output
    assert "differ in temperature: None and 1.0" in output
    assert "do not tell the two apart" in run_command("compare", worse, worse).stdout


@pytest.mark.parametrize(("rules", "lowest"), [(2, -0.684), (5, -0.044), (6, 0.081)])
def test_a_clean_sweep_of_few_rules_is_not_certain(tmp_path, rules, lowest):
    comparison = compare_runs(
        [write_cards_run(tmp_path / "won", [1.0] * rules), write_cards_run(tmp_path / "lost", [0.0] * rules)]
    )
    assert comparison.overall["reward"].lead_interval == pytest.approx((lowest, 1), abs=1e-3)


def test_rollouts_are_averaged_and_a_deal_that_one_run_lacks_is_left_out_of_both(tmp_path):
    comparison = compare_runs(
        [write_cards_run(tmp_path / "one", [[0.2, 0.4]]), write_cards_run(tmp_path / "two", [0.1, 0.9, 0.9])]
    )
    reward = comparison.overall["reward"]
    assert (reward.pairs, comparison.unpaired, reward.lead_interval) == (1, 2, None)
    assert (reward.first, reward.second) == pytest.approx((0.3, 0.1))


def test_runs_that_cannot_be_compared_say_why(tmp_path):
    cards, strips = write_cards_run(tmp_path / "cards", [0.5]), write_strips_run(tmp_path / "strips", {"m": [1]})
    for first, second, expected_error in (
        (cards, write_cards_run(tmp_path / "reseeded", [0.5], seed=2), "seed is 1 and 2"),
        (cards, write_cards_run(tmp_path / "train", [0.5], split="train"), "no deal in common: split is 'test' and"),
        (cards, strips, "game is 'cards' and 'strips'"),
        (strips, write_strips_run(tmp_path / "later", {"m": [1]}, seed=9), "no game in common: seed is 1 and 9"),
        (strips, write_strips_run(tmp_path / "rich", {"m": [1]}, cite_pot=9), "race.citePot is 1.0 and 9"),
        (cards, tmp_path / "missing", "missing holds no run"),
    ):
        with pytest.raises(RunError, match=expected_error):
            compare_runs([first, second])


def test_runs_with_different_presets_are_compared_on_the_games_that_they_share(tmp_path):
    race = write_strips_run(tmp_path / "race", {"a": [10, 20, 30]})
    both = write_strips_run(tmp_path / "both", {"b": [11, 22]}, presets=["race", "quick"])
    comparison = compare_runs([both, race])
    assert (list(comparison.groups), comparison.unpaired) == (["race"], 3)
    assert (comparison.overall["reward"].pairs, comparison.overall["reward"].lead) == (2, 1.5)


def test_episodes_that_overtook_an_interrupted_one_are_not_counted(tmp_path):
    interrupted = StoredRun.read(write_cards_run(tmp_path / "killed", [0.0, 1.0, 1.0, 1.0], positions=[0, 1, 3, 5]))
    assert [line.reward for line in interrupted.list_model_records("killed")] == [0.0, 1.0]
