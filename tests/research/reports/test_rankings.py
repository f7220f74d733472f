"""A report ranks models together only on the tasks that all of them ran."""

from pathlib import Path

import pytest

from game.research.reports.sections import build_sections
from tests.commands import run_command
from tests.research.evaluation.stored_runs import write_cards_run, write_strips_run

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "stored"


def get_rankings(*paths):
    return [[entry.name for entry in section.entries] for section in build_sections(paths)]


def test_the_train_split_is_ranked_apart_from_the_test_split(tmp_path):
    paths = [
        write_cards_run(tmp_path / "a", [0.1]),
        write_cards_run(tmp_path / "b", [0.9], split="train"),
        write_cards_run(tmp_path / "c", [0.5]),
    ]
    assert get_rankings(*paths) == [["c", "a"], ["b"]]


def test_a_cards_ranking_names_its_bank(tmp_path):
    for name, options, expected in (("a", {}, "the built-in bank"), ("b", {"dataset": "fresh.jsonl"}, "fresh.jsonl")):
        (section,) = build_sections([write_cards_run(tmp_path / name, [0.1], **options)])
        assert section.description.startswith(f"1 deal from the test split of {expected}, with seed")


@pytest.mark.parametrize("options", [{"seed": 3}, {"seed": 2}, {"versus": True}, {"cite_pot": 9}])
def test_other_seeds_seating_or_constants_are_ranked_apart(tmp_path, options):
    first = write_strips_run(tmp_path / "first", {"a": [1, 1], "b": [2, 2]})
    second = write_strips_run(tmp_path / "second", {"c": [4, 4], "d": [3, 3]}, **options)
    assert get_rankings(first, second) == [["b", "a"], ["c", "d"]]


def test_a_longer_run_joins_a_shorter_ones_ranking_on_the_shared_tasks(tmp_path):
    short_run = write_strips_run(tmp_path / "short", {"a": [10, 10]})
    long_run = write_strips_run(tmp_path / "long", {"b": [5, 5, 99]}, presets=["race", "quick"])
    shared_section, full_section = build_sections([short_run, long_run])
    assert [(entry.name, entry.figures.means["reward"].mean) for entry in shared_section.entries] == [
        ("a", 10),
        ("b", 5),
    ]
    assert shared_section.warnings == ["The run in long met more games. Only the shared ones count here."]
    assert (shared_section.description, len(full_section.task_keys)) == ("2 games of race, from seed 1", 6)
    assert run_command("report", short_run, long_run, "--out", tmp_path / "report").returncode == 0
    assert len(list((tmp_path / "report/episodes").iterdir())) == 2 + 6


def test_an_interrupted_run_is_ranked_on_the_tasks_that_all_of_its_models_ran(tmp_path):
    assert get_rankings(write_strips_run(tmp_path / "run", {"a": [1, 99], "b": [2]})) == [["b", "a"]]


def test_the_stored_runs_of_all_releases_compare_and_report(tmp_path):
    comparison = run_command("compare", FIXTURE_DIRECTORY / "0.1.0/run", FIXTURE_DIRECTORY / "0.2.0/run")
    assert "differ in judge_version" in comparison.stdout, comparison.stderr
    old_strips, new_strips = FIXTURE_DIRECTORY / "0.2.0/strips-run", tmp_path / "new"
    run_command("eval", "--game", "strips", "-m", "hoarder", "--preset", "race,quick", "-n", 1, "--out", new_strips)
    assert '"games":1' in run_command("compare", old_strips, new_strips, "--json").stdout
    paths = [FIXTURE_DIRECTORY / "0.1.0/run", FIXTURE_DIRECTORY / "0.2.0/run", old_strips, new_strips]
    assert list(map(len, get_rankings(*paths))) == [2, 2, 1]
    assert run_command("report", *paths, "--out", tmp_path / "report").returncode == 0
