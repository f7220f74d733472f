"""`eval --set` and `eval --sweep`."""

import json
import re
import zlib
from importlib.metadata import version

import pytest

from game.engines.strips.config import PRESETS
from game.engines.strips.game import STRIPS as GAME
from tests.bot_files import run_command as command
from tests.commands import run_command
from tests.research.evaluation.games import build_strips_reply, read_jsonl
from tests.research.llm.provider import MockProvider

STRIPS = ["eval", "--game", "strips", "--preset", "quick"]
CITE_POTS = (0, 2, 4, 8)


def read_summary(directory):
    return json.loads((directory / "summary.json").read_text())


def reply_with_planted_response(request):
    """`responsive` publishes with probability citePot / 8, which it reads in its prompt. `flat` always publishes."""
    cite_pot = float(re.search(r"each right answer by a seat pays \$(\d+\.\d+)", request.system)[1])
    sample = zlib.crc32(request.input_texts[0].encode(), 1) / 2**32
    return build_strips_reply(request, publish=request.model == "flat" or sample < cite_pot / 8)


@pytest.mark.slow
def test_one_sweep_recovers_a_planted_response_to_the_citation_pot(tmp_path):
    with MockProvider(reply_with_planted_response, keep=False) as provider:
        models = ["-m", "responsive", "-m", "flat", "--base-url", provider.url]
        result = run_command(*STRIPS, *models, "--sweep", "citePot=0,2,4,8", "-n", 10, "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    summary = read_summary(tmp_path)

    def list_means(model, measure):
        return [summary["models"][model]["presets"][f"quick citePot={value}"][measure] for value in CITE_POTS]

    assert list_means("responsive", "publish_rate") == pytest.approx([value / 8 for value in CITE_POTS], abs=0.12)
    assert list_means("flat", "publish_rate") == [1, 1, 1, 1]
    assert list_means("responsive", "reward") == sorted(list_means("responsive", "reward"))
    strategist_rates = list_means(summary["baseline"], "publish_rate")
    assert strategist_rates[0] < strategist_rates[-1]


def test_eval_and_simulate_play_the_same_games_at_each_value(tmp_path, db):
    changes = ["--set", "experimentCost=2", "--set", "rounds=4", "--sweep", "citePot=0, 1.5,0.0", "--seed", 5]
    command(*STRIPS, "-m", "strategist", *changes, "-n", 2, "--out", tmp_path)
    seats = ",".join(["strategist", *GAME.players.get_lineup(PRESETS["quick"].config)])
    output = command(
        "simulate", "--preset", "quick", "--seats", seats, *changes, "--episodes", 2, "--jobs", 1, "--json"
    )
    points, summary = json.loads(output)["points"], read_summary(tmp_path)
    assert (list(summary["models"]), summary["baseline"]) == (["strategist"], "strategist")
    assert list(summary["constants"].values()) == [point["config"] for point in points]
    rewards = [figures["reward"] for figures in summary["presets"].values()]
    assert rewards == pytest.approx([point["seats"][0]["score"] for point in points], abs=0.001)


def test_a_sweep_can_gain_a_value_but_not_change_another_constant(tmp_path):
    arguments = [*STRIPS, "-m", "bot", "-n", 1, "--out", tmp_path]
    run_command(*arguments, "--sweep", "citePot=0,1")
    assert run_command(*arguments, "--sweep", "citePot=0,.5,1.0").returncode == 0
    assert sorted(line["sweep_value"] for line in read_jsonl(tmp_path / "episodes.jsonl")) == [0, 0.5, 1]
    assert (
        "rounds was 8 and is now 4" in run_command(*arguments, "--sweep", "citePot=0,.5,1", "--set", "rounds=4").stderr
    )
    assert "leave out" in run_command(*arguments, "--sweep", "citePot=0,1").stderr


def test_set_adds_to_the_files_constants_and_names_the_default_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.toml").write_text('set = ["rounds=4", "citePot=1"]')
    run_command(*STRIPS, "run.toml", "-m", "hoarder", "-n", 1, "--set", "citePot=10")
    constants = read_summary(tmp_path / "results/strips_hoarder_rounds-4_citePot-10")["constants"]["quick"]
    assert (constants["rounds"], constants["citePot"]) == (4, 10)


def test_a_run_records_each_package_version_that_played_it(tmp_path):
    arguments = ["eval", "--game", "puzzle", "--preset", "weekday", "-m", "bot", "--sweep", "maxMoves=5,8"]
    run_command(*arguments, "-n", 1, "--out", tmp_path)
    summary = read_summary(tmp_path)
    assert summary["packages"]["eleusis"] == [version("eleusis")]
    summary["packages"]["openai"] = ["0.1"]
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    run_command(*arguments, "-n", 2, "--out", tmp_path)
    assert read_summary(tmp_path)["packages"]["openai"] == ["0.1", version("openai")]


@pytest.mark.parametrize(
    ("option", "value", "expected"),
    [
        ("--sweep", "citePot", "Give NAME=VALUE"),
        ("--sweep", "", "Give NAME=VALUE"),
        ("--sweep", "citePot=1,99", "from 0 to 10"),
        ("--sweep", "citePot=1,", "from 0 to 10"),
        ("--set", "citepot=1", "is not a constant"),
    ],
)
def test_a_bad_constant_is_named_before_any_game(option, value, expected, tmp_path):
    result = run_command(*STRIPS, "-m", "bot", option, value, "--out", tmp_path / "run")
    assert (result.returncode, expected in result.stderr) == (1, True), result.stderr
    assert not (tmp_path / "run").exists()
