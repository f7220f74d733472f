"""The limit on open sockets and waiting requests, which each process counts for itself."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from game.services.tables.errors import RequestError
from game.services.tables.limits import MAX_CONNECTIONS_PER_ADDRESS

connection_counts: Counter[str] = Counter()


@contextmanager
def track_connection(address: str) -> Iterator[None]:
    if settings.LIMITS and connection_counts[address] >= MAX_CONNECTIONS_PER_ADDRESS:
        detail = f"The limit is {MAX_CONNECTIONS_PER_ADDRESS} open sockets and waiting requests from one address."
        raise RequestError("too_many_connections", detail, 429)
    connection_counts[address] += 1
    try:
        yield
    finally:
        connection_counts[address] -= 1
        if not connection_counts[address]:
            del connection_counts[address]
