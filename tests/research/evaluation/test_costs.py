"""`--dry-run`, `--max-cost` and `--price`, against a provider whose token counts are known."""

import json
import re
import subprocess
import threading

import pytest

from game.research.evaluation.costs import UsageEstimate
from game.research.evaluation.suites.base import Workload
from game.research.llm.call import Price
from tests.commands import run_command
from tests.research.evaluation.games import EvalHarness, build_play_reply, build_solo_reply
from tests.research.llm.provider import OUT_OF_CREDIT, MockError, MockProvider
from tests.site import MANAGE, Site, wait_until


@pytest.fixture
def bench(tmp_path):
    return EvalHarness(tmp_path)


def parse_dollar_amounts(text):
    return [float(amount.replace(",", "")) for amount in re.findall(r"\$([\d,]+\.\d+)", text)]


def test_a_conversation_pays_again_for_all_that_was_said_unless_it_is_cached():
    bill = UsageEstimate.from_workload(
        Workload(seat_count=2, call_counts=(3,), prompt_characters=350, resends_history=True),
        call_count=3,
        reply_tokens=70,
    )
    assert bill == UsageEstimate(
        calls=6, tokens_in=2 * (100 + 200 + 300), tokens_out=2 * 210, tokens_resent=2 * (100 + 200)
    )
    price, cached = Price(input=1000, output=0), Price(input=100, output=0)
    assert (bill.compute_cost(price), bill.compute_cached_cost(price, cached)) == pytest.approx((1.2, 0.66))


def test_a_dry_run_prices_each_length_of_game_and_of_reply(tmp_path):
    output = run_command("eval", "-m", "gpt-5", "-n", 64, "--dry-run", "--out", tmp_path / "out").stdout
    rows = {int(line.split()[0]): parse_dollar_amounts(line) for line in output.splitlines() if "$" in line}
    assert list(rows) == [10, 30, 114]
    for row in rows.values():
        cached, uncached = row[::2], row[1::2]
        assert (len(cached), cached, uncached) == (3, sorted(cached), sorted(uncached))
        assert all(low < high for low, high in zip(cached, uncached, strict=True))
    assert not (tmp_path / "out").exists()


def test_a_budget_suspends_an_episode_and_a_higher_one_continues_it_without_paying_twice(bench):
    options = ["-r", "3", "--price", "1000,1000"]
    with MockProvider(build_solo_reply) as provider:
        result = bench.run(provider, *options, "--max-cost", "1")
        assert (result.returncode, "Stopped at $1.10, with 5 episodes left" in result.stdout) == (0, True), (
            result.stderr
        )
        assert (bench.summary["cost"], bench.summary["discarded_cost"]) == pytest.approx((4 * 0.11, 6 * 0.11))
        assert (len(provider.recorded_requests), bench.summary["complete"]) == (10, False)
        assert "about $2.20" in bench.run(provider, *options, "--dry-run").stdout
        assert bench.run(provider, *options).returncode == 0
        assert "costs nothing" in bench.run(provider, *options, "--dry-run").stdout
    assert (len(provider.recorded_requests), bench.summary["complete"], bench.summary["discarded_cost"]) == (
        45,
        True,
        0,
    )
    assert bench.summary["reward"] == pytest.approx(0.4)


@pytest.mark.parametrize("failure", [MockError(400), OUT_OF_CREDIT], ids=["lost", "cut off"])
def test_a_budget_remembers_what_unfinished_episodes_cost(bench, failure):
    options = ["-n", "1", "--price", "1000,1000", "--max-cost", "0.4"]
    with MockProvider(
        lambda request: failure if len(request.input_texts) > 2 else build_play_reply(request)
    ) as provider:
        assert bench.run(provider, *options).returncode == 1
    with MockProvider(build_play_reply) as provider:  # Its address differs, so the episode starts again.
        assert "Stopped at $0.44" in bench.run(provider, *options).stdout
    assert len(provider.recorded_requests) == 2


