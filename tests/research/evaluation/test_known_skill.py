"""Scripted models of known skill keep their order, in `eval` and in `report`, whatever their providers do.

The bank has an easy rule and a hard one. `weak` solves the easy one sooner than `strong` and never solves the hard
one, so it would rank first if a failure removed its hard episode from its mean.
"""

import csv
import json
from dataclasses import replace
from itertools import count

import pytest

from game.research.llm import retries
from tests.commands import run_command
from tests.research.evaluation.games import EvalHarness, build_play_reply
from tests.research.llm.provider import (
    OVERFLOWS,
    PROVIDER_FAULTS,
    MockDisconnect,
    MockError,
    MockProvider,
    MockReply,
    build_chat_completion,
)

EASY_RULE, HARD_RULE = "card.color == 'red'", "card.rank > 6"
HYPOTHESES_BY_TURN = {"weak": {3: EASY_RULE}, "strong": {4: EASY_RULE, 5: HARD_RULE}}
EXPECTED_RANKING = [("strong", pytest.approx((0.7 + 0.6) / 2)), ("weak", pytest.approx((0.8 + 0) / 2))]
FIRST_FAILING_TURN = 5
"""Only episodes of the hard rule reach this turn."""

OUTAGES = PROVIDER_FAULTS | {"429": MockError(429), "500": MockError(500), "dropped": MockDisconnect()}
UNKNOWN_OVERFLOW = MockError(400, message="That is more than this server can hold.")


@pytest.fixture
def bench(tmp_path):
    return EvalHarness(tmp_path)


def get_turn(request):
    return 1 + sum(text.startswith("Turn ") for text in request.input_texts)


def play_by_skill(request):
    name = "weak" if "weak" in request.model else "strong"
    return build_play_reply(request, HYPOTHESES_BY_TURN[name].get(get_turn(request), "False"))


def fail_long_episodes(model, failure, failure_count=None):
    """Build a script in which `model` gets `failure` from `FIRST_FAILING_TURN` on: always, or `failure_count` times."""
    counter = count()

    def build_reply(request):
        is_affected = request.model == model and get_turn(request) >= FIRST_FAILING_TURN
        if is_affected and (failure_count is None or next(counter) < failure_count):
            return failure
        return play_by_skill(request)

    return build_reply


def run_eval(bench, build_reply, *options, models=("weak", "strong")):
    with MockProvider(build_reply) as provider:
        return bench.run(provider, "-m", models[0], "-m", models[1], *options)


def write_report(run_directory):
    report_directory = run_directory.with_name("report")
    result = run_command("report", run_directory, "--out", report_directory)
    assert result.returncode == 0, result.stderr
    return report_directory


def assert_ranking(run_directory, result, expected=EXPECTED_RANKING):
    """Check `summary.json`, the terminal's table and the report's."""
    models = json.loads((run_directory / "summary.json").read_text())["models"]
    assert [(name, models[name]["reward"]) for name, _ in expected] == expected
    assert result.stdout.index("strong") < result.stdout.index("weak"), result.stdout
    (table,) = write_report(run_directory).glob("tables/*-models.csv")
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert [(row["model"], float(row["reward"])) for row in rows] == expected


def get_lost_counts(bench):
    return {name: metrics["lost"] for name, metrics in bench.summary["models"].items()}


def test_the_order_without_failures(bench):
    result = run_eval(bench, play_by_skill)
    assert result.returncode == 0, result.stderr
    assert_ranking(bench.out, result)


@pytest.mark.parametrize("server", OVERFLOWS)
def test_an_overflow_is_scored_against_the_model(bench, server):
    provider_name = "anthropic" if server == "anthropic" else "compatible"
    result = run_eval(bench, fail_long_episodes("weak", OVERFLOWS[server]), "--provider", provider_name)
    assert_ranking(bench.out, result)
    assert get_lost_counts(bench) == {"weak": 0, "strong": 0}
    assert bench.summary["models"]["weak"]["failures"] == {"context_overflow": 1}


