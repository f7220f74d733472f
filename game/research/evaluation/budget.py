"""`--max-cost`: which episodes may start, and which calls may be made."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from math import inf
from statistics import fmean

from game.research.evaluation.costs import CHARACTERS_PER_TOKEN, UsageEstimate, get_workloads
from game.research.evaluation.ledger import Charge, Ledger
from game.research.evaluation.plan import PlannedEpisode, RunPlan
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.suites.base import Workload
from game.research.llm.call import ModelCall, Price
from game.research.llm.failures import FailureKind
from game.research.llm.prices import find_price
from game.research.runner.run_directory import RunError
from game.research.runner.usage import Usage

DEFAULT_REPLY_LIMIT = 32_000
"""The reply tokens that are reserved for a call without `--max-tokens`, until a longer reply is seen."""
RECENT_CALL_COUNT = 16
CONCURRENCY_PER_FINISHED_EPISODE = 8
"""Concurrency ramps up, so that one unusually cheap episode cannot spread the limit over many unfinished ones."""


class BudgetExhaustedError(Exception):
    """The next call would exceed `--max-cost`. Its episode is neither finished nor lost."""


@dataclass
class CostEstimator:
    """Predicts one model's costs from its usage so far."""

    price: Price
    workloads: dict[str, Workload]
    reply_limit: int
    max_context_tokens: int = 0
    finished_usage: Usage = field(default_factory=Usage)
    max_episode_cost: float = 0.0
    recent_reply_tokens: deque[int] = field(default_factory=lambda: deque(maxlen=RECENT_CALL_COUNT))
    cached_estimates: dict[str, float] = field(default_factory=dict)

    def add_call(self, call: ModelCall) -> None:
        self.reply_limit = max(self.reply_limit, call.tokens_out)
        self.max_context_tokens = max(self.max_context_tokens, call.tokens_in + call.tokens_out)
        if call.reply:
            self.recent_reply_tokens.append(call.tokens_out)
        self.cached_estimates.clear()

    def add_episode(self, record: EvalRecord) -> None:
        self.finished_usage.add(record)
        self.max_episode_cost = max(self.max_episode_cost, record.cost or 0.0)
        self.cached_estimates.clear()

    def estimate_call(self, group: str) -> float:
        """Return the cost of the longest context so far, with a reply of `reply_limit` tokens."""
        prompt_tokens = self.workloads[group].prompt_characters / CHARACTERS_PER_TOKEN
        return self.price.compute_cost(max(prompt_tokens, self.max_context_tokens), self.reply_limit)

    def estimate_unreceived_reply(self, call: ModelCall) -> Usage:
        """A provider may bill the reply to a call that was cancelled or timed out. Assume the longest recent one."""
        if call.reply or call.failure not in (None, FailureKind.LATE):
            return Usage()
        tokens = max(self.recent_reply_tokens, default=0)
        return Usage(tokens_out=tokens, cost=self.price.compute_cost(0, tokens))

    def estimate_episode(self, group: str) -> float:
        """Return the cost of the longest game, at the reply length and discount so far, or inf before any episode."""
        usage, workload = self.finished_usage, self.workloads[group]
        if not usage.calls:
            return inf
        if group not in self.cached_estimates:
            reply_tokens = max(usage.tokens_out / usage.calls, fmean(self.recent_reply_tokens or [0]))
            list_cost = self.price.compute_cost(usage.tokens_in, usage.tokens_out)
            paid_fraction = (usage.cost or 0.0) / list_cost if list_cost else 1.0
            cost = (
                UsageEstimate.from_workload(workload, workload.call_counts[-1], reply_tokens).compute_cost(self.price)
                * paid_fraction
            )
            self.cached_estimates[group] = max(
                cost, self.max_episode_cost, workload.seat_count * self.estimate_call(group)
            )
        return self.cached_estimates[group]


@dataclass
class RunningEpisode:
    records: Sequence[EvalRecord]
    cost: float = 0.0
    reservations: list[float] = field(default_factory=list)
    """The estimated cost of each call in flight."""


