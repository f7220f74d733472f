"""Runs rules in pydantic-monty's worker processes. No rule is ever run by this process's own interpreter.

Work runs in batches, in three pools. Pool 0 has 24 workers and a 5 ms CPU timeout. A batch that times out is retried in
the next pool, which has one worker for every two cores, so slow code queues only behind other slow code. Budgets count
the worker's CPU time, never the time spent waiting. Secrets and hypotheses have separate pools.
"""

import atexit
import os
import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING, Any, Self

from game.engines.cards.deck import DECK, CardMask, EncodedLine
from game.engines.cards.judge.language import RuleCodeError, RuleProgram
from game.engines.cards.judge.prelude import PRELUDE
from game.engines.core.match import SandboxError

if TYPE_CHECKING:
    from pydantic_monty import MontySession

POOL_TIMEOUTS = (0.005, 0.05, 0.5)
"""The CPU seconds that one batch may use in each pool."""
FIRST_POOL_WORKERS = 24
FIRST_POOL_CPU_BUDGET = 0.5
"""An interpreter that has used this many CPU seconds in total moves from pool 0 to pool 1."""
TOTAL_CPU_BUDGET = 60
"""The CPU seconds that all of an interpreter's batches may use."""
WORKER_REPLY_TIMEOUT = 600
"""A worker that has not replied in this many seconds is treated as hung, and is replaced."""
MAX_ATTEMPTS = 2 * FIRST_POOL_WORKERS
"""For one batch. Every idle worker may have been killed, and each is detected only when it is used."""
EXTERNAL_SIGNAL = re.compile(r"\bSIG(KILL|TERM|INT|HUP|QUIT|USR[12])\b")
"""Signals that sandboxed code cannot cause. `MontyCrashedError` gives the signal only in its message."""
MAX_ABORTS = 5
"""A batch that crashes this many workers in any other way, such as a stack overflow, is the cause of the crashes."""
MAX_MEMORY_BYTES = 32 << 20
MAX_RECURSION_DEPTH = 600
MAX_BATCH_CARDS = 500
"""The limit on the total length of a batch's lines. Each line counts 10 extra, for call overhead."""
MAX_BATCH_PLAYS = 52
TIMEOUT_MESSAGE = "The rule takes too long."
POOL_CREATION_LOCK = threading.Lock()


class CodeRole(Enum):
    SECRET = auto()
    HYPOTHESIS = auto()


class UnrunnableCodeError(RuleCodeError):
    """Code that exceeded a budget, or that the sandbox's interpreter does not support."""


class PoolBusyError(Exception):
    """The code needs a pool whose workers are all in use, and the caller set `blocking` to False."""


