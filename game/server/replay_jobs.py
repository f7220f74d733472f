"""Jobs that read a finished table. Their cost grows with its event count, which the request does not limit."""

from collections.abc import Callable
from functools import partial

import msgspec
from django.http import HttpRequest

from game.models import Episode
from game.server import jobs, workers
from game.services.tables import access
from game.services.tables.names import display_names
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.storage import store
from game.services.tables.table import Table, TableRoster

SECONDS_PER_EVENT = 35e-6


def load_revealed_roster(code: str) -> TableRoster:
    """Return a table's rows without reading its events. Raise `RequestError` if it is missing, unfinished or sealed."""
    episode = Episode.objects.filter(code=code).first()
    if episode and (roster := TableRoster.from_prefetched(episode)).revealed:
        return roster
    table = store.load_table(code)
    table.require_revealed()
    return table


def build_job[*Args, T](
    roster: TableRoster,
    identity: RequestIdentity,
    function: Callable[[Table, *Args], T],
    *args: *Args,
    extra_seconds: float = 0,
) -> jobs.WorkerJob[T]:
    """Build the job `function(table, *args)`, where `table` has the names that `identity` may see."""
    episode, is_masked = roster.episode, not access.can_see_nicknames(roster, identity)
    return jobs.WorkerJob(
        function=partial(_call_with_table, episode.code, is_masked, function, *args),
        key=jobs.build_key(function.__name__, episode.code, is_masked, args, tag=episode.classroom_id or ""),
        # A sign-up or the deletion of an account renames a seat without a new episode version.
        version=jobs.hash_values(episode.version, roster.names),
        cost_seconds=SECONDS_PER_EVENT * episode.event_count + extra_seconds,
        worker=workers.REPLAYS,
    )


def _call_with_table[*Args, T](code: str, is_masked: bool, function: Callable[[Table, *Args], T], *args: *Args) -> T:
    table = store.load_table(code)
    return function(display_names.mask_table(table) if is_masked else table, *args)


def get_replay_file(request: HttpRequest, code: str, identity: RequestIdentity) -> bytes:
    return jobs.get_result(request, build_job(load_revealed_roster(code), identity, _encode_replay))


def _encode_replay(table: Table) -> bytes:
    return msgspec.json.encode(table.build_replay())
