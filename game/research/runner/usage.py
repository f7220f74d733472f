"""The token usage, cost and error counts of a model's calls."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from game.research.llm.call import ModelCall
from game.research.llm.failures import FailureKind, InvalidCause

WARNING_THRESHOLD = 0.25
"""The fraction of a model's calls that one cause must affect to produce a warning."""


class Usage(Struct, kw_only=True):
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    tokens_reasoning: int = 0
    cost: float | None = None
    """In dollars, if the price is known."""
    estimated_calls: int = 0
    """Calls whose provider reported no usage. Their tokens and cost are estimates."""
    response_models: dict[str, int] = {}
    """The number of calls that each model answered, by the provider's name for it."""
    finish_reasons: dict[str, int] = {}
    invalid_actions: dict[InvalidCause, int] = {}
    failures: dict[FailureKind, int] = {}
    """Calls that gave no reply."""

    def add_calls(self, calls: Iterable[ModelCall]) -> None:
        for call in calls:
            self.add(
                Usage(
                    calls=1,
                    tokens_in=call.tokens_in,
                    tokens_out=call.tokens_out,
                    tokens_cached=call.tokens_cached,
                    tokens_reasoning=call.tokens_reasoning,
                    cost=call.cost,
                    estimated_calls=int(call.usage_estimated),
                    response_models={call.response_model: 1} if call.response_model else {},
                    finish_reasons={call.finish_reason: 1} if call.finish_reason else {},
                    invalid_actions=Counter(call.invalid),
                    failures={call.failure: 1} if call.failure else {},
                )
            )

    def add(self, other: Usage) -> None:
        self.calls += other.calls
        self.tokens_in += other.tokens_in
        self.tokens_out += other.tokens_out
        self.tokens_cached += other.tokens_cached
        self.tokens_reasoning += other.tokens_reasoning
        if other.cost is not None:
            self.cost = (self.cost or 0.0) + other.cost
        self.estimated_calls += other.estimated_calls
        self.response_models = dict(Counter(self.response_models) + Counter(other.response_models))
        self.finish_reasons = dict(Counter(self.finish_reasons) + Counter(other.finish_reasons))
        self.invalid_actions = dict(Counter(self.invalid_actions) + Counter(other.invalid_actions))
        self.failures = dict(Counter(self.failures) + Counter(other.failures))

    @property
    def spending(self) -> dict[str, float | None]:
        fields = ("calls", "tokens_in", "tokens_out", "tokens_cached", "tokens_reasoning", "cost")
        return {field: getattr(self, field) for field in fields}

    @property
    def never_moved(self) -> bool:
        return 0 < self.calls <= sum(self.invalid_actions.values()) + sum(self.failures.values())

    def format_warning(self, entrant_name: str) -> str:
        """Return the most frequent error cause with its advice, or "" if it is too rare to distort a score."""
        causes: list[tuple[InvalidCause | FailureKind, int]] = [*self.invalid_actions.items(), *self.failures.items()]
        if not causes:
            return ""
        cause, count = max(causes, key=lambda item: item[1])
        if count < WARNING_THRESHOLD * self.calls and not self.never_moved:
            return ""
        return f"{entrant_name}: {cause} in {count:,} of {self.calls:,} calls. {cause.advice}"


def sum_usage(usages: Sequence[Usage]) -> Usage:
    total_usage = Usage()
    for usage in usages:
        total_usage.add(usage)
    return total_usage
