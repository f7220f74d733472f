"""`eleusis export sft`. Each file is checked by having a model repeat its replies in `eval`."""

import json
import re

import pytest
from django.core.management import CommandError

from game.engines.cards.bank.rules import load_built_in_bank
from game.engines.cards.moves import normalize_rule_code
from game.research.evaluation.suites import SUITES
from tests.bot_files import ALL_GAMES_BOT, run_command, write_bot_file
from tests.research.evaluation.games import BANK, build_play_reply, build_solo_reply, build_strips_reply, read_jsonl
from tests.research.llm.provider import MockProvider, MockReply


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def export(tmp_path):
    def run_export(*arguments, out="sft"):
        run_command("export", "sft", "--out", out, *arguments)
        assert sorted(file.name for file in (tmp_path / out).iterdir()) == ["train.jsonl", "validation.jsonl"]
        return read_jsonl(tmp_path / out / "train.jsonl"), read_jsonl(tmp_path / out / "validation.jsonl")

    return run_export


def build_replay_script(examples):
    """Return a provider script that replays `examples`, and gives an illegal reply to any other prompt."""
    replies = {}
    for example in examples:
        prompt_texts = ()
        for message in example["messages"]:
            if message["role"] == "assistant":
                functions = [call["function"] for call in message.get("tool_calls", ())]
                replies[prompt_texts] = MockReply(
                    message["content"],
                    [(function["name"], json.loads(function["arguments"])) for function in functions],
                )
            else:
                prompt_texts += (message["content"],)
    return lambda request: replies.get((request.system, *request.input_texts), "I have never seen this.")


def extract_rules(examples):
    calls = [call for example in examples for message in example["messages"] for call in message.get("tool_calls", ())]
    return [json.loads(call["function"]["arguments"])["rule"] for call in calls]


@pytest.mark.parametrize("game", SUITES)
def test_a_model_that_repeats_the_examples_scores_what_the_teacher_does(game, export, tmp_path):
    preset = ["--preset", "race"] if game == "strips" else []
    train, _ = export("--game", game, "--teacher", "bot", "--episodes", 1, "--validation", 0, *preset)
    split = ["--split", "train"] if game == "cards" else []
    with MockProvider(build_replay_script(train)) as provider:
        models = ["-m", "parrot", "-m", "bot", "--base-url", provider.url]
        run_command("eval", "--game", game, *models, "-n", 1, "--seed", 0, "--out", "run", *preset, *split)
    lines = sorted(read_jsonl(tmp_path / "run/episodes.jsonl"), key=lambda line: line["position"])
    for model, teacher in zip(lines[::2], lines[1::2], strict=True):
        assert (model["invalid_actions"], model["calls"] > 0) == ({}, True)
        # As a teacher, the Cards bot knows fewer rules than it does in the benchmark.
        assert model["solved"] if game == "cards" else model["reward"] == teacher["reward"]
    tools = provider.recorded_requests[0].body.get("tools", [])
    assert [tool["function"]["name"] for tool in train[0].get("tools", [])] == [
        sent_tool["function"]["name"] for sent_tool in tools
    ]
    assert all(example["messages"][-1]["role"] == "assistant" for example in train)


def test_whole_episodes_are_held_out_and_the_same_command_writes_the_same_files(export, tmp_path):
    arguments = [
        "--teacher",
        write_bot_file(tmp_path, ALL_GAMES_BOT),
        "--preset",
        "quick",
        "--episodes",
        8,
        "--validation",
        0.25,
    ]
    train, validation = export(*arguments)

    def extract_aliases(examples):
        return {
            tuple(re.findall(r"^(\w+).*: .*published", example["messages"][1]["content"], re.M)) for example in examples
        }

    assert (len(train), len(validation), len(extract_aliases(train)), len(extract_aliases(validation))) == (
        72,
        24,
        6,
        2,
    )
    assert not extract_aliases(train) & extract_aliases(validation)
    assert export(*arguments, out="again") == (train, validation)
    with pytest.raises(CommandError, match="exists"):
        export(*arguments)


