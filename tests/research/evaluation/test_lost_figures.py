"""Losing an episode never improves a figure, a rank or a lead, wherever those are shown."""

import json
import re
from random import Random

import pytest
from rich.console import Console

from game.research.evaluation.analysis import tables
from game.research.evaluation.analysis.comparison import compare_runs
from game.research.evaluation.analysis.results import get_model_results, rank_results
from game.research.evaluation.analysis.summary import build_summary_metrics
from game.research.evaluation.stored import StoredRun
from tests.commands import run_command
from tests.research.evaluation.stored_runs import RIVAL_FAILED, read_csv, write_cards_run, write_strips_run


@pytest.fixture
def run_paths(tmp_path):
    """`weak` scores more than `strong` on the easy half, and loses the hard half."""
    return [
        write_cards_run(tmp_path / "weak", [0.8, None] * 16),
        write_cards_run(tmp_path / "strong", [0.7, 0.5] * 16),
    ]


def test_the_summary_counts_lost_episodes_at_the_worst_score(run_paths):
    summary = build_summary_metrics(StoredRun.read(run_paths[0]))
    assert (summary["episodes"], summary["lost"], summary["turns_used"]) == (16, 16, 20)
    assert (summary["reward"], summary["reward_best_case"]) == pytest.approx((0.4, 0.9))
    assert (summary["solved"], summary["solved_best_case"]) == (0.5, 1)
    low, high = summary["reward_interval"]
    assert low < 0.4 < 0.9 < high


def test_the_terminal_ranks_by_the_worst_case_and_shows_the_best(tmp_path):
    run = StoredRun.read(write_strips_run(tmp_path / "run", {"weak": [30, None], "strong": [25, 5]}))
    console = Console(width=120)
    with console.capture() as capture:
        console.print(*tables.render_results(run))
    output = capture.get()
    assert output.index("strong") < output.index("weak")
    assert re.search(r"Lost +Score +case", output)
    assert re.search(r"race +2 +1 +4\.50 +150\.00", output)  # A game of race scores from -21 to 270.
    assert "counts at the worst possible score" in output


def test_the_report_ranks_by_the_worst_case_and_calls_no_lead_clear(run_paths, tmp_path):
    assert run_command("report", *run_paths, "--out", tmp_path / "report").returncode == 0
    ranking = read_csv(tmp_path / "report/tables/1-cards-models.csv")
    assert [(row["model"], row["reward"], row["reward_best_case"], row["lost"]) for row in ranking] == [
        ("strong", "0.6", "0.6", "0"),
        ("weak", "0.4", "0.9", "16"),
    ]
    assert [row["clear"] for row in read_csv(tmp_path / "report/tables/1-cards-differences.csv")] == ["False"] * 3
    html = (tmp_path / "report/index.html").read_text()
    assert ">Lost</th>" in html
    assert ">Best case</th>" in html


def test_compare_calls_a_lead_clear_only_if_it_holds_either_way(run_paths, tmp_path):
    assert "do not tell the two apart" in run_command("compare", *run_paths).stdout
    overall = json.loads(run_command("compare", *run_paths, "--json").stdout)["overall"]
    assert (overall["lead"], overall["first_lost"], overall["clear"]) == (pytest.approx(-0.2), 16, False)
    poor = write_cards_run(tmp_path / "poor", [0.1] * 31 + [None])
    assert "strong is ahead" in run_command("compare", poor, run_paths[1]).stdout


def test_losing_any_episodes_never_raises_a_lead(tmp_path):
    rng = Random(0)
    rewards = [rng.choice([0, rng.random()]) for _ in range(12)]
    rival = write_cards_run(tmp_path / "rival", [rng.random() for _ in range(12)])
    true_lead = compare_runs([write_cards_run(tmp_path / "complete", rewards), rival]).overall["reward"].lead
    for trial in range(20):
        partial = [reward if rng.random() < 0.7 else None for reward in rewards]
        assert (
            compare_runs([write_cards_run(tmp_path / str(trial), partial), rival]).overall["reward"].lead <= true_lead
        )


def test_a_model_cannot_erase_its_rivals_lead_by_losing_their_shared_game(tmp_path):
    rewards = {"weak": [21, None], "strong": [20, RIVAL_FAILED]}
    run = StoredRun.read(write_strips_run(tmp_path / "run", rewards, versus=True))
    assert [results.name for results in rank_results(get_model_results(run))] == ["strong", "weak"]


@pytest.mark.parametrize(("rewards", "expected_reward"), [([], None), ([None, None], 0)])
def test_a_run_with_no_finished_episode_is_summarised_and_reported(tmp_path, rewards, expected_reward):
    path = write_cards_run(tmp_path / "run", rewards)
    assert build_summary_metrics(StoredRun.read(path))["reward"] == expected_reward
    assert list(tables.render_results(StoredRun.read(path)))
    assert run_command("report", path, "--out", tmp_path / "report").returncode == 0
