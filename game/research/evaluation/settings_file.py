"""Reading a run's TOML file into the flat values that the command's options would give."""

import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from game.research.runner.run_directory import RunError
from game.research.runner.sweeps import parse_overrides


def read_settings_file(
    file: Path, options: Mapping[str, Any], short_names: Mapping[str, str], per_entrant: Collection[str]
) -> dict[str, Any]:
    """Return the values in `file`, overridden by `options`. `-m` replaces the `[[model]]` tables whole."""
    try:
        document = tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise RunError(f"{file} cannot be read as TOML: {error}") from None
    values = _normalize_keys(document, {short: name for name, short in short_names.items()})
    models = values.get("model")
    if "model" not in options and isinstance(models, list) and any(isinstance(model, dict) for model in models):
        values |= _flatten_model_tables(models, values, per_entrant)
    merged = values | dict(options)
    if "set" in values and "set" in options:
        from_file = values["set"] if isinstance(values["set"], list) else [values["set"]]
        overrides = parse_overrides(map(str, from_file)) | parse_overrides(options["set"])
        merged["set"] = [f"{name}={value}" for name, value in overrides.items()]
    return merged


def _normalize_keys(table: Mapping[str, Any], aliases: Mapping[str, str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = aliases.get(key, key.lower().replace("-", "_"))
        if name in values:
            raise RunError(f"The settings file gives {name} twice, once as {key}. Remove one.")
        values[name] = value
    return values


def _flatten_model_tables(
    models: list[Any], defaults: Mapping[str, Any], per_entrant: Collection[str]
) -> dict[str, list[Any]]:
    """Return a list for each key that any table has. A table that lacks the key takes its value in `defaults`."""
    aliases = {"name": "model"}
    tables = [_normalize_keys(model, aliases) if isinstance(model, dict) else {"model": model} for model in models]
    for table in tables:
        if "model" not in table:
            raise RunError("Each [[model]] table needs a name.")
        if unknown := table.keys() - set(per_entrant):
            raise RunError(
                f"{min(unknown)} is not a setting of one model. A setting of the whole run goes above the first "
                "[[model]] table."
            )
    keys = {key for table in tables for key in table}
    for key in keys - {"model"}:
        if isinstance(defaults.get(key), list):
            raise RunError(f"{key} is both a list and a key of a [[model]] table. Remove one.")
    return {key: [table.get(key, defaults.get(key)) for table in tables] for key in keys}
