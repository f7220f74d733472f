"""Presets, models and policies by name, for a command that also works where there is no site."""

from pathlib import Path

from django.core.management import CommandError
from django.db import DatabaseError, connection

from game.common.structs import JsonStruct
from game.engines.core.contract import GameDefinition
from game.models import LanguageModel, Policy, Preset
from game.research.runner.functions import BotFile
from game.research.runner.players import Entrant


def find_preset(game: GameDefinition, name: str) -> tuple[str, JsonStruct]:
    """Return a preset's constants, with a name that says whether they are an admin's."""
    presets_by_name: dict[str, tuple[str, JsonStruct]] = {
        key: (key, shipped.config) for key, shipped in game.rules.presets.items()
    }
    try:
        stored_presets = list(Preset.objects.filter(game=game.key).select_related("current")) if _has_database() else []
    except DatabaseError as error:
        raise CommandError(f"Cannot read the site's presets ({error}). Check DATABASE_URL, or unset it.") from None
    for preset in stored_presets:
        if presets_by_name.get(preset.name) != (preset.name, preset.config):
            presets_by_name[preset.name.lower()] = (f"{preset} (this site's {preset.revision})", preset.config)
    if name.lower() not in presets_by_name:
        raise CommandError(f"There is no preset {name!r}. Choose from: {', '.join(presets_by_name)}.")
    return presets_by_name[name.lower()]


def find_entrant(game: GameDefinition, name: str) -> Entrant:
    if name in game.players.bots:
        return Entrant(name)
    if function := BotFile.from_specifier(name):
        return Entrant(name, function=function)
    try:
        if _has_database() and (entrant := _find_stored_entrant(name)):
            return entrant
    except DatabaseError as error:
        raise CommandError(f"Cannot read the site's models ({error}). Run eleusis migrate.") from None
    bots = ", ".join(game.players.bots)
    raise CommandError(
        f"{name!r} is not a bot, a function (FILE.py:NAME), a policy (OWNER/NAME) or a model (model:NAME). "
        f"The bots are {bots}."
    )


def _find_stored_entrant(name: str) -> Entrant | None:
    if model := LanguageModel.objects.filter(name=name.removeprefix("model:")).first():
        return Entrant(name, model.endpoint)
    owner, _, policy_name = name.removeprefix("policy:").rpartition("/")
    policies = Policy.objects.filter(name=policy_name)
    matches = list(policies.filter(owner__username__iexact=owner) if owner else policies)
    return (
        Entrant(name, matches[0].model.endpoint, matches[0].strategy)
        if len(matches) == 1 and matches[0].model
        else None
    )


def _has_database() -> bool:
    """Look for the file first, since connecting to SQLite would create it."""
    exists = connection.vendor != "sqlite" or Path(connection.settings_dict["NAME"]).exists()
    return exists and Preset._meta.db_table in connection.introspection.table_names()
