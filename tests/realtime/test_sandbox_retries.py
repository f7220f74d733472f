"""A move that the sandbox fails to judge is retried, and the delay is not charged."""

import asyncio
from datetime import timedelta

import pytest

from game.engines.cards.judge import sandbox
from game.realtime import sandbox_retries
from game.realtime.referee import Referee
from game.services.tables.refereeing import referee, submissions
from game.services.tables.storage import store
from tests.engines.cards.judge.workers import kill_workers
from tests.factories import ADA, create_table

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_right_guess_wins_once_the_sandbox_recovers(monkeypatch, clock):
    monkeypatch.setattr(sandbox, "MAX_ATTEMPTS", 3)
    monkeypatch.setattr(sandbox_retries, "RETRY_DELAY", timedelta(seconds=0.05))
    code = create_table(ADA, game="cards")
    match = store.load_table(code).match
    submissions.submit_reply(code, ADA, 1, {"card": match.desks[0].hand[0], "rule": match.setup.rule.code})
    table, (job,) = referee.process_due_table(code)
    killed, consumer = kill_workers(monkeypatch, sandbox.CodeRole.HYPOTHESIS, 6), Referee()
    consumer.running_jobs[code, job] = table.episode.version
    clock.advance(10)

    asyncio.run(consumer.run_job(table, job))

    table = store.load_table(code)
    assert (len(killed), table.seats[0].finish, table.episode.fault) == (6, "won", "")
    assert table.match.events[-1].at == 9.9
