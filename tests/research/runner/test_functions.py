"""A user's function, in `run_simulation`, `eval` and `replay observe`."""

import hashlib
import json
import re
from functools import partial

import numpy as np
import pytest
from django.core.management import CommandError

import eleusis
from game.engines.strips.config import PRESETS
from game.engines.strips.game import STRIPS
from game.research.evaluation.suites import SUITES
from game.research.runner.functions import BotError, BotFile, call_bot_function
from tests.bot_files import ALL_GAMES_BOT, CARDS_BOT, FIRST_BOT, run_command, write_bot_file
from tests.research.evaluation.games import read_jsonl

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_simulation(seats, *extra_arguments):
    return run_command("simulate", "--preset", "quick", "--seats", seats, "--jobs", "1", *extra_arguments)


def test_a_function_scores_the_same_on_any_number_of_cores_and_its_worst_games_are_kept(tmp_path):
    bot = write_bot_file(tmp_path, ALL_GAMES_BOT)
    seats = f"openbook,{bot}:decide,hoarder,hoarder,freerider"
    for jobs in (1, 2):
        output = run_simulation(
            seats, "--episodes", 30, "--jobs", jobs, "--save-replays", "worst:4", "--out", jobs, "--format", "jsonl"
        )
    rows = read_jsonl(tmp_path / "2/seats.jsonl")
    assert rows == read_jsonl(tmp_path / "1/seats.jsonl")
    worst_seats = sorted((row["score"], int(row["episode"]), row["seat"]) for row in rows if row["kind"] == "agent")[:4]
    assert len(list((tmp_path / "2/replays").iterdir())) == 4
    for rank, (score, seed, seat) in enumerate(worst_seats, 1):
        replay = eleusis.read_replay(f"2/replays/worst-{rank}.json")
        assert (replay.players[seat], replay.scores[seat]) == (f"{bot}:decide", score)
        assert f"worst-{rank}.json: seed {seed}, seat {seat}" in output


def test_each_point_of_a_sweep_keeps_its_own_best_game(tmp_path):
    run_simulation("hoarder," * 4 + "openbook", "--episodes", 3, "--sweep", "citePot=0,1", "--save-replays", "best:1")
    files = sorted((tmp_path / "replays").iterdir())
    assert [file.name for file in files] == ["citePot=0-best-1.json", "citePot=1-best-1.json"]
    assert [eleusis.read_replay(file).document["config"]["citePot"] for file in files] == [0, 1]


