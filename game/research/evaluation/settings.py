"""A run's settings. The command's options and a TOML file's keys are both made from these fields."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from game.engines.cards.config import BENCHMARK_SEED, Config
from game.research.evaluation.settings_file import read_settings_file
from game.research.llm.call import ReasoningEffort
from game.research.llm.tool_seat import DEFAULT_TEAM_MAX_CALLS
from game.research.llm.urls import redact_url
from game.research.runner.model_options import (
    Count,
    ModelOptions,
    Seconds,
    Temperature,
    build_help_meta,
    get_description,
    parse_options,
)
from game.research.runner.run_directory import RunError
from game.research.runner.sweeps import SET_HELP, SWEEP_HELP

BOT = "bot"
SHORT_OPTIONS = {"model": "m", "num_tasks": "n", "num_rollouts": "r", "max_concurrent": "c"}
OPERATIONAL_SETTINGS = ("max_concurrent", "api_key_var", "max_cost", "price")
"""Settings that cannot change a score, and so may differ when a run is continued."""
TEAM_SETTINGS = ("max_calls_per_agent", "deadline_seconds", "max_concurrent_agents")
MAX_LABEL_LENGTH = 80

StringOrList = str | list[str]
ProviderName = Literal["anthropic", "openai", "compatible"]
type PerEntrant[T] = T | list[T | None] | None
"""One value for every entrant, or a list with an item for each `-m`."""


class EntrantSettings(ModelOptions, kw_only=True):
    """One entrant's values of the settings that can differ between entrants."""

    model: str
    label: str | None = None
    strategy: str | None = None
    provider: ProviderName | None = None
    base_url: str | None = None
    api_key_var: str | None = None
    price: str | None = None


PER_ENTRANT_SETTINGS = EntrantSettings.__struct_fields__
REPEATABLE_SETTINGS = (*PER_ENTRANT_SETTINGS, "preset", "set")


def _describe_option(name: str) -> Meta:
    return build_help_meta(get_description(ModelOptions, name))


