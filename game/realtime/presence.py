"""Who is connected to each table, shared among processes through the cache. The monitor and attendance read it."""

import os
import socket
import time

from django.core.cache import cache

CACHE_KEY = "presence"
TTL_SECONDS = 6
PresenceByRoom = dict[str, tuple[set[int], int]]
"""By table code or room name: the seats or participants that are connected, and the number of spectators."""


def publish_presence(present: PresenceByRoom) -> None:
    """Two processes may overwrite each other's entry, but each writes again within two seconds."""
    by_process = _get_unexpired_entries()
    by_process[f"{socket.gethostname()} {os.getpid()}"] = (time.time(), present)
    cache.set(CACHE_KEY, by_process, TTL_SECONDS)


def get_merged_presence() -> PresenceByRoom:
    merged: PresenceByRoom = {}
    for _, present in _get_unexpired_entries().values():
        for code, (seats, spectator_count) in present.items():
            merged_seats, merged_count = merged.get(code, (set(), 0))
            merged[code] = (merged_seats | seats, merged_count + spectator_count)
    return merged


def _get_unexpired_entries() -> dict[str, tuple[float, PresenceByRoom]]:
    return {name: entry for name, entry in cache.get(CACHE_KEY, {}).items() if time.time() - entry[0] < TTL_SECONDS}
