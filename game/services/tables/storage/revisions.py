"""Detaching episodes from the revisions of a preset that is about to be deleted."""

from game.models import Episode, Preset
from game.services.tables.storage.transactions import write_transaction

BATCH_SIZE = 500


def detach_episodes(preset: Preset) -> None:
    """Set `Episode.revision` to null in short transactions. Call this outside any transaction.

    `on_delete` would rewrite all those rows in one, during which SQLite can store no move.
    """
    episodes = Episode.objects.filter(revision__preset=preset)
    while episode_ids := list(episodes.values_list("pk", flat=True)[:BATCH_SIZE]):
        with write_transaction():
            Episode.objects.filter(pk__in=episode_ids).update(revision=None)
