"""Changes a game's constants by name, with an explanatory error for an invalid change."""

from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec import inspect

from game.common.structs import JsonStruct
from game.engines.core.replies import quote_value


class ConstantError(ValueError):
    pass


class ConstantSpec(JsonStruct):
    """One constant, as its annotations describe it. `name` is its camelCase JSON name."""

    name: str
    help: str
    kind: inspect.Type

    @property
    def allowed_values_text(self) -> str:
        value_type = self.kind
        if self.choices:
            return " or ".join(self.choices)
        if isinstance(value_type, inspect.BoolType):
            return "true or false"
        if not isinstance(value_type, inspect.IntType | inspect.FloatType):
            return "text"
        noun = "a number" if isinstance(value_type, inspect.FloatType) else "a whole number"
        return (
            f"{'an even number' if value_type.multiple_of == 2 else noun} from {value_type.ge:g} to {value_type.le:g}"
        )

    @property
    def choices(self) -> list[str]:
        """The values of a `Literal` or enum constant. Empty for any other type."""
        if isinstance(self.kind, inspect.LiteralType):
            return [str(value) for value in self.kind.values]
        if isinstance(self.kind, inspect.EnumType):
            return [str(member.value) for member in self.kind.cls]
        return []

    def parse_value(self, value: object) -> object:
        """Parse a numeric string that JSON does not allow, such as `.5` or `08`. Return other values unchanged."""
        if isinstance(value, str) and isinstance(self.kind, inspect.IntType | inspect.FloatType):
            with suppress(ValueError):
                return float(value)
        return value


def get_constant_specs(config_type: type[JsonStruct]) -> dict[str, ConstantSpec]:
    type_info = inspect.type_info(config_type)
    assert isinstance(type_info, inspect.StructType)
    return {
        field.encode_name: ConstantSpec(field.encode_name, (meta.extra_json_schema or {})["description"], meta.type)
        for field in type_info.fields
        if isinstance(meta := field.type, inspect.Metadata)
    }


def apply_config_changes[Config: JsonStruct](config: Config, changes: Mapping[str, object]) -> Config:
    """Return a copy of `config` with `changes` applied. Numbers and booleans may be given as strings."""
    specs = get_constant_specs(type(config))
    for name, value in changes.items():
        if name not in specs:
            raise ConstantError(f"{quote_value(name)} is not a constant. They are: {', '.join(specs)}.")
        try:
            values = msgspec.to_builtins(config) | {name: specs[name].parse_value(value)}
            config = msgspec.convert(values, type(config), strict=False)
        except msgspec.ValidationError:
            raise ConstantError(
                f"{name} must be {specs[name].allowed_values_text}, not {quote_value(value)}."
            ) from None
    return config
