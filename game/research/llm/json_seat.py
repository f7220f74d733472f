"""A model's turn in a game that asks for one JSON reply."""

import math
import time
from collections.abc import Awaitable, Callable, Mapping

from game.engines.core.prompt import Prompt
from game.engines.core.replies import IllegalMoveError
from game.research.llm import retries
from game.research.llm.call import ChatMessage, Endpoint, ModelCall
from game.research.llm.failures import FailureKind, get_invalid_cause
from game.research.llm.parsing import parse_reply

MAX_ATTEMPTS = 2


async def allow_every_call() -> bool:
    return True


async def decide_move[MoveT](
    endpoint: Endpoint,
    prompt: Prompt,
    parse_move: Callable[[Mapping[str, object]], MoveT],
    seconds_left: float | None = None,
    may_call: Callable[[], Awaitable[bool]] = allow_every_call,
    make_call: retries.MakeCall = retries.call_model,
) -> tuple[MoveT | None, list[ModelCall]]:
    """Make up to two attempts, the second with a hint. The move is None if neither gives a legal one."""
    deadline = time.monotonic() + (math.inf if seconds_left is None else seconds_left)
    calls: list[ModelCall] = []
    messages = [ChatMessage("user", prompt.user)]
    while len(calls) < MAX_ATTEMPTS and (remaining_seconds := deadline - time.monotonic()) > 0.1 and await may_call():
        call = await make_call(ModelCall(prompt.system, messages), endpoint, prompt, seconds_left=remaining_seconds)
        calls.append(call)
        if call.reply:
            try:
                return parse_move(parse_reply(call.reply, prompt.field)), calls
            except IllegalMoveError as error:
                call.error, call.invalid = str(error), [get_invalid_cause(error)]
                messages = [
                    *messages,
                    ChatMessage("assistant", call.reply.text),
                    ChatMessage("user", f"{error} Reply again, in JSON."),
                ]
        elif call.failure and call.failure.needs_operator:
            break
        elif call.failure is FailureKind.LATE:
            messages = [ChatMessage("user", f"{prompt.user}\n\nYour first reply came too late. Answer at once.")]
    return None, calls
