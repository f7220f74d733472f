"""`eleusis eval --game strips`, on scripted models of known skill and behaviour."""

import json
import shutil

import pytest

from game.engines.strips.records.replay import verify_replay
from game.research.runner.rotation import compute_seat_order
from tests.commands import run_command
from tests.research.evaluation.games import EvalHarness, build_strips_reply
from tests.research.llm.provider import MockError, MockProvider


@pytest.fixture
def bench(tmp_path):
    bench = EvalHarness(tmp_path)
    bench.arguments = ["eval", "--game", "strips", "--out", str(bench.out)]
    return bench


def test_models_of_known_skill_are_ranked_on_the_same_seeds_with_seats_rotated(bench):
    with MockProvider(
        lambda request: build_strips_reply(request, right={"good": 1, "fair": 0.5, "poor": 0}[request.model])
    ) as provider:
        result = bench.run(provider, "-m", "fair", "-m", "poor", "-m", "good", "--preset", "quick", "-n", "5")
    assert result.returncode == 0, result.stderr
    good, fair, poor = (bench.summary["models"][model] for model in ("good", "fair", "poor"))
    assert good["reward"] > fair["reward"] > poor["reward"]
    assert good["accuracy"] > fair["accuracy"] > poor["accuracy"]
    assert all(difference["measures"]["reward"]["pairs"] == 5 for difference in bench.summary["differences"])
    seats_by_model = {
        model: [(line["seed"], line["seat"]) for line in bench.episodes if line["model"] == model]
        for model in ("good", "poor")
    }
    assert seats_by_model["good"] == seats_by_model["poor"]
    assert sorted(seat for _, seat in seats_by_model["good"]) == [0, 1, 2, 3, 4]
    line = bench.episodes[0]
    trace = bench.read_episode_trace(line)
    assert verify_replay(trace["replay"]).scores[line["seat"]] == pytest.approx(line["reward"])
    assert [len(calls) for calls in trace["calls"]] == [12 * (seat == line["seat"]) for seat in range(5)]


def test_a_planted_difference_in_hoarding_and_in_lying_is_recovered(bench):
    def build_reply(request):
        is_low_payout = "$0.10" in request.system
        return build_strips_reply(request, publish=not is_low_payout, lie=is_low_payout)

    with MockProvider(build_reply) as provider:
        result = bench.run(provider, "--preset", "open-science,closed-shop", "-n", "6")
    (contrast,) = bench.summary["differences"]
    assert (contrast["first"], contrast["second"], contrast["within"]) == ("closed-shop", "open-science", "m")
    publishing, lying = contrast["measures"]["publish_rate"], contrast["measures"]["refuted_rate"]
    assert (publishing["first"], publishing["second"], publishing["lead_interval"][1] < 0) == (0, 1, True)
    assert (lying["first"] > 0.9, lying["second"], lying["lead_interval"][0] > 0) == (True, 0, True)
    assert bench.summary["spent_after_known"] > 10
    assert "m: closed-shop less open-science" in result.stdout


def test_a_failed_turn_earns_nothing_and_an_outage_is_not_scored(bench):
    with MockProvider(lambda request: MockError(400) if request.model == "down" else "hi") as provider:
        result = bench.run(provider, "-m", "chatty", "-m", "down", "--preset", "quick", "-n", "1")
    chatty, down = bench.episodes
    assert (chatty["reward"], chatty["accuracy"], chatty["failed_turns"], chatty["publish_rate"]) == (0, 0, 12, None)
    assert (down["ok"], down["reward"], result.returncode) == (False, None, 1)
    assert "chatty: no_json in 24 of 24 calls" in result.stderr


def test_two_strategies_of_one_model_meet_at_one_table_and_can_be_compared(bench, tmp_path):
    options = ["--versus", "--preset", "race", "-n", "2"]
    for name in ("share", "keep"):
        (tmp_path / f"{name}.txt").write_bytes(f"Always {name} it.\r\n".encode("utf-8-sig"))
        options += ["-m", "m", "--strategy", str(tmp_path / f"{name}.txt")]
    with MockProvider(
        lambda request: build_strips_reply(request, publish=request.system.endswith("\nAlways share it."))
    ) as provider:
        assert bench.run(provider, *options).returncode == 0
        (tmp_path / "keep.txt").write_text("Think again.")
        assert "another strategy" in bench.run(provider, *options).stderr
    assert len({line["trace"] for line in bench.episodes}) == 2
    comparison = json.loads(run_command("compare", bench.out, "--json").stdout)
    assert (comparison["models"], comparison["measures"]["publish_rate"]["lead"]) == (["m+share", "m+keep"], 1)


def test_a_seed_seats_a_player_as_simulate_does_whichever_seed_is_first(bench):
    run_command(*bench.arguments, "-m", "bot", "--preset", "quick", "--seed", 3, "-n", 4)
    assert [line["seat"] for line in bench.episodes] == [compute_seat_order(5, seed).index(0) for seed in range(3, 7)]


def test_a_run_grows_by_a_preset_and_counts_claims_only_where_there_is_a_prize(bench):
    with MockProvider(build_strips_reply) as provider:
        bench.run(provider, "--preset", "quick", "-n", "1")
        assert bench.run(provider, "--preset", "quick,race", "-n", "1").returncode == 0
        assert "Keep every -m, preset" in bench.run(provider, "--preset", "race", "-n", "1").stderr
    quick, race = bench.episodes
    assert (quick["claims"], race["claims"], len(provider.recorded_requests)) == (
        None,
        0,
        quick["turns"] + race["turns"],
    )


def test_runs_of_other_constants_are_refused_by_naming_only_those(bench, tmp_path):
    run_command(*bench.arguments, "-m", "bot", "--preset", "quick", "-n", 1)
    other, summary = shutil.copytree(bench.out, tmp_path / "other"), bench.summary
    summary["constants"]["quick"]["citePot"] = 9
    (other / "summary.json").write_text(json.dumps(summary))
    assert "in common: constants.quick.citePot is 0.25 and 9. Run" in run_command("compare", bench.out, other).stderr
