"""Creating a game's level tables. They are based on its first preset, so an admin's edits to that apply."""

from dataclasses import replace

import msgspec

from game.engines.core.contract import GameDefinition
from game.engines.registry import GAMES
from game.models import Episode, Preset
from game.services.tables import listing, progress
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import creation


def get_level_game_keys() -> set[str]:
    """Return the keys of the games in which Play now opens a level, as it still uses their first preset."""
    play_now_presets = Preset.objects.filter(play_now=True).values_list("game", "name")
    return {
        key for key, name in play_now_presets if GAMES[key].rules.levels and name == _get_first_preset_name(GAMES[key])
    }


def resume_or_create_table(identity: RequestIdentity, game: GameDefinition) -> Episode:
    """Return the unfinished table of `identity` for the Play now level or preset, or else create one.

    A game with no levels has no Play button on the front page, and its pages' buttons request a new table.
    """
    if game.key in get_level_game_keys():
        number = progress.load_level_progress(identity)[game.key].current_level.number
        return _find_unfinished_practice(identity, game, level=number) or create_level_table(identity, game, number)
    preset = creation.find_preset(game.key)
    unfinished = game.rules.levels and _find_unfinished_practice(identity, game, level=None, revision=preset.revision)
    return unfinished or creation.create_practice_table(identity, preset)


def _find_unfinished_practice(identity: RequestIdentity, game: GameDefinition, **filters: object) -> Episode | None:
    episodes = listing.get_resumable_episodes(identity).filter(game=game.key, kind=Episode.Kind.PRACTICE, fault="")
    return episodes.filter(**filters).first()


def parse_level_number(game: GameDefinition, text: str) -> int:
    valid_numbers = [str(number) for number in range(1, len(game.rules.levels) + 1)]
    if text not in valid_numbers:
        raise RequestError("unknown_level", f"{game.title} has no such level. Choose one on the Levels page.", 400)
    return int(text)


def create_level_table(identity: RequestIdentity, game: GameDefinition, number: int) -> Episode:
    """Create a table at level `number`. If the first preset was deleted or renamed, use its shipped constants."""
    level, name = game.rules.levels[number - 1], _get_first_preset_name(game)
    preset = Preset.objects.filter(game=game.key, name=name).select_related("current").first()
    base_config = preset.config if preset else game.rules.presets[name].config
    config = msgspec.convert({**msgspec.to_builtins(base_config), **level.constants}, game.rules.config_type)
    spec = creation.build_practice_spec(identity, preset or creation.find_preset(game.key), level.bots)
    return creation.create_table(replace(spec, config=config, level=number), identity)


def _get_first_preset_name(game: GameDefinition) -> str:
    return next(iter(game.rules.presets))
