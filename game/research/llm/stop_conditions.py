"""When a model that plays through tools must stop, although its game is not over."""

from collections.abc import Sequence
from dataclasses import dataclass

from game.engines.core.stop_reason import StopReason
from game.research.llm.call import ModelCall
from game.research.llm.failures import FailureKind


@dataclass(frozen=True, kw_only=True)
class StopConditions:
    max_calls: int | None = None
    max_tokens: int | None = None
    """Input plus output tokens, over all of the seat's calls."""
    max_consecutive_failures: int = 1
    """The number of consecutive failed calls that stops the seat. A permanent failure stops it immediately."""

    def get_stop_reason(self, calls: Sequence[ModelCall]) -> StopReason | None:
        """Return the reason to stop a seat that has made `calls`, or None if it may continue."""
        failure = calls[-1].failure if calls else None
        if failure is FailureKind.CONTEXT_OVERFLOW:
            return StopReason.CONTEXT_OVERFLOW
        if failure and (failure.needs_operator or self._has_consecutive_failures(calls)):
            return StopReason.CONTENT_FILTER if failure is FailureKind.REFUSAL else StopReason.PROVIDER_ERROR
        if self.max_calls and len(calls) >= self.max_calls:
            return StopReason.MAX_CALLS
        if self.max_tokens and sum(call.tokens_in + call.tokens_out for call in calls) >= self.max_tokens:
            return StopReason.MAX_CALLS
        return None

    def _has_consecutive_failures(self, calls: Sequence[ModelCall]) -> bool:
        recent_calls = calls[-self.max_consecutive_failures :]
        return len(recent_calls) == self.max_consecutive_failures and all(call.failure for call in recent_calls)