def test_no_held_out_or_benchmark_rule_is_in_the_training_file_even_as_a_guess(export):
    train, validation = export("--game", "cards", "--teacher", "ceiling", "--episodes", 12, "--validation", 0.5)
    held_out_rules = {extract_rules([example])[-1] for example in validation}
    benchmark_rules = {normalize_rule_code(rule.code) for rule in load_built_in_bank().select_rules(split="test")}
    assert len(held_out_rules) == len(train) == 6
    assert not set(extract_rules(train)) & held_out_rules
    assert not set(extract_rules(train + validation)) & benchmark_rules


def test_a_cards_run_is_split_by_rule_and_drops_illegal_replies_and_low_reward_episodes(export, tmp_path):
    (tmp_path / "bank.csv").write_text(BANK)
    with MockProvider(build_solo_reply) as provider:
        bank = ["--dataset", "bank.csv", "--max-turns", 5, "--rounds-per-rule", 2]
        run_command("eval", "-m", "m", "--base-url", provider.url, *bank, "--out", "run")
    with pytest.raises(CommandError, match=r"played the 'test' split.*--allow-test-split"):
        export("--run", "run")
    assert not (tmp_path / "sft").exists()
    lengths = [
        [len(extract_rules([example])) for example in file] for file in export("--run", "run", "--allow-test-split")
    ]
    assert sorted(lengths) == [[3, 3], [5, 5]]
    train, validation = export("--run", "run", "--allow-test-split", "--min-reward", 0.5, out="good")
    assert (len(train), validation) == (2, [])
    assert [message["role"] for message in train[0]["messages"]] == [
        "system",
        "user",
        *["assistant", "tool"] * 2,
        "assistant",
    ]
    assert "joker" not in json.dumps(train)
    with pytest.raises(CommandError, match="at least 2, so nothing was written"):
        export("--run", "run", "--allow-test-split", "--min-reward", 2, out="none")
    assert not list((tmp_path / "none").iterdir())


def test_one_model_of_a_train_split_run_can_be_chosen(export):
    with MockProvider(lambda request: build_play_reply(request, f"card.rank > {request.model}")) as provider:
        options = ["--base-url", provider.url, "--split", "train", "-n", 1, "--max-turns", 1, "--out", "run"]
        run_command("eval", "-m", "3", "-m", "4", *options)
    assert extract_rules(export("--run", "run", "-m", "4")[0]) == ["card.rank > 4"]
    assert extract_rules(export("--run", "run", out="both")[0]) == ["card.rank > 3", "card.rank > 4"]
    with pytest.raises(CommandError, match=r"no model '5'\. Choose from: 3, 4"):
        export("--run", "run", "-m", "5", out="none")


def test_a_strips_run_gives_only_the_turns_that_were_legal_at_the_first_attempt(export):
    def reply_to_request(request):
        return "Hm." if "Round 2 of" in request.input_texts[-1] else build_strips_reply(request)

    with MockProvider(reply_to_request) as provider:
        game = ["--game", "strips", "--preset", "quick", "-n", 2]
        run_command("eval", "-m", "m", "--base-url", provider.url, *game, "--out", "run")
    train, validation = export("--run", "run")
    assert (len(train), len(validation)) == (11, 11)
    assert "Round 2 of" not in json.dumps(train + validation)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["--teacher", "gpt-5"], "For a model, run eval"),
        (["--teacher", "ceiling"], "one of bot, openbook"),
        (["--teacher", "bot", "--episodes", "0"], "at least 1"),
        (["--teacher", "bot", "--validation", "nan"], "less than 1"),
        (["--teacher", "bot", "--game", "cards", "--preset", "easy"], "--preset is for"),
        (["--teacher", "bot", "-m", "m"], "are for --run"),
        (["--run", "nowhere"], "holds no run"),
        (["--run", "nowhere", "--episodes", "5"], "is for a teacher"),
    ],
)
def test_bad_input_is_named(arguments, expected_message, export):
    with pytest.raises(CommandError, match=expected_message):
        export(*arguments)
