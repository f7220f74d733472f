"""Making a call, and backing off while the provider is busy or failing."""

import math
import random
import time
from asyncio import sleep, timeout
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from game.engines.core.prompt import Prompt
from game.research.llm import providers
from game.research.llm.call import DEFAULT_CALL_TIMEOUT, ChatMessage, Endpoint, ModelCall
from game.research.llm.failures import FailureKind, ModelCallError

MAX_ATTEMPTS = 6
INITIAL_BACKOFF_SECONDS = 2.0
"""Doubled at each retry, from 2 to 32 seconds, plus up to 25% jitter.

A provider's `retry_after` can only lengthen it. A shorter delay would exhaust the attempts before the provider
recovered.
"""
RETRYABLE_FAILURES = (FailureKind.BUSY, FailureKind.OUTAGE)


class MakeCall(Protocol):
    """The signature of `call_model`, for a wrapper that meters or replays calls."""

    async def __call__(
        self,
        call: ModelCall,
        endpoint: Endpoint,
        prompt: Prompt,
        history: Sequence[ChatMessage] = (),
        seconds_left: float = ...,
    ) -> ModelCall: ...


async def call_model(
    call: ModelCall,
    endpoint: Endpoint,
    prompt: Prompt,
    history: Sequence[ChatMessage] = (),
    seconds_left: float = math.inf,
) -> ModelCall:
    """Send `call.sent` after `history`, and populate `call` with the reply or the failure.

    If the task is cancelled, `call` keeps its usage so far, and the failure that was being retried, if any.
    """
    started_at = time.monotonic()
    deadline = started_at + seconds_left
    try:
        connection = await providers.get_connection(endpoint)
        started_at = time.monotonic()  # Exclude the library's import time from `call.seconds`.
        timeout_seconds = min(endpoint.call_seconds or DEFAULT_CALL_TIMEOUT, max(0, deadline - started_at))
        await _retry_with_backoff(
            call, lambda: connection.request_completion(call, endpoint, prompt, history), timeout_seconds
        )
        call.failure, call.error, call.status = None, "", 0
    except ModelCallError as failure:
        _record_failure(call, failure)
    finally:
        call.seconds = round(time.monotonic() - started_at, 3)
    return call


def _record_failure(call: ModelCall, failure: ModelCallError) -> None:
    call.failure, call.error, call.status = failure.kind, str(failure), failure.status


async def _retry_with_backoff(call: ModelCall, request: Callable[[], Awaitable[None]], timeout_seconds: float) -> None:
    """On a timeout after a retryable failure, raise that failure instead of `FailureKind.LATE`."""
    initial_backoff = min(INITIAL_BACKOFF_SECONDS, timeout_seconds / 40)  # Scale the backoff down for a short timeout.
    last_failure = ModelCallError(FailureKind.LATE, f"No reply came within {timeout_seconds:.0f} seconds.")
    try:
        async with timeout(timeout_seconds):
            while True:
                try:
                    return await request()
                except ModelCallError as failure:
                    if failure.kind not in RETRYABLE_FAILURES or call.retries + 1 == MAX_ATTEMPTS:
                        raise
                    last_failure = failure
                _record_failure(call, last_failure)
                if last_failure.should_back_off:
                    backoff = initial_backoff * 2**call.retries * random.uniform(1, 1.25)
                    await sleep(max(backoff, last_failure.retry_after or 0))
                call.retries += 1
    except TimeoutError:
        raise last_failure from None
