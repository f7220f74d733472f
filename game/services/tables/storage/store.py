"""Loading a table, and saving an update to it.

Updates use optimistic concurrency. Each is computed with no lock held, so a slow bot blocks no other request, and is
saved only if `Episode.version` is unchanged. On a conflict it is recomputed.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import msgspec
from cachetools import TTLCache
from django.db import transaction
from django.db.models import Count, Max, Q

from game.common.structs import JsonStruct, to_json
from game.engines.core.match import Match
from game.engines.registry import GAMES
from game.models import Episode, Event, Seat
from game.services.tables import clock, limits, notifications
from game.services.tables.errors import RequestError
from game.services.tables.names import display_names
from game.services.tables.refereeing import pausing
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.storage import raw_sql
from game.services.tables.storage.transactions import write_transaction
from game.services.tables.table import ClassProgress, Table, TableDraft, clone_match

table_cache: TTLCache[str, Table] = TTLCache(maxsize=2 * limits.MAX_UNFINISHED_TABLES, ttl=600)
"""Unfinished, sealed and class tables by code. An entry is used only after its version is validated."""
table_cache_lock = threading.Lock()
EXPENSIVE_EVENT_COUNT = 1000
expensive_codes: TTLCache[str, bool] = TTLCache(maxsize=10_000, ttl=600)
"""Finished tables with at least `EXPENSIVE_EVENT_COUNT` events. Each load replays them, so requests are queued."""


def is_expensive(code: str) -> bool:
    with table_cache_lock:
        return code in expensive_codes


def load_table(code: str) -> Table:
    with table_cache_lock:
        table = table_cache.get(code)
    if table and _is_current(table.episode):
        return _load_cross_table_state(table)
    for episode in raw_sql.select_models(Episode, "code = %s", [code]):
        return _cache_table(_read_table(episode, table))
    detail = "There is no such table. Its host may have closed it, and one that has not started in a day is removed."
    raise RequestError("not_found", detail, 404)


def iter_outdated_tables(tables: Sequence[Table]) -> Iterator[Table]:
    """Yield each of `tables` whose `version` is stale. Versions are read in one query."""
    ids = [table.episode.pk for table in tables]
    stored_versions = dict(
        raw_sql.select_rows(f"SELECT id, version FROM game_episode WHERE id IN {raw_sql.build_placeholders(ids)}", ids)
    )
    state_by_group: dict[object, Table] = {}
    for table in tables:
        episode = table.episode
        if stored_versions.get(episode.pk) != episode.version:
            yield table
        elif table.depends_on_other_tables:
            # Query cross-table state once per `(secret_group, classroom_id, rematch, done)`.
            group_key = episode.secret_group, episode.classroom_id, episode.rematch, table.done
            if group_key not in state_by_group:
                state_by_group[group_key] = _load_cross_table_state(table)
            if state_by_group[group_key].cross_table_state != table.cross_table_state:
                yield table


def replay_events(episode: Episode, setup: JsonStruct | None = None) -> tuple[JsonStruct, Match]:
    """Apply the stored events of `episode` to a new match, built from `setup` or else the stored setup."""
    setup = setup or display_names.decode_stored_setup(episode)
    return setup, _apply_missing_events(GAMES[episode.game].rules.match(setup), episode)


def load_moves(table: Table, turns: Mapping[int, int]) -> dict[int, JsonStruct | None]:
    """Return the stored moves for `turns`, a mapping of seat to turn."""
    move_rows = raw_sql.select_rows(
        "SELECT seat, turn, data FROM game_move WHERE episode_id = %s AND turn BETWEEN %s AND %s",
        [table.episode.pk, min(turns.values()), max(turns.values())],
    )
    return {
        seat: msgspec.json.decode(data, type=table.game.players.move_type) if data else None
        for seat, turn, data in move_rows
        if turns.get(seat) == turn
    }


def update_table[T](code: str, mutate: Callable[[TableDraft], T]) -> T:
    """Apply `mutate` to a draft of the table and save it. `mutate` runs again after a version conflict."""
    while True:
        draft = TableDraft.from_table(load_table(code), clock.now())
        result = mutate(draft)
        if _save_draft(draft):
            return result


@write_transaction()
def create_tables(drafts: Sequence[TableDraft]) -> None:
    """Store many new tables that have already started, in three statements."""
    for draft in drafts:
        _update_derived_fields(draft)
    Episode.objects.bulk_create(draft.episode for draft in drafts)
    for draft in drafts:
        for seat in draft.seats:
            seat.episode_id = draft.episode.pk
    Seat.objects.bulk_create(seat for draft in drafts for seat in draft.seats)
    Event.objects.bulk_create(
        Event(episode=draft.episode, number=number, data=to_json(event))
        for draft in drafts
        for number, event in enumerate(draft.match.events)
    )


def delete_if_waiting(table: Table) -> bool:
    with write_transaction():
        waiting_episodes = Episode.objects.filter(pk=table.episode.pk, status=Episode.Status.LOBBY)
        removed = bool(waiting_episodes.select_for_update() and waiting_episodes.delete()[0])
    notifications.broadcast_table_changed(table.episode.code)
    notify_dependent_tables(table.episode)
    return removed


def notify_dependent_tables(episode: Episode) -> None:
    """Broadcast a change for the tables that depend on this one: its secret group, and `rematch_of`."""
    for code in episode.get_sibling_episodes().values_list("code", flat=True):
        notifications.broadcast_table_changed(code)
    if episode.rematch_of:
        notifications.broadcast_table_changed(episode.rematch_of)


def _load_cross_table_state(table: Table) -> Table:
    """Return `table` with its cross-table state. `Episode.version` does not cover this, so every load queries it."""
    episode, rematch_status = table.episode, ""
    if episode.classroom_id and table.done:
        table = replace(table, class_progress=_load_class_progress(episode))
    if not (episode.secret_group or episode.rematch):
        return table
    if episode.rematch:
        rematch_status = Episode.objects.filter(code=episode.rematch).values_list("status", flat=True).first() or ""
    return replace(table, sealed=episode.is_sealed(), rematch_status=rematch_status)


def _load_class_progress(episode: Episode) -> ClassProgress:
    counts = Episode.objects.filter(classroom__code=episode.classroom_id).aggregate(
        tables_playing=Count("pk", filter=Q(status=Episode.Status.LIVE)), latest_game=Max("class_game", default=0)
    )
    return ClassProgress(**counts)


def _is_current(episode: Episode) -> bool:
    sql = "SELECT 1 FROM game_episode WHERE code = %s AND version = %s"
    return bool(raw_sql.select_rows(sql, [episode.code, episode.version]))


def _read_table(episode: Episode, cached: Table | None) -> Table:
    """Read a table. If `cached` is a usable earlier version, read only the events since then."""
    seats = raw_sql.select_models(Seat, "episode_id = %s ORDER BY number", [episode.pk])
    setup = display_names.build_effective_setup(episode, seats)
    if cached and cached.setup == setup and cached.episode.event_count <= episode.event_count:
        match = _apply_missing_events(clone_match(cached.match), episode)
    else:
        setup, match = replay_events(episode, setup)
    table = Table(episode=episode, seats=seats, sealed=False, setup=setup, match=match, moves={})
    if table.live:
        table.moves = load_moves(table, {seat.number: table.match.get_seat_turn(seat.number) for seat in table.seats})
    return _load_cross_table_state(table)


def _apply_missing_events(match: Match, episode: Episode) -> Match:
    """Apply to `match` the stored events that it lacks."""
    if len(match.events) < episode.event_count:
        event_rows = raw_sql.select_rows(
            "SELECT data FROM game_event WHERE episode_id = %s AND number >= %s AND number < %s ORDER BY number",
            [episode.pk, len(match.events), episode.event_count],
        )
        for event in GAMES[episode.game].records.read_events(f"[{','.join(data for (data,) in event_rows)}]"):
            match.apply(event)
    return match


def _save_draft(draft: TableDraft) -> bool:
    episode, base = draft.episode, draft.base
    new_events = draft.match.events[base.episode.event_count :]
    pairs = zip(base.seats, draft.seats, strict=True)
    seat_changes = [(new, fields) for old, new in pairs if (fields := raw_sql.get_changed_fields(old, new))]
    if not (
        new_events
        or seat_changes
        or draft.new_moves
        or draft.on_save
        or raw_sql.get_changed_fields(base.episode, episode)
    ):
        return True
    _update_derived_fields(draft)
    events = [(episode.pk, number, to_json(event)) for number, event in enumerate(new_events, base.episode.event_count)]
    moves = [(episode.pk, *move) for move in draft.new_moves]
    with write_transaction():
        if not raw_sql.update_row(
            episode, raw_sql.get_changed_fields(base.episode, episode), version=base.episode.version
        ):
            return False
        raw_sql.insert_rows("game_event (episode_id, number, data)", events)
        raw_sql.insert_rows("game_move (episode_id, turn, seat, data, seconds)", moves)
        for seat, fields in seat_changes:
            raw_sql.update_row(seat, fields)
        for write in draft.on_save:
            write()
        transaction.on_commit(lambda: _publish_draft(draft))
    return True


def _update_derived_fields(draft: TableDraft) -> None:
    """Increment the version, and recompute the episode's fields that derive from the rest of `draft`."""
    episode = draft.episode
    episode.version += 1
    episode.changed_at = draft.now
    episode.event_count = len(draft.match.events)
    episode.has_jobs = draft.live and bool(get_turn_handler(draft.game).list_jobs(draft))
    if not draft.waiting:
        episode.due_at = None if draft.done else max(draft.now, _get_next_due_time(draft))


def _get_next_due_time(draft: TableDraft) -> datetime:
    paused_at = draft.episode.paused_at
    return (
        paused_at + pausing.MAX_PAUSE_DURATION if paused_at else get_turn_handler(draft.game).get_next_due_time(draft)
    )


def _publish_draft(draft: TableDraft) -> None:
    episode = draft.episode
    _cache_table(
        Table(
            episode=episode,
            seats=draft.seats,
            sealed=draft.sealed,
            setup=draft.setup,
            match=draft.match,
            moves=draft.moves,
        )
    )
    is_due = episode.due_at == draft.now
    if is_due or episode.has_jobs:
        notifications.notify_referee(episode.code)
    if not is_due:  # Skip the broadcast if the referee is about to follow this update with a larger one.
        notifications.broadcast_table_changed(episode.code)
    if episode.status != draft.base.episode.status:
        notify_dependent_tables(episode)


def _cache_table(table: Table) -> Table:
    with table_cache_lock:
        if table.revealed and not table.episode.classroom_id:
            table_cache.pop(table.episode.code, None)
            if table.episode.event_count >= EXPENSIVE_EVENT_COUNT:
                expensive_codes[table.episode.code] = True
        else:
            table_cache[table.episode.code] = table
    return table
