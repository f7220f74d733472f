"""Write transactions, serialized within the process on SQLite."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import OperationalError, connection, transaction

write_lock = threading.RLock()


@contextmanager
def write_transaction() -> Iterator[None]:
    """Open a transaction. On SQLite, first acquire `write_lock` to serialize this process's writers.

    SQLite does not queue writers. A blocked one sleeps and retries, so under load it can starve for many seconds.
    """
    with ExitStack() as stack:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            # If another process locks the database, each queued writer blocks in turn, so this needs a timeout too.
            if not write_lock.acquire(timeout=connection.settings_dict["OPTIONS"]["timeout"]):
                raise OperationalError("database is locked")
            stack.callback(write_lock.release)
        with transaction.atomic():
            yield
