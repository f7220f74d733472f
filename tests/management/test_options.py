"""No command abbreviates an option, or drops a value that was given."""

from argparse import _StoreAction, _SubParsersAction

import pytest
from django.core.management import get_commands

from game.management.strict_options import StrictManagementUtility
from tests.commands import run_command

PROJECT_COMMANDS = sorted(name for name, app in get_commands().items() if app == "game")


@pytest.mark.parametrize("name", [*PROJECT_COMMANDS, "migrate"])
def test_no_command_expands_an_abbreviation(name):
    # Had `--verb` been read as `--verbosity`, its value would be reported as an invalid choice.
    result = run_command(name, "--verb=9")
    assert result.returncode == 2
    assert "argument -v/--verbosity" not in result.stderr


@pytest.mark.parametrize("name", [*PROJECT_COMMANDS, "migrate"])
def test_no_command_replaces_a_value_with_a_later_one(name):
    result = run_command(name, "-v", "0", "--verbosity", "2", "--help")
    assert (result.returncode, "was given more than once" in result.stderr) == (2, True)


def walk_parsers(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for subparser in action.choices.values():
                yield from walk_parsers(subparser)


@pytest.mark.parametrize("name", PROJECT_COMMANDS)
def test_every_subparser_is_strict(name):
    command = StrictManagementUtility(["eleusis"]).fetch_command(name)
    for parser in walk_parsers(command.create_parser("eleusis", name)):
        assert not parser.allow_abbrev, parser.prog
        assert [action.dest for action in parser._actions if isinstance(action, _StoreAction)] == []


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("play bot.py --set citePot=10", "unrecognized arguments: --set"),
        ("export sft --teacher bot --out out --set citePot=10", "unrecognized arguments: --set"),
        ("replay observe game.json --seat 0 --turn 1 --tur 2", "unrecognized arguments: --tur"),
        ("replay observe game.json --seat 0 --turn 1 --turn 2", "--turn: takes one value"),
        ("cards bank build --se 1", "unrecognized arguments: --se"),
        ("simulate --sweep citePot=0,1 --sweep rounds=2,3", "--sweep: takes one value"),
        ("simulate --set citePot=0 --set citePot=1", "--set gives citePot twice"),
        ("simulate --set citePot=0 --sweep citePot=1,2", "both give citePot"),
        ("simulate --format jsonl", "Give --out too"),
        ("eval -m bot -n 1 -n 2", "--num-tasks: takes one value"),
        ("eval -m bot --set citePot=10", "--set is for --game strips"),
        ("eval -m bot -n 1 --temperature 0", "--temperature is for a language model, and bot is not one"),
        ("eval -m bot -n 1 --strategy absent.txt", "--strategy is for a language model"),
        ("eval -m bot -m qwen3 --max-tokens 9 --max-tokens 8 --dry-run", "Give '' in its position"),
        ("eval -m bot -n 1 --deadline-seconds 1200", "--deadline-seconds is for a Cards team"),
        ("eval -m bot -n 1 --max-calls-per-agent 5", "--max-calls-per-agent is for a Cards team"),
        ("eval -m bot -n 1 --num-agents 1 --max-concurrent-agents 1", "--max-concurrent-agents is for a Cards team"),
        ("simulate --episodes 1 --reasoning-effort low", "--reasoning-effort is for a language model"),
    ],
)
def test_an_option_that_would_have_no_effect_is_an_error(arguments, expected, transactional_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run_command(*arguments.split())
    assert result.returncode != 0
    assert expected in result.stderr
