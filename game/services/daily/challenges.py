"""Opening a practice table for a puzzle that a friend has played."""

from msgspec.structs import replace

from game.engines.puzzle.config import Config
from game.engines.puzzle.game import PUZZLE
from game.models import Episode, Preset
from game.services.tables import limits
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import creation, occupants


def accept_challenge(identity: RequestIdentity, config: Config, seed: int) -> Episode:
    """Return the unfinished table of `identity` for this puzzle, or create one."""
    hosted_tables = Episode.objects.filter_unfinished().filter(limits.build_host_filter(identity))
    if table := hosted_tables.filter(game=PUZZLE.key, seed=str(seed), config__catalogue=config.catalogue).first():
        return table
    presets = Preset.objects.filter(game=PUZZLE.key).select_related("current")
    matching_preset = next((preset for preset in presets if preset.config == replace(config, to_beat=0)), None)
    spec = creation.TableSpec(
        preset=matching_preset or creation.find_preset(PUZZLE.key),
        revision=matching_preset.revision if matching_preset else None,
        config=config,
        seed=seed,
        seats=[occupants.build_person_seat(identity)],
        kind=Episode.Kind.PRACTICE,
        listed=False,
        hints_allowed=True,
    )
    return creation.create_table(spec, identity)