class Budget:
    """No call starts once `limit` is spent, and calls overlap only while `limit` would cover them all.

    Otherwise the earliest episodes have priority, so that the remaining budget is spent on episodes that finish.
    """

    def __init__(self, plan: RunPlan, ledger: Ledger, stored_records: Iterable[EvalRecord]) -> None:
        self.limit, self.ledger = plan.settings.max_cost or inf, ledger
        self.has_deadline = plan.suite.conditions.deadline_seconds is not None
        self.is_exhausted, self.finished_count = False, 0
        self.running: dict[int, RunningEpisode] = {}
        """By position, in the order in which they started."""
        self.changed = asyncio.Event()
        self.estimators: dict[str, CostEstimator] = {}
        for entrant in plan.entrants:
            if entrant.endpoint and plan.settings.max_cost:
                if not (price := find_price(entrant.endpoint)):
                    raise RunError(
                        f"--max-cost needs a price, and none is listed for {entrant.name}. Give --price IN,OUT."
                    )
                workloads = get_workloads(plan, entrant, plan.episodes)
                reply_limit = entrant.endpoint.max_tokens or DEFAULT_REPLY_LIMIT
                self.estimators[entrant.name] = CostEstimator(price, workloads, reply_limit)
        self._add_finished_records(stored_records)

    def can_start(self, episode: PlannedEpisode, running_episodes: Iterable[PlannedEpisode]) -> bool:
        """Return whether `limit` would cover `episode` and `running_episodes`.

        A single priced episode needs only a positive remaining budget.
        """
        if self.is_exhausted or self.ledger.total_cost >= self.limit:
            return False
        priced_episodes = [
            item
            for item in (episode, *running_episodes)
            if any(record.model in self.estimators for record in item.records)
        ]
        if len(priced_episodes) <= 1:
            return True
        if len(priced_episodes) > CONCURRENCY_PER_FINISHED_EPISODE * self.finished_count:
            return False
        return (
            self.ledger.total_cost + sum(self._estimate_remaining_cost(item.records) for item in priced_episodes)
            <= self.limit
        )

    @contextmanager
    def track_episode(self, episode: PlannedEpisode) -> Iterator[None]:
        position = episode.records[0].position
        if any(entrant.endpoint for entrant in episode.entrants):
            self.running[position] = RunningEpisode(episode.records)
        try:
            yield
        finally:
            self.running.pop(position, None)
            self._add_finished_records(episode.records)
            self._notify_waiters()

    @asynccontextmanager
    async def meter_call(self, record: EvalRecord, call: ModelCall) -> AsyncIterator[None]:
        """Wait until `call` may be made, and record its cost however it ends. Raises `BudgetExhaustedError`."""
        episode, estimator = self.running[record.position], self.estimators.get(record.model)
        reservation = estimator.estimate_call(record.group) if estimator else 0.0
        while estimator and not self._can_call(episode, reservation):
            # Waiting would count against a team's deadline.
            if self.ledger.total_cost >= self.limit or self.has_deadline:
                self.is_exhausted = True
                raise BudgetExhaustedError
            await self.changed.wait()
            reservation = estimator.estimate_call(record.group)
        episode.reservations.append(reservation)
        try:
            yield
        finally:
            episode.reservations.remove(reservation)
            episode.cost += call.cost or 0.0
            charge = Charge(record.model, call.tokens_in, call.tokens_out, call.cost or 0.0)
            if estimator:
                charge.add(estimator.estimate_unreceived_reply(call))
                estimator.add_call(call)
            self.ledger.record_charge(charge)
            self._notify_waiters()

    def _can_call(self, episode: RunningEpisode, reservation: float) -> bool:
        available = self.limit - self.ledger.total_cost
        if available <= 0:
            return False
        reserved_by_others, is_earlier = 0.0, not self.has_deadline
        for other in self.running.values():
            if other is episode:
                is_earlier = False
            else:
                remaining_cost = self._estimate_remaining_cost(other.records) if is_earlier else 0.0
                reserved_by_others += max(remaining_cost, sum(other.reservations))
        return not reserved_by_others or reserved_by_others + sum(episode.reservations) + reservation <= available

    def _estimate_remaining_cost(self, records: Sequence[EvalRecord]) -> float:
        estimators = [
            (self.estimators[record.model], record.group) for record in records if record.model in self.estimators
        ]
        incurred_cost = running.cost if (running := self.running.get(records[0].position)) else 0.0
        episode_cost = sum(estimator.estimate_episode(group) for estimator, group in estimators)
        return max(episode_cost - incurred_cost, sum(estimator.estimate_call(group) for estimator, group in estimators))

    def _add_finished_records(self, records: Iterable[EvalRecord]) -> None:
        for record in records:
            if record.ok and record.model in self.estimators:
                self.estimators[record.model].add_episode(record)
                self.finished_count += 1

    def _notify_waiters(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()