@pytest.mark.parametrize("game", SUITES)
def test_a_function_is_benchmarked_in_every_game_and_observe_prints_what_it_saw(game, tmp_path):
    bot = write_bot_file(tmp_path, ALL_GAMES_BOT)
    short_game_options = {"cards": ["--max-turns", 4], "strips": ["--preset", "race"]}.get(game, [])
    run_command("eval", "--game", game, "-m", f"{bot}:logged", "-n", 1, "-c", 1, "--out", "run", *short_game_options)
    line = read_jsonl(tmp_path / "run/episodes.jsonl")[0]
    (tmp_path / "game.json").write_text(
        json.dumps(json.loads((tmp_path / "run" / line["trace"]).read_text())["replay"])
    )
    log = [entry["seen"] for entry in read_jsonl(tmp_path / "mybot.jsonl")]
    episode_observations = [observation for observation in log if observation["id"] == log[0]["id"]]
    assert line["ok"]
    assert [observation["turn"] for observation in episode_observations] == list(
        range(1, len(episode_observations) + 1)
    )
    for observation in (
        episode_observations[0],
        episode_observations[len(episode_observations) // 2],
        episode_observations[-1],
    ):
        output = run_command(
            "replay", "observe", "game.json", "--seat", observation["seat"], "--turn", observation["turn"]
        )
        assert json.loads(output) == observation
    for seat, turn in ((0, 0), (0, len(episode_observations) + 1), (5, 1), (-1, 1)):
        with pytest.raises(CommandError, match=f"no turn {turn}|no seat {seat}"):
            run_command("replay", "observe", "game.json", "--seat", seat, "--turn", turn)


def test_no_run_mixes_two_versions_of_a_file(tmp_path):
    bot = write_bot_file(tmp_path, CARDS_BOT)
    arguments = ["eval", "-m", bot, "--max-turns", 2]
    run_command(*arguments, "-n", 1)
    (first,) = (tmp_path / "results").iterdir()
    bot.write_text(CARDS_BOT.replace("red", "black"))
    with pytest.raises(CommandError, match="before its file or an import was changed"):
        run_command(*arguments, "-n", 2, "--out", first)
    run_command(*arguments, "-n", 2)
    assert sorted(len(read_jsonl(run / "episodes.jsonl")) for run in (tmp_path / "results").iterdir()) == [1, 2]


@pytest.mark.parametrize(
    ("statement", "expected_message"),
    [
        ("return seen['nope']", "KeyError: 'nope'"),
        ("raise SystemExit(0)", "SystemExit"),
        ("return {'experiment': 'RBG'}", "'RBG' is not a strip"),
        ("return {'experment': 'RBGY'}", "no field 'experment'"),
        ("return None", "must be a dict, not None"),
        ("return {'notes': object}", "only what JSON can"),
        ("return {'notes': '\\ud800'}", "only what JSON can"),
    ],
)
def test_an_error_names_the_seed_the_turn_and_the_authors_line(statement, expected_message, tmp_path):
    bot = write_bot_file(
        tmp_path, f"def decide(seen):\n    if seen['turn'] == 2:\n        {statement}\n    return {{}}\n"
    )
    for arguments in (["simulate", "--jobs", 1, "--seats", bot], ["eval", "--game", "strips", "-n", 1, "-m", bot]):
        with pytest.raises(CommandError) as raised:
            run_command(*arguments, "--seed", 41)
        assert re.search(r"seed 41, .* in turn 2, at seat \d", str(raised.value))
        assert f'File "{bot}", line 3, in decide\n    {statement}' in str(raised.value)
        assert expected_message in str(raised.value)
        assert "functions.py" not in str(raised.value)


def test_a_strips_bot_that_is_benchmarked_on_the_default_game_gets_an_error_that_names_the_game(tmp_path):
    bot = write_bot_file(tmp_path, "def decide(seen):\n    return seen['corkboard']\n")
    with pytest.raises(CommandError, match="In the Cards game of rule"):
        run_command("eval", "-m", bot, "-n", 1, "--out", tmp_path / "run")


def test_an_error_in_a_worker_is_reported(tmp_path):
    bot = write_bot_file(tmp_path, "def decide(seen):\n    return 1 / 0\n")
    with pytest.raises(CommandError, match=r"(?s)seed 0, .*line 2.*ZeroDivisionError"):
        run_simulation(bot, "--episodes", 50, "--jobs", 2)


@pytest.mark.parametrize(
    ("source", "seats", "extra_arguments", "expected_message"),
    [
        ("", "missing.py", [], "Cannot read missing.py"),
        ("decide = 3", "mybot.py", [], "no function named 'decide'"),
        ("\ndef decide(:", "mybot.py", [], r"(?s)line 2.*SyntaxError"),
        ("import no_such_module", "mybot.py", [], r"(?s)line 1.*no_such_module"),
        (ALL_GAMES_BOT, "mybot.py", ["--save-replays", "10"], "Give worst:N"),
        (ALL_GAMES_BOT, "mybot.py", ["--save-replays", "worst:0"], "Give worst:N"),
    ],
)
def test_bad_input_is_named(source, seats, extra_arguments, expected_message, tmp_path):
    write_bot_file(tmp_path, source)
    with pytest.raises(CommandError, match=expected_message):
        run_simulation(seats, *extra_arguments)


def test_a_file_may_have_a_bom_import_a_sibling_module_and_print(tmp_path, capsys):
    (tmp_path / "neighbour_of_mybot.py").write_text(FIRST_BOT)
    source = "from neighbour_of_mybot import decide\nprint('loaded')\ndef go(seen):\n print('hm')\n return decide(seen)"
    (tmp_path / "my bot.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
    report = json.loads(run_simulation("./my bot.py:go", "--episodes", 2, "--json"))
    assert report["seats"][0]["accuracy"] > 0.6
    assert capsys.readouterr() == ("", "loaded\n" + "hm\n" * 24)


def test_numpy_values_are_read_and_changing_the_observation_changes_nothing():
    def decide_with_builtins(observation):
        return (
            {"answers": [True] * 6, "publish": True} if observation["test"] else {"experiment": "RBGY", "publish": True}
        )

    def decide_with_numpy(observation):
        observation["desk"].clear()
        observation["seats"].clear()
        return {field: np.array(value)[()] for field, value in decide_with_builtins(observation).items()}

    assert eleusis.play(decide_with_numpy).document["events"] == eleusis.play(decide_with_builtins).document["events"]


def test_two_bots_never_share_a_module_that_each_has_its_own_of(tmp_path):
    for version in ("old", "new"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "brain_of_mybot.py").write_text(ALL_GAMES_BOT)
        write_bot_file(tmp_path / version, "from brain_of_mybot import decide")
    with pytest.raises(CommandError, match="each have a module named brain_of_mybot"):
        run_simulation("old/mybot.py,new/mybot.py,hoarder,hoarder,hoarder")


def test_a_coroutine_function_is_refused_before_any_game(tmp_path):
    with pytest.raises(CommandError, match="Write def, and not async def"):
        run_simulation(write_bot_file(tmp_path, "async def decide(seen):\n    return {}\n"))


@pytest.mark.parametrize(
    ("statement", "module_path"),
    [
        ("import {name}", "{name}.py"),
        ("def unused():\n    import {name}", "{name}.py"),
        ("from {name} import outer", "{name}/inner.py"),
        ("import importlib\nimportlib.import_module('{name}')", "{name}.py"),
        ("import sys\nsys.path.append('{directory}/library')\nimport {name}", "library/{name}.py"),
    ],
    ids=["direct", "lazy", "relative", "dynamic", "elsewhere"],
)
def test_no_run_mixes_two_versions_of_an_imported_module(statement, module_path, tmp_path):
    name = f"imported_{tmp_path.name}"
    module = tmp_path / module_path.format(name=name)
    module.parent.mkdir(exist_ok=True)
    module.write_text("VERSION = 1")
    module.with_name("outer.py").write_text("from . import inner")
    bot = write_bot_file(tmp_path, statement.format(name=name, directory=tmp_path) + ALL_GAMES_BOT)
    arguments = ["eval", "--game", "strips", "--preset", "quick", "-m", bot, "--out", "run"]
    run_command(*arguments, "-n", 1)
    (tmp_path / "unrelated.py").write_text("VERSION = 2")
    run_command(*arguments, "-n", 2)
    module.write_text("VERSION = 2")
    with pytest.raises(CommandError, match="an import was changed"):
        run_command(*arguments, "-n", 2)


def test_a_file_that_imports_only_installed_packages_keeps_the_digest_that_runs_stored(tmp_path):
    bot = write_bot_file(tmp_path, "import random, numpy, eleusis" + ALL_GAMES_BOT)
    assert BotFile.from_specifier(str(bot)).digest == hashlib.sha256(bot.read_bytes()).hexdigest()


def test_saving_replays_moves_earlier_files_aside_and_says_where(tmp_path):
    def save_replays(seed):
        return run_simulation("hoarder," * 4 + "openbook", "--episodes", 1, "--seed", seed, "--save-replays", "worst:1")

    save_replays(1)
    first_replay = (tmp_path / "replays/worst-1.json").read_text()
    assert "previous" not in save_replays(1)
    assert "are now in replays/previous-1" in save_replays(2)
    assert "are now in replays/previous-2" in save_replays(3)
    assert (tmp_path / "replays/previous-1/worst-1.json").read_text() == first_replay
    assert len({path.read_text() for path in tmp_path.rglob("worst-1.json")}) == 3


@pytest.mark.parametrize("function_count", [1, 2, 3, 4])
def test_house_bots_fill_the_seats_that_functions_leave(function_count, tmp_path):
    functions = [str(write_bot_file(tmp_path, ALL_GAMES_BOT, f"bot{index}")) for index in range(function_count)]
    report = json.loads(run_simulation(",".join(functions), "--episodes", 1, "--json"))
    house_bots = STRIPS.players.get_lineup(PRESETS["quick"].config)
    assert [seat["policy"] for seat in report["seats"]] == [*functions, *house_bots][:5]


class CallableBot:
    def __init__(self):
        self.call_count = 0

    def __call__(self, observation):
        self.call_count += 1
        if self.call_count == 1:
            return "first reply"
        return "second reply"


@pytest.mark.parametrize("wrap", [lambda bot: bot, lambda bot: bot.__call__, partial])
def test_an_illegal_move_names_its_return_line_without_a_second_call(wrap):
    bot = CallableBot()
    with pytest.raises(BotError, match='in __call__\n    return "first reply"\nA move must be a dict'):
        call_bot_function("bot", wrap(bot), b'{"seat": 0, "turn": 1}', dict)
    assert bot.call_count == 1


def test_an_illegal_move_from_a_built_in_has_no_return_line():
    call_bot_function("bot", lambda observation: {}, b'{"seat": 0, "turn": 1}', dict)
    with pytest.raises(BotError, match="at seat 0:\nA move must be a dict"):
        call_bot_function("bot", len, b'{"seat": 0, "turn": 1}', dict)
