"""`import eleusis`."""

import os
import re
import subprocess
import sys

import pytest

import eleusis
from game.engines.registry import GAMES
from game.engines.strips.catalogue import CATALOGUES, get_catalogue
from tests.bot_files import ALL_GAMES_BOT, FIRST_BOT, MANUAL, SCRIPT, write_bot_file


def test_the_manuals_script_runs_without_django(tmp_path):
    write_bot_file(tmp_path, FIRST_BOT)
    script = f"from eleusis import *\n{SCRIPT}\nimport sys\nassert not {{'django', 'pydantic_ai'}} & sys.modules.keys()"
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert re.match(r"4\d\.\d\d ± ", result.stdout)


def test_the_manual_describes_every_public_name():
    table = "".join(re.findall(r"^\| (`.*?) \|", MANUAL.partition("## From Python")[2], re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)[^`]*`", table)) == sorted(eleusis.__all__)


@pytest.mark.parametrize("name", CATALOGUES)
def test_a_catalogue_agrees_with_the_machine(name):
    for public_rule, rule in list(zip(eleusis.catalogue(name), get_catalogue(name).rules, strict=True))[::7]:
        passing_strips = {strip for strip in eleusis.STRIPS if rule.get_verdict(strip) == "pass"}
        assert (public_rule.id, public_rule.name, public_rule.passing) == (rule.id, rule.name, passing_strips)


@pytest.mark.parametrize("game", GAMES)
def test_an_episode_of_any_game_is_played_saved_and_read(game, tmp_path):
    bot = str(write_bot_file(tmp_path, ALL_GAMES_BOT))
    replay = eleusis.play(bot, game=game, constants={"maxTurns": 3} if game == "cards" else None)
    replay.save(tmp_path / "game.json")
    loaded_replay = eleusis.read_replay(tmp_path / "game.json")
    assert (loaded_replay.game, loaded_replay.players[0], loaded_replay.scores) == (game, bot, replay.scores)
    replay.document["results"]["scores"][0] += 1
    replay.save(tmp_path / "game.json")
    with pytest.raises(eleusis.BadReplay, match="scores"):
        eleusis.read_replay(tmp_path / "game.json")


def test_simulating_averages_the_episodes_that_play_gives(tmp_path):
    bot = str(write_bot_file(tmp_path, FIRST_BOT))
    summaries = eleusis.simulate(bot, preset="race", episodes=1, seed=10)
    assert [summary.score for summary in summaries] == eleusis.play(bot, preset="race", seed=10).scores
    assert summaries[0].claims > 0


@pytest.mark.parametrize(
    ("players", "options", "expected_message"),
    [
        (["openbook"], {"game": "chess"}, "no game 'chess'"),
        (["openbook"], {"preset": "novice"}, "no preset 'novice'"),
        (["openbook"], {"constants": {"rounds": -1}}, "rounds must be"),
        (["openbook", "hoarder"], {}, "takes 1 or 5 players, not 2"),
        (["nobody"], {}, "The bots are openbook"),
    ],
)
def test_bad_arguments_are_named(players, options, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        eleusis.play(*players, **options)
