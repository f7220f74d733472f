"""Playing an episode through the endpoints that verifiers has opened for its seats."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Any, override

import msgspec
import verifiers.v1 as vf
from verifiers.v1.runtimes import ProgramResult

from game.research.evaluation.adapter.taskset import EleusisTaskData, load_suite
from game.research.llm import providers
from game.research.llm.call import Endpoint
from game.research.llm.failures import ModelCallError
from game.research.runner.players import Entrant, ModelPlayer, run_in_judge_thread
from game.research.runner.playthrough import EpisodeRunner


class EleusisHarness(vf.Harness[vf.HarnessConfig]):
    """Starts no subprocess, and so needs no container."""

    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    @override
    async def session(
        self, ctx: Any, trace: vf.Trace, runtime: Any, endpoint: str, secret: str, *more: Any, **options: Any
    ) -> Any:
        trace.state.address, trace.state.key = endpoint, secret
        return await super().session(ctx, trace, runtime, endpoint, secret, *more, **options)

    @override
    async def launch(self, ctx: Any, trace: vf.Trace, *more: Any, **options: Any) -> ProgramResult:
        await play_task(trace.task.data, [trace])
        return ProgramResult(exit_code=0, stdout="", stderr="")


async def play_task(data: EleusisTaskData, traces: Sequence[vf.Trace]) -> None:
    """Play the task in `data`, with a trace for each model seat. Store each seat's metrics in its trace."""
    suite = load_suite(data.settings)
    record = msgspec.json.decode(data.line, type=suite.record_type)
    setup = await run_in_judge_thread(lambda: suite.draw_setup(record))
    seat_assignments = suite.assign_seats(record, [Entrant("model", Endpoint(provider="compatible", model=""))])
    players = [player for _, player in seat_assignments]
    seats = [seat for seat, (entrant, _) in enumerate(seat_assignments) if entrant]
    async with AsyncExitStack() as connections:
        for seat, trace in zip(seats, traces, strict=True):
            # verifiers sets the run's model in each request, so `model` only makes the connection's cache key unique.
            endpoint = Endpoint(provider="compatible", model=trace.id, base_url=trace.state.address)
            await connections.enter_async_context(providers.connect_with_key(endpoint, trace.state.key))
            players[seat] = ModelPlayer("model", endpoint, strategy=data.system_prompt or "")
        runner = EpisodeRunner(suite.game, setup, players, suite.conditions)
        try:
            await runner.play()
        except ModelCallError:
            # verifiers rejects a call once one of its own limits is reached, which is a normal termination.
            if not any(trace.stop_condition for trace in traces):
                raise
        finally:
            # A game that a verifiers timeout cancels is also scored.
            suite.score_record(record, runner.match, seats)
            for seat, trace in zip(seats, traces, strict=True):
                metrics = suite.get_seat_metrics(record, seat).items()
                trace.state.figures = {name: float(value) for name, value in metrics if isinstance(value, int | float)}
    for seat, trace in zip(seats, traces, strict=True):
        trace.stop(str(suite.get_seat_metrics(record, seat).get("stop_condition", record.stop_condition)))
