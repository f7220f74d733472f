"""The settings of a model's calls that `eval` and `simulate` share. Options and TOML keys are made from the fields."""

from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta

from game.research.llm.call import DEFAULT_CALL_TIMEOUT, REASONING_EFFORTS, Endpoint, ReasoningEffort
from game.research.runner.run_directory import RunError

Count = Annotated[int, Meta(ge=1, le=1_000_000_000)]
Seconds = Annotated[float, Meta(gt=0, le=1_000_000)]
Temperature = Annotated[float, Meta(ge=0)]


def build_help_meta(text: str) -> Meta:
    return Meta(description=text)


class ModelOptions(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    max_tokens: Annotated[Count | None, build_help_meta("The most tokens in one reply, thinking included")] = None
    temperature: Annotated[Temperature | None, build_help_meta("Default: the model's")] = None
    reasoning_effort: Annotated[
        ReasoningEffort | None, build_help_meta(f"One of {', '.join(REASONING_EFFORTS)}. Default: the model's")
    ] = None
    extra_body: Annotated[dict[str, Any] | None, build_help_meta("A JSON object of fields to add to each request")] = (
        None
    )
    call_seconds: Annotated[
        Seconds | None,
        build_help_meta(f"The time limit of a call, with its retries. Default: {DEFAULT_CALL_TIMEOUT:g}"),
    ] = None

    def apply_to(self, endpoint: Endpoint) -> Endpoint:
        overrides = {
            name: value for name in ModelOptions.__struct_fields__ if (value := getattr(self, name)) is not None
        }
        return msgspec.structs.replace(endpoint, **overrides)


def get_description(struct_type: type[msgspec.Struct], name: str) -> str:
    """Return the help text that `build_help_meta` attached to the field `name` of `struct_type`."""
    (annotation,) = (field.type for field in msgspec.structs.fields(struct_type) if field.name == name)
    description: str = get_args(annotation)[-1].description
    return description


def parse_options[OptionsT: msgspec.Struct](values: dict[str, Any], struct_type: type[OptionsT]) -> OptionsT:
    """Convert `values`, which may be strings, to `struct_type`. Raises `RunError` if any is invalid."""
    if body := values.get("extra_body"):
        values = values | {"extra_body": list(map(_parse_body, body)) if isinstance(body, list) else _parse_body(body)}
    try:
        return msgspec.convert(values, struct_type, strict=False)
    except msgspec.ValidationError as error:
        raise RunError(f"A setting is wrong: {str(error).replace('$.', '')}. See --help.") from None


def _parse_body(body: object) -> object:
    try:
        return msgspec.json.decode(body, type=dict[str, Any]) if isinstance(body, str) else body
    except msgspec.DecodeError as error:
        raise RunError(f"--extra-body must be one JSON object, like '{{\"top_k\": 20}}'. {error}.") from None
