"""`vf-run eleusis`, from the built wheel in an environment of its own, with the pinned dependencies."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from game.common.extras import FIRST_UNSUPPORTED_PYTHON
from tests.research.evaluation.games import BANK, build_play_reply, build_solo_reply, build_strips_reply, read_jsonl
from tests.research.llm.provider import OVERFLOW, MockError, MockProvider, MockReply

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(600),
    pytest.mark.skipif(sys.version_info >= FIRST_UNSUPPORTED_PYTHON, reason="verifiers requires Python below 3.15"),
]
ROOT = Path(__file__).parents[3]
CARDS = ["--env.taskset.dataset", "bank.csv", "--env.taskset.max-turns", "10"]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    environment = tmp_path_factory.mktemp("verifiers")
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "venv", "--python", sys.executable, environment], check=True)
    install = [uv, "pip", "install", "--python", environment, "--constraint", ROOT / "constraints-verifiers.txt"]
    subprocess.run([*install, "--refresh-package", "eleusis", f"eleusis[verifiers] @ {ROOT.as_uri()}"], check=True)
    return environment / "bin"


class VerifiersHarness:
    def __init__(self, programs, directory):
        self.programs, self.directory = programs, directory
        (directory / "bank.csv").write_text(BANK)

    def run(self, program, *arguments, status=0):
        environment = os.environ | {"LOOPBACK_API_KEY": "none"}
        environment.pop("DJANGO_SETTINGS_MODULE", None)
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every command would compile the libraries again.
        command = [self.programs / program, *arguments]
        process = subprocess.run(
            command, cwd=self.directory, env=environment, capture_output=True, text=True, check=False
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process.stdout + process.stderr

    def run_native_eval(self, provider, *options):
        self.run("eleusis", "eval", "-m", "m", "--base-url", provider.url, "--out", "ours", *options)
        return read_jsonl(self.directory / "ours/episodes.jsonl")

    def run_verifiers(self, provider, *options, status=0):
        client = ["--client.base-url", provider.url, "--client.api-key-var", "LOOPBACK_API_KEY"]
        return self.run("vf-run", "eleusis", "-m", "m", *client, "--output-dir", "theirs", *options, status=status)

    @property
    def episodes(self):
        return read_jsonl(next((self.directory / "theirs").rglob("traces.jsonl")))

    @property
    def traces(self):
        return {trace["task"]["data"]["name"]: trace for episode in self.episodes for trace in episode["traces"]}


@pytest.fixture
def commands(programs, tmp_path):
    return VerifiersHarness(programs, tmp_path)


def get_reward(trace):
    return trace["rewards"]["reward"]["score"]


def list_prompts(provider):
    return sorted((request.model, request.system, *request.input_texts) for request in provider.recorded_requests)


def test_cards_has_the_prompts_and_rewards_of_eval(commands):
    with MockProvider(build_solo_reply) as eval_provider, MockProvider(build_solo_reply) as verifiers_provider:
        lines = commands.run_native_eval(eval_provider, "--dataset", "bank.csv", "--max-turns", "10")
        commands.run_verifiers(verifiers_provider, *CARDS, "--env.agent.runtime.type", "subprocess")
    assert list_prompts(verifiers_provider) == list_prompts(eval_provider)
    rewards = {name: get_reward(trace) for name, trace in commands.traces.items()}
    assert rewards == {f"{line['rule_id']}/0": line["reward"] for line in lines} == {"001/0": 0.8, "002/0": 0}
    assert commands.traces["001/0"]["metrics"]["invalid_actions"] == 1


def test_strips_has_the_prompts_and_scores_of_eval(commands):
    with MockProvider(build_strips_reply) as eval_provider, MockProvider(build_strips_reply) as verifiers_provider:
        lines = commands.run_native_eval(eval_provider, "--game", "strips", "--preset", "quick", "-n", "2")
        commands.run_verifiers(
            verifiers_provider, "--env.taskset.game", "strips", "--env.taskset.preset", "quick", "-n", "2"
        )
    assert list_prompts(verifiers_provider) == list_prompts(eval_provider)
    metrics = {name: (get_reward(trace), trace["metrics"]["accuracy"]) for name, trace in commands.traces.items()}
    assert metrics == {f"quick/{line['seed']}": (line["reward"], line["accuracy"]) for line in lines}


def test_a_team_hears_its_messages_and_shares_its_reward(commands):
    seats, sent, finished = {}, threading.Event(), threading.Event()

    def build_reply(request):
        seat = seats.setdefault(request.system, len(seats))
        if seat == 0 and len(request.input_texts) == 1:
            return MockReply(calls=[("send_message", {"message": "it is red"})])
        if seat == 1:
            sent.wait(30)
            return build_play_reply(
                request, "card.color == 'red'" if "it is red" in request.input_texts[-1] else "False"
            )
        if seat == 0:
            sent.set()
        finished.wait(60)
        return build_play_reply(request)

    with MockProvider(build_reply) as provider:
        commands.run_verifiers(provider, *CARDS, "--env.num-agents", "3", "-n", "1")
        finished.set()
    (episode,) = commands.episodes
    assert episode["ok"]
    assert sorted((t["stop_condition"], get_reward(t), t["metrics"]["solved"]) for t in episode["traces"]) == [
        ("solved", 1, 1),
        ("teammate_solved", 1, 0),
        ("teammate_solved", 1, 0),
    ]


@pytest.mark.parametrize(
    ("build_reply", "options", "stops"),
    [
        (build_play_reply, ["--env.agent.max-turns", "2"], ["max_turns"]),
        (build_play_reply, ["--env.num-agents", "2", "--env.max-calls-per-agent", "2"], ["max_calls"] * 2),
        (lambda request: OVERFLOW, [], ["context_overflow"]),
    ],
)
def test_a_limit_ends_a_game_as_an_ordinary_loss(commands, build_reply, options, stops):
    with MockProvider(build_reply) as provider:
        commands.run_verifiers(provider, *CARDS, "-n", "1", *options)
    (episode,) = commands.episodes
    assert episode["ok"]
    assert [(trace["stop_condition"], get_reward(trace)) for trace in episode["traces"]] == [(s, 0) for s in stops]


@pytest.mark.parametrize("team_size", ["1", "2"])
def test_a_failing_provider_gives_an_error_and_no_reward(commands, team_size):
    with MockProvider(lambda request: MockError(401, message="Wrong key.")) as provider:
        commands.run_verifiers(provider, *CARDS, "-n", "1", "--env.num-agents", team_size, status=1)
    (episode,) = commands.episodes
    assert not episode["ok"]
    assert [(trace["ok"], trace["rewards"]) for trace in episode["traces"]] == [(False, {})] * int(team_size)


def test_a_setting_of_the_other_game_is_refused_before_any_call(commands):
    with MockProvider(build_solo_reply) as provider:
        output = commands.run_verifiers(provider, "--env.taskset.game", "strips", "--env.num-agents", "3", status=1)
    assert ("num-agents is for --game cards" in output, provider.recorded_requests) == (True, [])
