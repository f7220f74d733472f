"""Forecasts of a run's token usage and cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from game.research.evaluation.plan import PlannedEpisode, RunPlan
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.suites.base import Workload
from game.research.llm.call import Endpoint, Price
from game.research.runner.players import Entrant

CHARACTERS_PER_TOKEN = 3.5
REPLY_TOKEN_COUNTS = (100, 500, 2000)
"""The lengths of reply that a forecast considers, in tokens, thinking included."""
TOOL_RESULT_TOKENS = 30
"""The assumed length of a tool result, in tokens."""


@dataclass(frozen=True)
class UsageEstimate:
    calls: int = 0
    tokens_in: float = 0
    tokens_out: float = 0
    tokens_resent: float = 0
    """The part of `tokens_in` that a conversation has sent before, and that a provider can therefore cache."""

    @classmethod
    def from_workload(cls, workload: Workload, call_count: int, reply_tokens: float) -> UsageEstimate:
        """Estimate one episode in which each seat makes `call_count` calls, with replies of `reply_tokens`."""
        prompt_tokens, exchange_tokens = (
            workload.prompt_characters / CHARACTERS_PER_TOKEN,
            reply_tokens + TOOL_RESULT_TOKENS,
        )
        input_tokens = uncached_tokens = call_count * prompt_tokens
        if workload.resends_history:
            input_tokens += exchange_tokens * call_count * (call_count - 1) / 2
            uncached_tokens = prompt_tokens + exchange_tokens * (call_count - 1)
        return (
            cls(
                calls=call_count,
                tokens_in=input_tokens,
                tokens_out=call_count * reply_tokens,
                tokens_resent=input_tokens - uncached_tokens,
            )
            * workload.seat_count
        )

    def __add__(self, other: UsageEstimate) -> UsageEstimate:
        return UsageEstimate(
            calls=self.calls + other.calls,
            tokens_in=self.tokens_in + other.tokens_in,
            tokens_out=self.tokens_out + other.tokens_out,
            tokens_resent=self.tokens_resent + other.tokens_resent,
        )

    def __mul__(self, factor: int) -> UsageEstimate:
        return UsageEstimate(
            calls=self.calls * factor,
            tokens_in=self.tokens_in * factor,
            tokens_out=self.tokens_out * factor,
            tokens_resent=self.tokens_resent * factor,
        )

    def compute_cost(self, price: Price) -> float:
        return price.compute_cost(self.tokens_in, self.tokens_out)

    def compute_cached_cost(self, price: Price, cached_price: Price) -> float:
        return price.compute_cost(self.tokens_in - self.tokens_resent, self.tokens_out) + cached_price.compute_cost(
            self.tokens_resent, 0
        )


@dataclass(frozen=True)
class CostForecast:
    """The estimated usage of one model's pending episodes."""

    model: str
    endpoint: Endpoint
    episode_count: int
    reply_token_counts: list[int]
    estimates: list[list[UsageEstimate]]
    """A row for each game length, with an estimate for each of `reply_token_counts`."""
    finished_records: list[EvalRecord]


def iter_cost_forecasts(
    plan: RunPlan, finished_records: Sequence[EvalRecord], pending_episodes: Sequence[PlannedEpisode]
) -> Iterator[CostForecast]:
    for entrant in plan.entrants:
        counts = Counter(record.group for record in _list_entrant_records(entrant, pending_episodes))
        if not (entrant.endpoint and counts):
            continue
        reply_token_counts = sorted(
            {min(reply_tokens, entrant.endpoint.max_tokens or reply_tokens) for reply_tokens in REPLY_TOKEN_COUNTS}
        )
        estimates: dict[tuple[int, int], UsageEstimate] = defaultdict(UsageEstimate)
        for group, workload in get_workloads(plan, entrant, pending_episodes).items():
            for (length_index, call_count), reply_tokens in product(
                enumerate(workload.call_counts), reply_token_counts
            ):
                estimates[length_index, reply_tokens] += (
                    UsageEstimate.from_workload(workload, call_count, reply_tokens) * counts[group]
                )
        length_indices = sorted({length_index for length_index, _ in estimates})
        yield CostForecast(
            model=entrant.name,
            endpoint=entrant.endpoint,
            episode_count=counts.total(),
            reply_token_counts=reply_token_counts,
            estimates=[
                [estimates[length_index, reply_tokens] for reply_tokens in reply_token_counts]
                for length_index in length_indices
            ],
            finished_records=[record for record in finished_records if record.model == entrant.name and record.ok],
        )


def _list_entrant_records(entrant: Entrant, episodes: Iterable[PlannedEpisode]) -> list[EvalRecord]:
    return [record for episode in episodes for record in episode.records if record.model == entrant.name]


def get_workloads(plan: RunPlan, entrant: Entrant, episodes: Iterable[PlannedEpisode]) -> dict[str, Workload]:
    """Return the workload of each group, computed from one of its episodes."""
    samples = {record.group: record for record in _list_entrant_records(entrant, episodes)}
    return {group: plan.suite.estimate_workload(record, entrant.strategy) for group, record in samples.items()}
