"""Exporting finished episodes as tidy data, in batches of `BATCH_SIZE`."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import msgspec
from django.db.models import QuerySet

from game.engines.core import tidy_data
from game.engines.registry import GAMES
from game.models import Episode, Seat
from game.services.tables.storage import store

BATCH_SIZE = 100


def stream_export(episodes: QuerySet[Episode], table_name: str, file_format: str) -> Iterator[str]:
    """Yield the export in chunks. Each batch is a separate query, so a slow download holds no transaction."""
    column_names = tidy_data.list_columns(
        table_name, [game for key, game in GAMES.items() if episodes.filter(game=key).exists()]
    )
    yield tidy_data.format_header(file_format, column_names)
    iter_rows = {"episodes": _iter_episode_rows, "seats": _iter_seat_rows, "moves": _iter_move_rows}[table_name]
    episodes, last_pk = episodes.select_related(None).select_related("revision").order_by("pk"), 0
    while batch := list(episodes.filter(pk__gt=last_pk)[:BATCH_SIZE]):
        yield tidy_data.serialize_rows(file_format, column_names, iter_rows(batch))
        last_pk = batch[-1].pk


def _iter_episode_rows(batch: list[Episode]) -> Iterator[tidy_data.ExportRow]:
    for episode in batch:
        metadata = {
            "episode": episode.code,
            "game": episode.game,
            "preset": episode.preset_name,
            "revision": _get_revision_number(episode),
            "kind": episode.kind,
            "ended": f"{episode.changed_at:%Y-%m-%dT%H:%M:%SZ}",
            "ending": episode.ending,
            "seed": episode.seed,
        }
        yield tidy_data.build_episode_row(GAMES[episode.game], metadata, _get_constants(episode), episode.results or {})


def _iter_seat_rows(batch: list[Episode]) -> Iterator[tidy_data.ExportRow]:
    for episode, players in _pair_with_players(batch):
        yield from tidy_data.iter_seat_rows(episode.code, GAMES[episode.game], episode.results or {}, players)


def _iter_move_rows(batch: list[Episode]) -> Iterator[tidy_data.ExportRow]:
    for episode, players in _pair_with_players(batch):
        _, match = store.replay_events(episode)
        yield from tidy_data.iter_move_rows(episode.code, GAMES[episode.game], match, players)


def _get_revision_number(episode: Episode) -> int | None:
    return episode.revision.number if episode.revision and episode.preset_name != Episode.CUSTOM_PRESET_NAME else None


def _get_constants(episode: Episode) -> tidy_data.ExportRow:
    """Return `episode.config`, with defaults for constants that were added after it was played."""
    return {**_get_default_constants(episode.game), **episode.config}


@cache
def _get_default_constants(game: str) -> tidy_data.ExportRow:
    return dict(msgspec.to_builtins(GAMES[game].rules.config_type()))


def _pair_with_players(batch: list[Episode]) -> list[tuple[Episode, list[tidy_data.ExportedPlayer]]]:
    players = defaultdict(list)
    seats = Seat.objects.filter(episode__in=batch).order_by("episode", "number")
    for episode, *fields in seats.values_list("episode", *tidy_data.ExportedPlayer._fields):
        players[episode].append(tidy_data.ExportedPlayer(*fields))
    return [(episode, players[episode.pk]) for episode in batch]
