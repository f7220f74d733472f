"""One attempt at an episode of a run."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from math import inf

import msgspec

from game.common.structs import JsonStruct
from game.engines.core.match import SandboxError, UnplayableSecretError
from game.engines.core.prompt import Prompt
from game.research.evaluation.budget import Budget
from game.research.evaluation.checkpoints import Checkpoint
from game.research.evaluation.plan import PlannedEpisode
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.suites.base import Suite
from game.research.llm import retries
from game.research.llm.call import ChatMessage, Endpoint, ModelCall
from game.research.llm.failures import ModelCallError
from game.research.runner.functions import add_episode_to_errors
from game.research.runner.players import ModelPlayer, run_in_judge_thread
from game.research.runner.playthrough import EpisodeRunner, Trace
from game.research.runner.run_directory import RunDirectory, RunError

MAX_FAILING_TIME_FRACTION = 0.5
"""A team episode that times out is lost if calls with provider failures exceed this fraction of call time."""


@dataclass
class SeatCaller:
    """Makes one seat's calls: replayed from `checkpoint` while it has them, and then metered by `budget`."""

    seat: int
    record: EvalRecord
    budget: Budget | None
    checkpoint: Checkpoint | None
    calls: list[ModelCall] = field(default_factory=list)
    """Unlike the player's own list, this includes a call that was cancelled."""

    async def make_call(
        self,
        call: ModelCall,
        endpoint: Endpoint,
        prompt: Prompt,
        history: Sequence[ChatMessage] = (),
        seconds_left: float = inf,
    ) -> ModelCall:
        index = len(self.calls)
        if self.checkpoint and (recorded_call := self.checkpoint.find_call(self.seat, index, call)):
            self.calls.append(recorded_call)
            return recorded_call
        async with self.budget.meter_call(self.record, call) if self.budget else nullcontext():
            self.calls.append(call)
            await retries.call_model(call, endpoint, prompt, history, seconds_left)
        if self.checkpoint:
            self.checkpoint.record_call(self.seat, index, call)
        return call


async def play_episode(
    suite: Suite, episode: PlannedEpisode, budget: Budget | None = None, directory: RunDirectory | None = None
) -> Trace:
    """Populate `episode.records`, and keep a checkpoint in `directory` until the episode has finished.

    Raises `RunError` for a failure that would lose every other episode too, and `BudgetExhaustedError`.
    """
    task = episode.records[0]
    seat_assignments = suite.assign_seats(task, episode.entrants)
    seats_by_entrant = [
        [seat for seat, (seat_entrant, _) in enumerate(seat_assignments) if seat_entrant is entrant]
        for entrant in episode.entrants
    ]
    callers: list[SeatCaller] = []
    runner, checkpoint, error = None, None, None
    try:
        setup = await run_in_judge_thread(lambda: suite.draw_setup(task))
        checkpoint = _open_checkpoint(suite, episode, setup, directory) if directory else None
        for record, seats in zip(episode.records, seats_by_entrant, strict=True):
            for seat in seats:
                if isinstance(player := seat_assignments[seat][1], ModelPlayer):
                    callers.append(SeatCaller(seat, record, budget, checkpoint))
                    player.make_call = callers[-1].make_call
        runner = EpisodeRunner(suite.game, setup, [player for _, player in seat_assignments], suite.conditions)
        with add_episode_to_errors(f"the {suite.game.title} game of {suite.describe_task(task)}"):
            await runner.play()
        if runner.reached_deadline:
            error = _describe_provider_delay([call for caller in callers for call in caller.calls])
    except ModelCallError as failure:
        if failure.kind.needs_operator:
            raise RunError(f"{failure} {failure.kind.advice}") from None
        error = str(failure)
    except (UnplayableSecretError, SandboxError) as game_error:
        error = str(game_error)
    for caller in callers:
        caller.record.add_calls(caller.calls)
    for record, seats in zip(episode.records, seats_by_entrant, strict=True):
        record.ok, record.error = error is None, error
        if runner and record.ok:
            suite.score_record(record, runner.match, seats)
    if checkpoint and error is None:
        checkpoint.delete()
    return runner.build_trace() if runner else Trace(calls=[], deliveries=[], replay=None)


def _open_checkpoint(
    suite: Suite, episode: PlannedEpisode, setup: JsonStruct, directory: RunDirectory
) -> Checkpoint | None:
    """Return None for a team episode, which depends on reply timing, and for one without a model."""
    if suite.conditions.deadline_seconds is not None or not any(entrant.endpoint for entrant in episode.entrants):
        return None
    entrants = []
    for entrant in episode.entrants:
        endpoint = entrant.redacted_endpoint
        endpoint = endpoint and msgspec.structs.replace(endpoint, price=None, key_variable="", call_seconds=None)
        entrants.append((entrant.name, entrant.digest, endpoint))
    # `setup` includes the constants.
    versions = {key: value for key, value in suite.identity.items() if key != "constants"}
    return Checkpoint(directory, (episode.records[0].key, setup, entrants, versions))


def _describe_provider_delay(calls: Sequence[ModelCall]) -> str | None:
    """Return an error if the provider's failures, and not the model's replies, used up the time until the deadline."""
    failed_calls = [call for call in calls if call.retries or (call.failure and not call.failure.is_model_fault)]
    if sum(call.seconds for call in failed_calls) <= MAX_FAILING_TIME_FRACTION * sum(call.seconds for call in calls):
        return None
    last_error = next((call.error for call in reversed(failed_calls) if call.failure), "")
    return f"Most of the time until the deadline went on calls that the provider failed. {last_error}".strip()
