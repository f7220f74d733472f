"""Episodes that a provider fails: their retries, their records, and the bounds at which they count."""

from pathlib import Path

import pytest

from game.research.evaluation.stored import StoredRun
from tests.commands import run_command
from tests.research.evaluation.games import (
    EvalHarness,
    build_play_reply,
    build_solo_reply,
    build_strips_reply,
    read_jsonl,
)
from tests.research.llm.provider import MockError, MockProvider


@pytest.fixture
def bench(tmp_path):
    return EvalHarness(tmp_path)


def list_outcomes(bench):
    return [(line["ok"], line["reward"], line["attempts"]) for line in bench.episodes]


def test_a_lost_episode_is_retried_within_the_run_from_the_call_that_failed(bench):
    failures = [MockError(400), MockError(400)]
    with MockProvider(
        lambda request: failures.pop() if failures and len(request.input_texts) > 5 else build_solo_reply(request)
    ) as provider:
        result = bench.run(provider)
    assert result.returncode == 0, result.stderr
    assert list_outcomes(bench) == [(True, 0.8, 1), (True, 0, 3)]
    assert (len(provider.recorded_requests), bench.summary["calls"], bench.summary["complete"]) == (15 + 2, 15, True)
    assert not list((bench.out / "checkpoints").iterdir())


def test_an_episode_that_stays_lost_is_recorded_once_and_retried_by_the_next_command(bench):
    with MockProvider(
        lambda request: MockError(400) if len(request.input_texts) > 5 else build_solo_reply(request)
    ) as provider:
        result = bench.run(provider)
        assert (result.returncode, "1 of 2 episodes were lost" in result.stderr) == (1, True)
        assert list_outcomes(bench) == [(True, 0.8, 1), (False, None, 3)]
        assert (bench.summary["reward"], bench.summary["lost"]) == (0.4, 1)
        provider.script = build_solo_reply
        assert bench.run(provider).returncode == 0
    assert (list_outcomes(bench), len(provider.recorded_requests)) == ([(True, 0.8, 1), (True, 0, 4)], 15 + 3)


def test_a_retry_gives_a_model_no_second_sample_of_its_earlier_plays(bench):
    def build_reply(request):
        """Fail after five wrong plays, and then know the rule. A restart would score 1."""
        if len(provider.recorded_requests) == 6:
            return MockError(400)
        return build_play_reply(request, "card.color == 'red'" if len(provider.recorded_requests) > 6 else "False")

    with MockProvider(build_reply) as provider:
        bench.run(provider, "-n", 1)
    assert list_outcomes(bench) == [(True, 0.5, 2)]


def test_a_lost_episode_still_counts_when_no_budget_is_left_to_retry_it(bench):
    with MockProvider(
        lambda request: MockError(400) if len(request.input_texts) > 5 else build_solo_reply(request)
    ) as provider:
        bench.run(provider, "--price", "1000,1000")
        assert bench.run(provider, "--price", "1000,1000", "--max-cost", 0.1).returncode == 1
    assert (bench.summary["reward"], bench.summary["lost"]) == (0.4, 1)


def test_a_retried_table_of_strips_ends_as_it_would_have_without_the_failure(tmp_path):
    def play_table(name, failing_requests):
        with MockProvider(
            lambda request: (
                MockError(400) if len(provider.recorded_requests) in failing_requests else build_strips_reply(request)
            )
        ) as provider:
            arguments = ["--game", "strips", "--preset", "quick", "-n", 1, "--versus", "-m", "a", "-m", "b"]
            run_command("eval", *arguments, "--base-url", provider.url, "--out", tmp_path / name)
        lines = read_jsonl(tmp_path / name / "episodes.jsonl")
        return (
            [(line["reward"], line["calls"]) for line in lines],
            lines[0]["attempts"],
            len(provider.recorded_requests),
        )

    expected, _, request_count = play_table("reliable", ())
    results, attempts, retried_request_count = play_table("failing", range(9, 13))
    assert (results, attempts) == (expected, 2)
    assert retried_request_count <= request_count + 4


def test_a_team_that_meets_only_429s_until_its_deadline_is_lost(bench):
    with MockProvider(lambda request: MockError(429, retry_after="30")) as provider:
        result = bench.run(provider, "--num-agents", 2, "-n", 1, "--deadline-seconds", 0.5)
    assert (result.returncode, list_outcomes(bench)) == (1, [(False, None, 3)])
    assert bench.episodes[0]["failures"] == {"busy": 2}


@pytest.mark.parametrize(
    "arguments",
    [
        "--game strips --preset race,quick -m strategist -m freerider -m openbook -n 2",
        "--game strips --preset quick --set knowledgePool=0 --sweep citePot=0,10 -m hoarder -m openbook -n 2",
        "--game puzzle --preset weekday -m bot -n 3",
        "-m bot -n 1 --max-turns 3",
    ],
)
def test_every_measure_lies_within_its_bounds(arguments, tmp_path):
    run_command("eval", *arguments.split(), "--out", tmp_path)
    run = StoredRun.read(tmp_path)
    assert run.records
    for line in run.records:
        bounds = run.suite.get_bounds(line, run.identity)
        assert bounds.keys() == run.suite.measures.keys()
        for name, extremes in bounds.items():
            assert (value := getattr(line, name)) is None or min(extremes) <= value <= max(extremes)


def test_the_bounds_of_a_stored_strips_run_follow_its_constants():
    run = StoredRun.read(Path(__file__).parents[2] / "stored/0.2.0/strips-run")
    # Nine experiments and three wrong claims; three tests' pools and citation pots, and three prizes.
    assert run.suite.get_bounds(run.records[0], run.identity)["reward"] == (-9 - 3 * 4, 3 * (50 + 16) + 3 * 24)
