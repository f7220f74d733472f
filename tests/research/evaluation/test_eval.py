"""`eleusis eval`, run as a command against a loopback provider."""

import re
import shutil
import signal
import subprocess
import threading
from itertools import count
from pathlib import Path

import pytest

from game.engines.cards.records.replay import verify_replay
from tests.commands import run_command
from tests.research.evaluation.games import EvalHarness, build_play_reply, build_solo_reply
from tests.research.llm.provider import OUT_OF_CREDIT, OVERFLOW, MockError, MockProvider, MockReply
from tests.site import MANAGE, Site, wait_until


@pytest.fixture
def bench(tmp_path):
    return EvalHarness(tmp_path)


@pytest.mark.parametrize("kind", ["compatible", "anthropic"])
def test_solo_rewards_are_as_worked_out_even_through_429s_of_each_kind(bench, kind):
    calls = count()

    def build_reply(request):
        return {1: MockError(429), 3: MockError(429, "body"), 5: MockError(429, "stream")}.get(
            next(calls)
        ) or build_solo_reply(request)

    with MockProvider(build_reply) as provider:
        result = bench.run(provider, "--provider", kind)
    assert result.returncode == 0, result.stderr
    red, high = bench.episodes
    assert (red["rule_id"], red["reward"], red["turns_used"], red["seats"][0]["invalid_actions"]) == ("001", 0.8, 3, 1)
    assert (high["reward"], high["solved"], high["turns_used"], high["seats"][0]["early_abandonment"]) == (
        0,
        False,
        10,
        False,
    )
    assert (bench.summary["reward"], bench.summary["tokens_in"], bench.summary["complete"]) == (
        0.4,
        1600 if kind == "anthropic" else 1500,
        True,
    )
    assert verify_replay(bench.read_episode_trace(red)["replay"]).scores == [0.8]
    assert "0.400" in result.stdout


@pytest.mark.parametrize("kind", ["compatible", "anthropic"])
def test_a_message_reaches_the_next_call_and_the_first_solver_stops_the_rest(bench, kind):
    seats_by_prompt, pending_failures = {}, [MockError(429)]
    thinking, sent, finished = threading.Event(), threading.Event(), threading.Event()

    def build_reply(request):
        seat = seats_by_prompt.setdefault(request.system, len(seats_by_prompt))
        if seat == 2:
            finished.wait(30)
        elif seat == 0 and len(request.input_texts) == 1:
            thinking.wait(10)
            return MockReply(calls=[("send_message", {"message": "it is red"})])
        elif seat == 0:
            sent.set()
            finished.wait(30)
        elif len(request.input_texts) == 1:
            thinking.set()
            sent.wait(10)  # This call is in flight while the message is sent.
            return build_play_reply(request)
        elif "it is red" in request.input_texts[-1]:
            return pending_failures.pop() if pending_failures else build_play_reply(request, "card.color == 'red'")
        return build_play_reply(request)

    with MockProvider(build_reply) as provider:
        result = bench.run(provider, "--provider", kind, "--num-agents", "3", "-n", "1")
        finished.set()
    assert result.returncode == 0, result.stderr
    (episode,) = bench.episodes
    seats = sorted(episode["seats"], key=lambda seat: seat["solved"])
    assert [
        (s["reward"], s["individual_reward"], s["stop_condition"], s["team_solved"], s["team_size"]) for s in seats
    ] == [
        (1, 0, "teammate_solved", True, 3),
        (1, 0, "teammate_solved", True, 3),
        (1, 0.9, "solved", True, 3),
    ]
    (delivery,) = bench.read_episode_trace(episode)["deliveries"]
    assert (delivery["recipient"], delivery["text"]) == (seats[2]["seat"], "it is red")
    assert 0 < delivery["sent_at"] < delivery["received_at"] < episode["team_capped_seconds"]


@pytest.mark.parametrize(
    ("option", "delay", "stop"),
    [(["--max-calls-per-agent", "2"], 0, "max_calls"), (["--deadline-seconds", "1"], 20, "deadline")],
)
def test_a_teams_limits_end_it_as_an_ordinary_loss(bench, option, delay, stop):
    with MockProvider(lambda request: build_play_reply(request, delay=delay)) as provider:
        bench.run(provider, "--num-agents", "2", "--max-concurrent-agents", "1", "-n", "1", *option)
    (episode,) = bench.episodes
    assert (episode["ok"], episode["reward"], [seat["stop_condition"] for seat in episode["seats"]]) == (
        True,
        0,
        [stop] * 2,
    )


def test_a_cut_off_reply_never_plays_a_card(bench):
    with MockProvider(lambda request: build_play_reply(request, "card.color == 'red'", cut_off=True)) as provider:
        result = bench.run(provider, "-n", "1")
    assert (result.returncode, "Raise --max-tokens" in result.stderr) == (1, True)
    assert [(seat["turns_used"], seat["stop_condition"]) for seat in bench.episodes[0]["seats"]] == [
        (0, "invalid_actions")
    ]


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_continues_without_paying_twice_and_only_with_the_same_settings(bench, signal_number):
    with MockProvider(
        lambda request: (
            build_play_reply(request, delay=30) if len(provider.recorded_requests) > 5 else build_solo_reply(request)
        )
    ) as provider:
        command = [*MANAGE, *bench.arguments, "-m", "m", "--base-url", provider.url, "-c", "1"]
        with subprocess.Popen(
            command, env=Site(bench.out.parent).environment, stderr=subprocess.PIPE, text=True
        ) as process:
            wait_until(lambda: len(provider.recorded_requests) == 6, 60)
            assert "Another run" in bench.run(provider).stderr
            process.send_signal(signal_number)
            assert "Traceback" not in process.communicate(timeout=20)[1]
        with (bench.out / "episodes.jsonl").open("a") as lines:
            lines.write('{"rule_id": "002", "fam')
        provider.script = build_solo_reply
        assert "seed was 20260812 and is now 1" in bench.run(provider, "--seed", "1").stderr
        assert bench.run(provider).returncode == 0
    assert ([line["reward"] for line in bench.episodes], len(provider.recorded_requests)) == ([0.8, 0], 15 + 1)


