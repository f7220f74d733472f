"""An episode that the sandbox fails to judge is not scored, and is played again when the run is resumed."""

from contextlib import suppress

import pytest
from django.core.management import CommandError, call_command

from game.engines.cards.judge import sandbox
from tests.engines.cards.judge.workers import kill_workers
from tests.research.evaluation.games import EvalHarness, build_play_reply
from tests.research.llm.provider import MockProvider


@pytest.mark.slow
def test_killed_workers_lose_an_episode_instead_of_a_turn(monkeypatch, tmp_path):
    monkeypatch.setattr(sandbox, "MAX_ATTEMPTS", 1)
    bench = EvalHarness(tmp_path)
    (tmp_path / "bank.csv").write_text("rule_id,code\n1,card.rank > 6\n")
    with MockProvider(lambda request: build_play_reply(request, "card.rank >= 7")) as provider:
        arguments = [*bench.arguments, "-m", "m", "--base-url", provider.url]
        with monkeypatch.context() as patch, suppress(CommandError, SystemExit):
            kill_workers(patch, sandbox.CodeRole.HYPOTHESIS, 100)
            call_command(*arguments)
        (lost,) = bench.episodes
        assert (lost["ok"], "no verdict" in lost["error"]) == (False, True)
        call_command(*arguments)
    (played,) = bench.episodes
    assert (played["ok"], played["reward"]) == (True, 1)
