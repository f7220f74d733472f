"""Building a run's entrants from its settings."""

from collections.abc import Collection, Mapping
from math import isfinite
from pathlib import Path

from game.research.evaluation.settings import BOT, PER_ENTRANT_SETTINGS, EntrantSettings, EvalSettings, split_by_entrant
from game.research.llm.call import Endpoint, Price
from game.research.llm.providers import check_base_url
from game.research.runner.functions import BotFile
from game.research.runner.players import Entrant
from game.research.runner.run_directory import RunError


def create_entrants(settings: EvalSettings, bots: Collection[str]) -> list[Entrant]:
    settings_by_name = split_by_entrant(settings)
    entrants = [
        _create_entrant(name, entrant_settings, {BOT, *bots}) for name, entrant_settings in settings_by_name.items()
    ]
    _reject_unused_options(settings_by_name, [entrant.name for entrant in entrants if entrant.endpoint])
    addresses = {(entrant.endpoint.base_url or entrant.endpoint.provider) for entrant in entrants if entrant.endpoint}
    if isinstance(settings.api_key_var, str) and isinstance(settings.base_url, list) and len(addresses) > 1:
        raise RunError(
            f"The key in {settings.api_key_var} would be sent to {len(addresses)} addresses. "
            "Give --api-key-var once for each -m, with '' for a model's default."
        )
    return entrants


def _reject_unused_options(settings_by_name: Mapping[str, EntrantSettings], model_names: Collection[str]) -> None:
    """Raise `RunError` for a value that only bots and functions were given."""
    for option in PER_ENTRANT_SETTINGS:
        if option in ("model", "label"):
            continue
        used_values = [None, *(getattr(settings_by_name[name], option) for name in model_names)]
        for name, settings in settings_by_name.items():
            if getattr(settings, option) not in used_values:
                advice = "Give '' in its position." if model_names else "Leave it out."
                raise RunError(f"--{option.replace('_', '-')} is for a language model, and {name} is not one. {advice}")


def _create_entrant(name: str, settings: EntrantSettings, bots: Collection[str]) -> Entrant:
    if name in bots and name != settings.model:
        raise RunError(f"--label {name} is the name of a bot. Choose another.")
    if settings.model in bots:
        return Entrant(name, bot=settings.model)
    if function := BotFile.from_specifier(settings.model):
        return Entrant(name, function=function)
    return Entrant(name, _create_endpoint(settings), _read_strategy(settings.strategy))


def _create_endpoint(settings: EntrantSettings) -> Endpoint:
    if settings.provider == "compatible" and not settings.base_url:
        raise RunError(f"An OpenAI-compatible provider needs --base-url, and {settings.model} has none.")
    hosted_provider = "anthropic" if settings.model.startswith("claude") else "openai"
    endpoint = Endpoint(
        provider=settings.provider or ("compatible" if settings.base_url else hosted_provider),
        model=settings.model,
        base_url=settings.base_url or "",
        key_variable=settings.api_key_var or "",
        price=_parse_price(settings.price) if settings.price else None,
    )
    check_base_url(endpoint)
    return settings.apply_to(endpoint)


def _parse_price(text: str) -> Price:
    try:
        input_price, output_price = (float(part.strip().removeprefix("$")) for part in text.split(","))
        if min(input_price, output_price) < 0 or not isfinite(input_price + output_price):
            raise ValueError
    except ValueError:
        raise RunError(f"--price is {text!r}. Give dollars a million tokens in and out, like 1.25,10.") from None
    return Price(input=input_price, output=output_price)


def _read_strategy(file: str | None) -> str:
    try:
        return Path(file).read_text("utf-8-sig").strip() if file else ""
    except (OSError, UnicodeError) as error:
        raise RunError(f"The strategy {file} cannot be read as UTF-8 text: {error}") from None
