"""Refereeing a table that has models, without a site."""

import asyncio

from game.realtime import model_seats
from game.research.llm import providers
from game.services.tables.refereeing import referee
from game.services.tables.storage import store
from tests.factories import advance_to_deadline, run_referee


def play_model_table(code, clock):
    """Referee a table of models and bots to its end."""

    async def run_model_job(job):
        await model_seats.take_turn(code, job)
        await providers.close_connections()

    while run_referee(code).live:
        if jobs := referee.process_due_table(code)[1]:
            asyncio.run(run_model_job(jobs[0]))
        elif store.load_table(code).live:
            advance_to_deadline(code, clock)
    return store.load_table(code)