class WorkerPool:
    """A pool of workers, and a snapshot of an interpreter that has run `PRELUDE`."""

    def __init__(self, pool_index: int) -> None:
        from pydantic_monty import Monty

        self._pool_index = pool_index
        self._worker_count = max(1, (os.cpu_count() or 1) // 2) if pool_index else FIRST_POOL_WORKERS
        self._checkout_tokens: set[object] = set()
        self._pool = Monty(
            max_processes=self._worker_count,
            request_timeout=WORKER_REPLY_TIMEOUT,
            execution_clock="cpu" if sys.platform == "linux" else "wall",
            feed_duration_limit_grace=0.2,
        ).__enter__()
        atexit.register(self._pool.__exit__, None, None, None)
        with self._pool.checkout(os_policy={"process_time": "elapsed"}) as session:
            for source in PRELUDE:
                session.feed_run(source)
            self._snapshot = session.dump()

    @property
    def is_full(self) -> bool:
        return len(self._checkout_tokens) >= self._worker_count

    @contextmanager
    def open_session(self) -> Iterator[MontySession]:
        """Wait for a worker, and yield a session restored from the snapshot."""
        self._checkout_tokens.add(token := object())
        try:
            with self._pool.checkout(
                limits={
                    "max_feed_duration_secs": POOL_TIMEOUTS[self._pool_index],
                    "max_memory": MAX_MEMORY_BYTES,
                    "max_recursion_depth": MAX_RECURSION_DEPTH,
                },
                os_policy={"process_time": "elapsed"},
            ) as session:
                session.load_session(self._snapshot)
                yield session
        finally:
            self._checkout_tokens.remove(token)


@cache
def _get_pool(role: CodeRole, pool_index: int) -> WorkerPool:
    return WorkerPool(pool_index)


class Interpreter:
    """A new sandbox interpreter loaded with `source`. Use it as a context manager, from one thread.

    If `blocking` is False, it raises `PoolBusyError` instead of queueing for any pool after pool 0.
    """

    def __init__(self, source: str, role: CodeRole, *, pool_index: int = 0, blocking: bool = True) -> None:
        self._source = source
        self._role = role
        self._pool_index = pool_index
        self._blocking = blocking
        self._cpu_seconds = 0.0
        self._session: MontySession | None = None
        self._checkout = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._release()

    def run(self, batch: str, **inputs: object) -> Any:
        """Evaluate `batch`. Raise `UnrunnableCodeError` if the code fails, or `SandboxError` if the workers fail."""
        from pydantic_monty import MontyCrashedError, MontyError

        abort_count = 0
        for _ in range(MAX_ATTEMPTS):
            started_at = time.monotonic()
            try:
                return self._execute_batch(batch, inputs)
            except MontyError as error:
                is_loaded = self._session is not None
                self._release()
                is_crash = isinstance(error, MontyCrashedError)
                if getattr(error, "timed_out", False) or isinstance(error.exception(), TimeoutError):
                    if is_crash and time.monotonic() - started_at >= WORKER_REPLY_TIMEOUT:
                        raise SandboxError(f"A sandbox worker gave no reply in {WORKER_REPLY_TIMEOUT} s.") from error
                    if self._pool_index < len(POOL_TIMEOUTS) - 1:
                        self._pool_index += 1
                    elif is_loaded:
                        raise UnrunnableCodeError(TIMEOUT_MESSAGE) from None
                elif is_loaded and is_crash:
                    abort_count += not EXTERNAL_SIGNAL.search(str(error))
                    if abort_count == MAX_ABORTS:
                        raise UnrunnableCodeError("The rule crashes the sandbox.") from None
                elif is_loaded and isinstance(error.exception(), MemoryError):
                    raise UnrunnableCodeError("The rule needs too much memory.") from None
                elif is_loaded:
                    raise UnrunnableCodeError(f"The sandbox cannot run this: {str(error)[:200]}") from None
        raise SandboxError(f"The sandbox's workers failed {MAX_ATTEMPTS} times in a row, so there is no verdict.")

    def _execute_batch(self, batch: str, inputs: dict[str, object]) -> Any:
        if self._cpu_seconds > TOTAL_CPU_BUDGET:
            raise UnrunnableCodeError(TIMEOUT_MESSAGE)
        code = f"_began = _process_time()\n({batch}), _process_time() - _began"
        if self._session is None:
            with POOL_CREATION_LOCK:
                pool = _get_pool(self._role, self._pool_index)
            if self._pool_index and pool.is_full and not self._blocking:
                raise PoolBusyError
            self._session = self._checkout.enter_context(pool.open_session())
            code = f"{self._source}\n{code}"
        result, cpu_seconds = self._session.feed_run(code, inputs=inputs)
        self._cpu_seconds += cpu_seconds
        if self._cpu_seconds > FIRST_POOL_CPU_BUDGET:
            self._pool_index = max(self._pool_index, 1)
        if self._pool_index:  # Release the worker after each batch, so that queued code can run.
            self._release()
        return result

    def _release(self) -> None:
        self._session = None
        self._checkout.close()


class RuleRunner(Interpreter):
    """Runs one rule. Where the rule raises, the result is the error message."""

    def __init__(self, program: RuleProgram, role: CodeRole, *, blocking: bool = True) -> None:
        super().__init__(program.source, role, blocking=blocking)
        self._program = program
        self._mask_cache: dict[object, CardMask | str] = {}

    def compute_verdicts(self, plays: Sequence[tuple[EncodedLine, int]]) -> list[bool | str]:
        """Return the rule's verdict for each pair of line and card index in `plays`."""
        verdicts: list[bool | str] = []
        for start in range(0, len(plays), MAX_BATCH_PLAYS):
            batch = list(plays[start : start + MAX_BATCH_PLAYS])
            verdicts += self.run("[_verdict(_rule, *play) for play in _plays]", _plays=batch)
        return verdicts

    def is_always_none(self, lines: Sequence[EncodedLine]) -> bool:
        """Return whether the rule returns None for all 52 cards after each of `lines`."""
        return all(self.run("_returns_only_none(_rule, _line)", _line=line) for line in lines)

    def iter_masks(self, lines: Iterable[EncodedLine]) -> Iterator[CardMask | str]:
        """Yield the mask after each of `lines`. Batches start small and run lazily, so stopping early is cheap."""
        pending_keys: list[object] = []
        batch: dict[object, EncodedLine] = {}
        batch_size, size_limit = 0, MAX_BATCH_CARDS // 16
        for line in lines:
            pending_keys.append(cache_key := self._program.lookback.get_cache_key(line))
            if cache_key not in self._mask_cache and cache_key not in batch:
                batch[cache_key] = line
                batch_size += len(line) + 10
            if batch_size >= size_limit:
                yield from self._resolve_masks(batch, pending_keys)
                pending_keys, batch, batch_size, size_limit = [], {}, 0, min(4 * size_limit, MAX_BATCH_CARDS)
        yield from self._resolve_masks(batch, pending_keys)

    def _resolve_masks(self, batch: dict[object, EncodedLine], pending_keys: list[object]) -> list[CardMask | str]:
        if batch:
            masks = self.run(self._build_masks_expression(), _lines=list(batch.values()))
            self._mask_cache.update(zip(batch, masks, strict=True))
        return [self._mask_cache[cache_key] for cache_key in pending_keys]

    def _build_masks_expression(self) -> str:
        if not self._program.traits:
            return f"[_mask(_rule, line, {_can_mutate_line(self._program)}) for line in _lines]"
        trait_tables = ", ".join(f"_sharing(lambda card: {trait})" for trait in self._program.traits)
        return f"[_mask_by_traits(_rule, line, sharing) for sharing in [[{trait_tables}]] for line in _lines]"


def evaluate_programs(programs: Sequence[RuleProgram], line: EncodedLine) -> list[CardMask | str | UnrunnableCodeError]:
    """Return each program's mask after `line`. Where one raises, the result is the error message."""
    programs_per_batch = max(1, MAX_BATCH_CARDS // (len(line) + 10))
    masks: list[CardMask | str | UnrunnableCodeError] = []
    for start in range(0, len(programs), programs_per_batch):
        batch = programs[start : start + programs_per_batch]
        masks += _run_programs(batch, [f"_mask(_rule, _line, {_can_mutate_line(program)})" for program in batch], line)
    return masks


def try_openings(
    programs: Sequence[RuleProgram], length: int
) -> Iterator[tuple[EncodedLine, str] | UnrunnableCodeError]:
    """Build a mainline of up to `length` cards under each program. Yield it with the error that ended it, or ""."""
    # A stride of 15 visits every card and changes both suit and rank, so an accepted card is found quickly.
    card_order = bytes(15 * step % len(DECK) for step in range(len(DECK)))
    for start in range(0, len(programs), MAX_BATCH_PLAYS):
        batch = programs[start : start + MAX_BATCH_PLAYS]
        for result in _run_programs(batch, [f"_opening(_rule, {length}, _line)"] * len(batch), card_order):
            yield result if isinstance(result, UnrunnableCodeError) else (bytes(result[0]), result[1])


def _run_programs(programs: Sequence[RuleProgram], calls: Sequence[str], line: EncodedLine) -> Iterator[Any]:
    """Evaluate each program's call in one batch. If the batch fails, run each alone to isolate the failures."""
    statements = [f"{program.source}\n_answers.append({call})\n" for program, call in zip(programs, calls, strict=True)]
    try:
        with Interpreter(f"_answers = []\n{''.join(statements)}", CodeRole.SECRET, pool_index=1) as interpreter:
            results = interpreter.run("_answers", _line=line)
    except UnrunnableCodeError as error:
        if len(programs) == 1:
            yield error
            return
        for program, call in zip(programs, calls, strict=True):
            yield from _run_programs([program], [call], line)
    else:
        yield from results


def _can_mutate_line(program: RuleProgram) -> bool:
    return program.lookback.depth is None
