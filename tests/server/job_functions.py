"""Functions that the tests run in worker processes."""

import os
import signal
import time

from game.services.tables.errors import RequestError


def record_call(log_path, *, sleep_seconds=0, crash_count=0):
    """Append the process id to `log_path`, and return the number of calls. The first `crash_count` calls are killed."""
    with log_path.open("a") as log:
        print(os.getpid(), file=log)
    call_count = len(log_path.read_text().split())
    if call_count <= crash_count:
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(sleep_seconds)
    return call_count


def raise_request_error():
    raise RequestError("not_found", "No such thing.", 404)
