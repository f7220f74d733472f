"""Fault injection for this process's own sandbox workers."""

import signal
import time
from contextlib import contextmanager

import psutil

from game.engines.cards.judge import sandbox


def kill_workers(monkeypatch, role, kill_count, signal_number=signal.SIGKILL):
    """Kill the next `kill_count` workers that `role` checks out, once loaded. Return the growing list of their ids."""
    killed_pids, open_session = [], sandbox.WorkerPool.open_session
    pools = [sandbox._get_pool(role, pool_index) for pool_index in range(len(sandbox.POOL_TIMEOUTS))]

    @contextmanager
    def open_and_kill(pool):
        with open_session(pool) as session:
            if pool in pools and len(killed_pids) < kill_count:
                killed_pids.append(session.worker_pid)
                worker = psutil.Process(session.worker_pid)
                worker.send_signal(signal_number)
                while worker.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.001)
            yield session

    monkeypatch.setattr(sandbox.WorkerPool, "open_session", open_and_kill)
    return killed_pids
