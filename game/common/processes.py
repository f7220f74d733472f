"""Pools of worker processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor


def create_process_pool(
    worker_count: int, *, niceness: int = 0, initializer: Callable[[], object] | None = None
) -> ProcessPoolExecutor:
    """Create a pool whose workers exit with their parent, even if it is killed. Each calls `initializer` once."""
    return ProcessPoolExecutor(
        worker_count, multiprocessing.get_context("spawn"), _initialize_worker, (niceness, initializer)
    )


def _initialize_worker(niceness: int, initializer: Callable[[], object] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(niceness)
    threading.Thread(target=_wait_for_parent_exit, daemon=True).start()
    if initializer:
        initializer()


def _wait_for_parent_exit() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
