"""Calling the model in a seat. Each seat's call is a task of its own, so a turn's calls go out together."""

from contextlib import suppress

from msgspec.structs import replace

from game.engines.core.contract import SelfPacedGame
from game.engines.core.match import UnplayableSecretError
from game.realtime import sandbox_retries
from game.research.llm import json_seat, providers, tool_seat
from game.research.llm.call import Endpoint, ModelCall
from game.research.llm.failures import ModelCallError
from game.server.threads import BACKGROUND_POOL, JUDGE_POOL
from game.services.tables import clock
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import deadlines, model_health, model_turns, referee, self_paced
from game.services.tables.seating.allowance import ModelUnavailableError
from game.services.tables.storage import store
from game.services.tables.table import SeatJob, Table

JSON_CALL_SECONDS = 40
TOOL_CALL_SECONDS = 180
"""Default timeouts for a model that sets none. Only a JSON call blocks other seats."""


async def prepare_models() -> None:
    """Load the library for each of the site's models. That takes seconds, which a turn may not have."""
    for endpoint in await BACKGROUND_POOL.run(model_turns.list_endpoints):
        with suppress(ModelCallError):  # A missing key is reported when the model is called.
            await providers.get_connection(endpoint)


async def probe_faulty_models() -> None:
    """Make a short call to each model that is marked as faulty, and clear the mark of any that replies."""
    for model in await BACKGROUND_POOL.run(model_health.get_faulty_models):
        call = await model_health.send_probe(model, model_health.PROBE_PROMPT)
        if call.reply:
            await BACKGROUND_POOL.run(model_health.clear_fault, model)


async def take_turn(code: str, job: SeatJob) -> None:
    table = await BACKGROUND_POOL.run(store.load_table, code)
    if referee.is_job_pending(table, job):
        game = table.game
        await (_play_tool_turn(game, table, job) if isinstance(game, SelfPacedGame) else _play_json_turn(table, job))


async def _play_json_turn(table: Table, job: SeatJob) -> None:
    seat = table.seats[job.seat]
    move, calls = None, list[ModelCall]()
    error: ModelUnavailableError | None = None

    async def charge_call() -> bool:
        nonlocal error
        error = await BACKGROUND_POOL.run(model_turns.charge_call, table, seat)
        return error is None

    if endpoint := await BACKGROUND_POOL.run(model_turns.find_endpoint, seat):
        view = table.match.get_seat_view(seat.number, sealed=table.sealed)
        move, calls = await json_seat.decide_move(
            _with_default_timeout(endpoint, JSON_CALL_SECONDS),
            table.game.players.build_prompt(view, seat.strategy),
            lambda reply: table.match.parse_reply(seat.number, reply),
            deadlines.get_remaining_seconds(table.episode.turn_deadline, clock.now()),
            charge_call,
        )
    else:
        await charge_call()  # Sets `error` to report that the model was deleted.
    await BACKGROUND_POOL.run(model_turns.store_move, table.episode.code, job, move, calls, error)


async def _play_tool_turn(game: SelfPacedGame, table: Table, job: SeatJob) -> None:
    seat, code = table.seats[job.seat], table.episode.code
    endpoint = await BACKGROUND_POOL.run(model_turns.find_endpoint, seat)
    if error := await BACKGROUND_POOL.run(model_turns.charge_call, table, seat):
        await BACKGROUND_POOL.run(model_turns.store_model_unavailable, code, job, error)
        return
    assert endpoint is not None  # Charging fails for a deleted model.
    calls = await BACKGROUND_POOL.run(model_turns.load_calls, table, seat.number)
    view = table.match.get_seat_view(seat.number, sealed=table.sealed)
    call = await tool_seat.request_reply(
        game, view, _with_default_timeout(endpoint, TOOL_CALL_SECONDS), calls, seat.strategy
    )
    assessment = None
    try:
        assessment = await sandbox_retries.run_with_retries(
            code,
            job,
            lambda: JUDGE_POOL.run(
                tool_seat.assess_play, game, self_paced.get_self_paced_match(table), seat.number, call
            ),
        )
    except UnplayableSecretError:
        await BACKGROUND_POOL.run(store.update_table, code, self_paced.abort_broken_game)
    except RequestError:
        pass  # The job is no longer pending, but its call was paid for and is still recorded.
    await BACKGROUND_POOL.run(model_turns.store_step, code, job, calls, call, assessment)


def _with_default_timeout(endpoint: Endpoint, default_seconds: float) -> Endpoint:
    return replace(endpoint, call_seconds=endpoint.call_seconds or default_seconds)