@pytest.mark.parametrize("cause", [*OUTAGES, "unknown-overflow", "timeout"])
def test_losing_its_hard_episode_does_not_help_the_weak_model(bench, cause):
    failure = (OUTAGES | {"unknown-overflow": UNKNOWN_OVERFLOW, "timeout": MockReply(delay=5)})[cause]
    options = ["--call-seconds", "1", "--call-seconds", "60"] if cause == "timeout" else []
    result = run_eval(bench, fail_long_episodes("weak", failure), *options)
    assert_ranking(bench.out, result)
    assert (result.returncode, get_lost_counts(bench)) == (1, {"weak": 1, "strong": 0})
    assert bench.summary["models"]["weak"]["reward_best_case"] == pytest.approx((0.8 + 1) / 2)


@pytest.mark.parametrize("cause", OUTAGES)
def test_an_outage_that_outlasts_a_calls_retries_does_not_harm_the_strong_model(bench, cause):
    result = run_eval(bench, fail_long_episodes("strong", OUTAGES[cause], retries.MAX_ATTEMPTS + 1))
    assert_ranking(bench.out, result)
    assert (result.returncode, get_lost_counts(bench)) == (0, {"weak": 0, "strong": 0})
    assert bench.summary["models"]["strong"]["invalid_actions"] == {}


def test_a_cancelled_response_of_the_responses_api_does_not_harm_the_strong_model(bench):
    build_reply = fail_long_episodes("gpt-5-strong", PROVIDER_FAULTS["cancelled"], retries.MAX_ATTEMPTS - 1)
    options = ["--provider", "openai", "--label", "weak", "--label", "strong"]
    result = run_eval(bench, build_reply, *options, models=("gpt-5-weak", "gpt-5-strong"))
    assert_ranking(bench.out, result)
    assert bench.summary["models"]["strong"]["invalid_actions"] == {}


@pytest.mark.slow
def test_a_team_that_is_rate_limited_until_its_deadline_is_lost_and_not_scored(bench):
    def build_reply(request):
        return MockError(429, retry_after="60") if request.model == "strong" else play_by_skill(request)

    result = run_eval(bench, build_reply, "--num-agents", "2", "--deadline-seconds", "1.5", "-n", "1")
    assert (result.returncode, get_lost_counts(bench)) == (1, {"weak": 0, "strong": 1})
    assert bench.summary["models"]["strong"]["reward_best_case"] == 1


def test_each_model_is_called_at_its_own_url_and_no_password_is_written(bench):
    with (
        MockProvider(fail_long_episodes("weak", MockDisconnect())) as weak_provider,
        MockProvider(play_by_skill) as strong_provider,
    ):
        options = []
        for name, provider in (("weak", weak_provider), ("strong", strong_provider)):
            options += ["-m", name, "--base-url", provider.url.replace("//", "//ada:hunter2@")]
        result = run_command(*bench.arguments, *options)
    assert {request.model for request in weak_provider.recorded_requests} == {"weak"}
    assert {request.model for request in strong_provider.recorded_requests} == {"strong"}
    assert_ranking(bench.out, result)
    files = [path for path in bench.out.parent.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"hunter2" in path.read_bytes()] == []
    assert "hunter2" not in result.stdout + result.stderr


def test_a_model_whose_reasoning_is_only_in_total_tokens_costs_the_same_as_one_that_reports_it(bench):
    def build_reply(request):
        reply = replace(play_by_skill(request), tokens_out=2050, tokens_reasoning=2000)
        usage = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 2150}
        return build_chat_completion(reply) | {"usage": usage} if request.model == "weak" else reply

    assert_ranking(bench.out, run_eval(bench, build_reply, "--price", "2,10"))
    costs_per_call = [metrics["cost"] / metrics["calls"] for metrics in bench.summary["models"].values()]
    assert costs_per_call == [pytest.approx(0.0207)] * 2


def test_replies_without_usage_reach_the_cost_limit(bench):
    def build_reply(request):
        return replace(play_by_skill(request), usage=False)

    run_eval(bench, build_reply, "--price", "100,100", "--max-cost", "1", "-r", "20")
    assert bench.summary["complete"] is False
    assert all(episode["estimated_calls"] == episode["calls"] and episode["cost"] > 0 for episode in bench.episodes)