def test_the_bot_needs_no_key_and_settings_can_come_from_a_file(bench, tmp_path):
    (file := tmp_path / "run.toml").write_bytes('model = "bot"\r\nn = 8\r\nnum-rollouts = 5\r\n'.encode("utf-8-sig"))
    assert run_command("eval", str(file), "-r", "1", "--out", str(bench.out)).returncode == 0
    assert [family["solved"] for family in bench.summary["families"].values()] == [1] * 8
    low, high = bench.summary["reward_interval"]
    assert 0.5 < low < bench.summary["reward"] < high


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ([], "Name a model"),
        (["-m", "bot", "-n", "0"], "num_tasks"),
        (["-m", "bot", "--preset", "quick"], "--preset is for --game strips"),
        (["-m", "m", "--base-url", "http://localhost:99999"], "Port out of range"),
        (["-m", "m", "--extra-body", "top_k=1"], "one JSON object"),
        (["-m", "m", "--price", "3"], "like 1.25,10"),
        (["-m", "m", "-m", "m"], "entered twice"),
        (["-m", "unlisted", "--max-cost", "1"], "Give --price"),
        (["-m", "bot", "--split", "dev"], "only test"),
        (["-m", "claude-x", "--api-key-var", "UNSET_API_KEY"], "UNSET_API_KEY holds no key"),
    ],
)
def test_a_mistake_is_named(bench, arguments, hint):
    result = run_command(*bench.arguments, *arguments)
    assert (result.returncode, hint in result.stderr) == (1, True), result.stderr


def test_an_overflow_is_the_models_own_failure_and_scores_nothing(bench):
    with MockProvider(
        lambda request: OVERFLOW if len(request.input_texts) > 5 else build_solo_reply(request)
    ) as provider:
        result = bench.run(provider)
    assert result.returncode == 0, result.stderr
    assert (bench.summary["reward"], bench.summary["stop_conditions"]) == (0.4, {"solved": 1, "context_overflow": 1})
    assert "1 context_overflow" in result.stdout


def test_a_spend_limit_stops_the_run_and_is_not_retried(bench):
    with MockProvider(lambda request: OUT_OF_CREDIT) as provider:
        result = bench.run(provider, "-c", "1")
    assert (result.returncode, "spend limit" in result.stderr, len(provider.recorded_requests)) == (1, True, 1)


def test_tool_calls_left_in_the_text_are_named_with_what_to_try(bench):
    with MockProvider(lambda request: '<tool_call>{"name": "play", "arguments": {}}</tool_call>') as provider:
        result = bench.run(provider, "-n", "1")
    assert (result.returncode, "--tool-call-parser" in result.stderr) == (1, True)
    assert bench.summary["invalid_actions"] == {"tool_call_in_text": 15}


def test_models_of_known_skill_are_ranked_and_a_larger_run_pays_only_for_what_is_new(bench):
    def build_reply(request):
        """Each model starts guessing after its own number of plays."""
        plays = len(request.input_texts) - {"quick": 1, "steady": 4, "slow": 7}[request.model]
        return build_play_reply(request, {0: "card.color == 'red'", 1: "card.rank > 6"}.get(plays, "False"))

    models = ["-m", "slow", "-m", "quick", "-m", "steady", "--reasoning-effort", "low", "--extra-body", '{"top_k": 7}']
    with MockProvider(build_reply) as provider:
        assert bench.run(provider, *models, "-n", "1").returncode == 0
        assert len(provider.recorded_requests) == 1 + 4 + 7
        result = bench.run(provider, *models, "-n", "2")
        assert len(provider.recorded_requests) == 12 + 2 + 5 + 8
        assert "leave out" in bench.run(provider, *models, "-n", "1").stderr
    assert {(request.body["top_k"], request.body["reasoning_effort"]) for request in provider.recorded_requests} == {
        (7, "low")
    }
    rewards = {model: metrics["reward"] for model, metrics in bench.summary["models"].items()}
    assert rewards == pytest.approx({"quick": 0.95, "steady": 0.65, "slow": 0.35})
    assert result.stdout.index("quick") < result.stdout.index("steady") < result.stdout.index("slow")
    assert re.findall(r"\w+ less \w+", result.stdout) == ["quick less steady", "steady less slow"]
    assert bench.summary["differences"][0]["measures"]["reward"]["lead"] == pytest.approx(-0.6)
    assert bench.summary["settings"]["extra_body"] == {"top_k": 7}


def test_a_model_that_loses_its_first_episodes_stops_the_run_with_advice(bench):
    with MockProvider(lambda request: MockError(404, message="No such model.")) as provider:
        result = bench.run(provider, "-r", "10", "-c", "1")
    assert (result.returncode, len(provider.recorded_requests)) == (1, 8)
    assert "No such model.\nThe provider refused the request. Check the model's name" in result.stderr


def test_an_older_run_is_compared_but_not_extended_under_the_new_judge(tmp_path):
    old = shutil.copytree(Path(__file__).parents[2] / "stored/0.1.0/run", tmp_path / "old")
    assert "judge_version was 1 and is now 2" in run_command("eval", "-m", "bot", "-n", "2", "--out", old).stderr
    run_command("eval", "-m", "bot", "-n", "1", "--out", tmp_path / "new")
    assert "differ in judge_version: 1 and 2" in run_command("compare", old, tmp_path / "new").stdout