class EvalSettings(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    model: Annotated[
        StringOrList,
        build_help_meta(
            f"A provider's name for a model, your function as FILE.py:NAME, or {BOT}. Give -m again for each"
        ),
    ]
    label: Annotated[
        PerEntrant[str], build_help_meta("The entrant's name in the results. Default: the value of -m")
    ] = None
    strategy: Annotated[PerEntrant[str], build_help_meta("A file of advice for the prompt")] = None
    provider: Annotated[
        PerEntrant[ProviderName],
        build_help_meta(
            "anthropic, openai or compatible. Default: compatible with --base-url, anthropic for claude…, else openai"
        ),
    ] = None
    base_url: Annotated[PerEntrant[str], build_help_meta("The provider's address, like http://localhost:8080/v1")] = (
        None
    )
    api_key_var: Annotated[
        PerEntrant[str],
        build_help_meta("The variable that holds the key. Default: the provider's usual one; none with --base-url"),
    ] = None
    price: Annotated[PerEntrant[str], build_help_meta("IN,OUT in dollars a million tokens")] = None
    max_tokens: Annotated[PerEntrant[Count], _describe_option("max_tokens")] = None
    temperature: Annotated[PerEntrant[Temperature], _describe_option("temperature")] = None
    reasoning_effort: Annotated[PerEntrant[ReasoningEffort], _describe_option("reasoning_effort")] = None
    extra_body: Annotated[PerEntrant[dict[str, Any]], _describe_option("extra_body")] = None
    call_seconds: Annotated[PerEntrant[Seconds], _describe_option("call_seconds")] = None

    game: Annotated[str, build_help_meta("cards, strips or puzzle")] = "cards"
    num_tasks: Annotated[
        Count | None,
        build_help_meta("Cards: deals, with families interleaved (default: all). Others: seeds (Strips 20, puzzle 50)"),
    ] = None
    num_rollouts: Annotated[Count, build_help_meta("Episodes of each deal or seed")] = 1
    max_concurrent: Annotated[Count, build_help_meta("Episodes at a time")] = 128
    seed: Annotated[int, build_help_meta("Cards: the seed of the deals. Others: the first seed")] = BENCHMARK_SEED
    max_cost: Annotated[
        Annotated[float, Meta(gt=0)] | None,
        build_help_meta("Make no more calls once the run has cost this many dollars"),
    ] = None

    preset: Annotated[
        StringOrList | None,
        build_help_meta(
            "Strips and puzzle: presets, with commas between them. Default: standard, or both of the puzzle's"
        ),
    ] = None
    set: Annotated[StringOrList | None, build_help_meta(f"{SET_HELP}. Not for Cards")] = None
    sweep: Annotated[str | None, build_help_meta(f"{SWEEP_HELP}. Not for Cards")] = None
    versus: Annotated[
        bool, build_help_meta("Strips: seat the models at one table, and not each with the house bots")
    ] = False

    dataset: Annotated[
        str | None, build_help_meta("Cards: a bank's file, folder or Hub name. Default: the built-in bank")
    ] = None
    dataset_config: Annotated[str | None, build_help_meta("Cards: a Hub bank's configuration")] = None
    revision: Annotated[str | None, build_help_meta("Cards: a Hub bank's revision")] = None
    split: Annotated[str, build_help_meta("Cards: the bank's split")] = "test"
    max_turns: Annotated[int, Meta(ge=1, le=500), build_help_meta("Cards: valid plays for each seat")] = (
        Config().max_turns
    )
    hand_size: Annotated[int, Meta(ge=1, le=52), build_help_meta("Cards: cards in a hand")] = Config().hand_size
    rounds_per_rule: Annotated[Count, build_help_meta("Cards: deals of each rule")] = 1
    num_agents: Annotated[Count, build_help_meta("Cards: seats in a team")] = 1
    max_calls_per_agent: Annotated[Count, build_help_meta("Cards: in a team, model calls for each seat")] = (
        DEFAULT_TEAM_MAX_CALLS
    )
    deadline_seconds: Annotated[Seconds, build_help_meta("Cards: in a team, the time for an episode")] = 1200.0
    max_concurrent_agents: Annotated[
        Count | None, build_help_meta("Cards: seats of a team that act at once. Default: all")
    ] = None


def as_list(value: StringOrList | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def read_settings(file: Path | None, options: Mapping[str, Any]) -> EvalSettings:
    """Merge the settings in the TOML `file` with `options`, which take precedence."""
    values = read_settings_file(file, options, SHORT_OPTIONS, PER_ENTRANT_SETTINGS) if file else dict(options)
    if not values.get("model"):
        raise RunError(f"Name a model with -m. To try the benchmark with no key, use -m {BOT}.")
    values |= {name: _normalize_values(values[name]) for name in PER_ENTRANT_SETTINGS if name in values}
    settings = parse_options(values, EvalSettings)
    models = [BOT if name.strip().lower() == BOT else name.strip() for name in as_list(settings.model)]
    settings.model = models[0] if len(models) == 1 else models
    settings.game = settings.game.strip().lower()
    if settings.num_agents == 1 and (unused := [name for name in TEAM_SETTINGS if name in values]):
        raise RunError(
            f"--{unused[0].replace('_', '-')} is for a Cards team. Give --num-agents 2 or more, or leave it out."
        )
    for entrant in split_by_entrant(settings).values():
        if entrant.base_url:
            _validate_base_url(entrant.base_url)
        if (label := entrant.label) and not (label.isprintable() and label.strip() and len(label) <= MAX_LABEL_LENGTH):
            raise RunError(f"--label is {label!r}. Give one line of 1 to {MAX_LABEL_LENGTH} characters.")
    return settings


def split_by_entrant(settings: EvalSettings) -> dict[str, EntrantSettings]:
    """Return each entrant's settings by its name, in the order of `-m`."""
    model_count = len(as_list(settings.model))
    columns = {}
    for name in PER_ENTRANT_SETTINGS:
        value = getattr(settings, name)
        values = value if isinstance(value, list) else [value]
        if len(values) not in (1, model_count):
            raise RunError(
                f"Give --{name.replace('_', '-')} once, or once for each -m, with '' for a model's default. "
                f"There are {len(values)} for {model_count}."
            )
        columns[name] = values * model_count if len(values) == 1 else values
    entrants = [
        EntrantSettings(**{name: values[index] for name, values in columns.items()}) for index in range(model_count)
    ]
    names = [_derive_name(entrant, entrants) for entrant in entrants]
    for name, count in Counter(names).items():
        if count > 1:
            raise RunError(f"{name} is entered twice. Name it once, or give each -m its own --label.")
    return dict(zip(names, entrants, strict=True))


def redact_settings(settings: EvalSettings) -> EvalSettings:
    """Return a copy that is safe to store: no `base_url` in it has credentials."""
    urls = settings.base_url
    redacted = [url and redact_url(url) for url in urls] if isinstance(urls, list) else urls and redact_url(urls)
    return msgspec.structs.replace(settings, base_url=redacted)


def _derive_name(entrant: EntrantSettings, entrants: list[EntrantSettings]) -> str:
    """Without a label, a model that is entered twice is suffixed with its strategy's file name and its effort."""
    same_model = [other for other in entrants if other.model == entrant.model and not other.label]
    parts = [entrant.model]
    if entrant.strategy and len(same_model) > 1:
        parts.append(Path(entrant.strategy).stem)
    if entrant.reasoning_effort and len({other.reasoning_effort for other in same_model}) > 1:
        parts.append(entrant.reasoning_effort)
    return entrant.label or "+".join(parts)


def _normalize_values(value: object) -> object:
    """Replace each empty string with None, which selects the default, and unwrap a list of one."""
    values = [None if item == "" else item for item in (value if isinstance(value, list) else [value])]
    return values[0] if len(values) == 1 else values or None


def _validate_base_url(url: str) -> None:
    try:
        url_parts = urlsplit(url)
        if url_parts.scheme not in ("http", "https") or not url_parts.hostname or url_parts.port == 0:
            raise ValueError("It must look like http://localhost:8080/v1")
    except ValueError as error:
        # The text of a parsing error can quote part of a password.
        reason = "Percent-encode any special characters in its password" if "@" in url else error
        raise RunError(f"--base-url {redact_url(url)} is wrong. {reason}.") from None
