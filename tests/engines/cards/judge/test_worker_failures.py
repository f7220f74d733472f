"""A sandbox worker that is killed never decides a verdict."""

import signal

import pytest

from game.engines.cards.judge import sandbox
from game.engines.cards.judge.equivalence import Judgement, judge_hypothesis
from game.engines.cards.judge.secret import get_accepted_mask
from game.engines.core.match import SandboxError
from tests.engines.cards.judge.workers import kill_workers

SECRET, HYPOTHESIS = "card.rank < 7", "7 > card.rank"


@pytest.mark.parametrize("role", list(sandbox.CodeRole))
@pytest.mark.parametrize(("signal_number", "kill_count"), [(signal.SIGKILL, 8), (signal.SIGABRT, 3)])
def test_a_right_guess_is_right_after_its_workers_are_killed(monkeypatch, role, signal_number, kill_count):
    killed_pids = kill_workers(monkeypatch, role, kill_count, signal_number)
    secret = f"{SECRET} and {signal_number}"  # A new secret, so that its battery is not cached.
    assert (judge_hypothesis(secret + " " * role.value, HYPOTHESIS), len(killed_pids)) == (Judgement(True), kill_count)


def test_workers_that_keep_being_killed_give_an_error_and_no_verdict(monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_ATTEMPTS", 6)
    kill_workers(monkeypatch, sandbox.CodeRole.HYPOTHESIS, 6)
    with pytest.raises(SandboxError, match="no verdict"):
        judge_hypothesis(SECRET, HYPOTHESIS)
    assert judge_hypothesis(SECRET, HYPOTHESIS).correct


def test_killing_the_secrets_workers_does_not_mark_the_rule_as_broken(monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_ATTEMPTS", 4)
    kill_workers(monkeypatch, sandbox.CodeRole.SECRET, 4)
    with pytest.raises(SandboxError):
        get_accepted_mask("card.rank != 77", b"\0")
    assert get_accepted_mask("card.rank != 77", b"\0") == 2**52 - 1


def test_code_that_aborts_every_worker_is_unrunnable(monkeypatch):
    kill_workers(monkeypatch, sandbox.CodeRole.HYPOTHESIS, sandbox.MAX_ABORTS, signal.SIGABRT)
    assert judge_hypothesis(SECRET, HYPOTHESIS).unrunnable