@pytest.mark.parametrize("team_size", [1, 2])
@pytest.mark.parametrize("growth", ["gradual", "sudden"])
def test_growing_replies_exceed_the_limit_by_at_most_one_call_a_seat(bench, growth, team_size):
    costs = []

    def build_reply(request):
        """The first episode costs almost nothing, which lets many start at once."""
        if len(provider.recorded_requests) <= team_size:
            return build_play_reply(request, "card.color == 'red'", tokens_out=1)
        tokens = min(30_000, 200 * len(provider.recorded_requests)) if growth == "gradual" else 30_000
        costs.append(tokens / 1e6)
        return build_play_reply(request, tokens_out=tokens)

    with MockProvider(build_reply) as provider:
        result = bench.run(provider, "-r", 50, "--price", "0,1", "--max-cost", 1, "--num-agents", team_size)
    assert result.returncode == 0, result.stderr
    assert 0.5 < sum(costs) <= 1 + team_size * max(costs)
    assert bench.summary["cost"] + bench.summary["discarded_cost"] == pytest.approx(
        sum(costs), abs=0.001 if team_size == 1 else 0.3
    )


def test_the_earliest_episodes_finish_first_when_replies_outgrow_the_limit(bench):
    def build_reply(request):
        return (
            build_play_reply(request, "card.color == 'red'")
            if len(provider.recorded_requests) == 1
            else build_play_reply(request, tokens_out=20_000)
        )

    with MockProvider(build_reply) as provider:
        bench.run(provider, "-r", 50, "--price", "0,1", "--max-cost", 1.5, "--max-tokens", 20_000)
    assert [line["position"] for line in bench.episodes][:3] == [0, 1, 2]


@pytest.mark.slow
def test_a_budget_counts_the_episode_that_was_in_play_at_a_kill(bench):
    options = ["-n", "1", "--price", "1000,1000", "--max-cost", "0.5"]
    with MockProvider(
        lambda request: build_play_reply(request, delay=30 * (len(provider.recorded_requests) == 4))
    ) as provider:
        command = [*MANAGE, *bench.arguments, "-m", "m", "--base-url", provider.url, *options]
        with subprocess.Popen(command, env=Site(bench.out.parent).environment) as process:
            wait_until(lambda: len(provider.recorded_requests) == 4, 60)
            process.kill()
        assert "Stopped at $0.55" in bench.run(provider, *options).stdout
    assert len(provider.recorded_requests) == 4 + 2


def test_a_run_from_before_the_ledger_keeps_its_spending(bench):
    with MockProvider(build_solo_reply) as provider:
        bench.run(provider, "--price", "1000,1000")
        (bench.out / "spending.jsonl").unlink()
        (bench.out / "summary.json").write_text(json.dumps(bench.summary | {"discarded_cost": 1.0}))
        assert "Stopped at $2.65" in bench.run(provider, "-r", 2, "--price", "1000,1000", "--max-cost", 2).stdout


def test_a_model_with_brief_replies_plays_many_episodes_at_once_within_a_small_budget(bench):
    barrier = threading.Barrier(5, timeout=30)

    def build_reply(request):
        if len(provider.recorded_requests) > 1:
            barrier.wait()
        return build_play_reply(request, "card.color == 'red'")

    with MockProvider(build_reply) as provider:
        result = bench.run(provider, "-n", "1", "-r", "6", "--price", "1,1", "--max-cost", "0.5")
    assert (result.returncode, barrier.broken, len(provider.recorded_requests)) == (0, False, 6)


def test_a_price_that_is_given_later_covers_the_episodes_already_played(bench):
    with MockProvider(build_solo_reply) as provider:
        assert "give --price" in bench.run(provider).stdout
        assert "Cost: $1.6500" in bench.run(provider, "--price", "1000,1000").stdout
        assert bench.summary["cost"] == pytest.approx(1.65)
        assert "Stopped at $3.30" in bench.run(provider, "-r", "2", "--price", "2000,2000", "--max-cost", "3").stdout
    assert len(provider.recorded_requests) == 15


def test_a_run_that_was_killed_after_its_last_episode_gets_its_figures(bench):
    with MockProvider(build_solo_reply) as provider:
        bench.run(provider)
        heading = {key: value for key, value in bench.summary.items() if key not in ("complete", "models", "reward")}
        (bench.out / "summary.json").write_text(json.dumps(heading))
        bench.run(provider)
    assert (bench.summary["complete"], bench.summary["reward"], len(provider.recorded_requests)) == (True, 0.4, 15)
