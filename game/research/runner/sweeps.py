"""The `--set` and `--sweep` options of `eval` and `simulate`."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from game.common.structs import JsonStruct
from game.engines.core.constants import ConstantError, apply_config_changes

type ConstantValue = bool | int | float | str

SET_HELP = "Change a constant, as in citePot=1. Give it again for each"
SWEEP_HELP = "Play the same seeds at each value of one constant, as in citePot=0,1,2"


@dataclass(frozen=True)
class SweepPoint[ConfigT: JsonStruct]:
    """`config` has `constant` set to `value`, which was typed as `text`. Without a sweep, only `config` is set."""

    config: ConfigT
    constant: str = ""
    text: str = ""
    value: ConstantValue | None = None


def parse_assignment(option: str, text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator:
        raise ConstantError(f"{option} is {text!r}. Give NAME=VALUE, as in citePot=1.")
    return name.strip(), value.strip()


def parse_overrides(assignments: Iterable[str]) -> dict[str, str]:
    """Parse the values of `--set`. Raises `ConstantError` if two name the same constant."""
    overrides: dict[str, str] = {}
    for assignment in assignments:
        name, value = parse_assignment("--set", assignment)
        if name in overrides:
            raise ConstantError(f"--set gives {name} twice. To play several values, use --sweep {name}=V1,V2.")
        overrides[name] = value
    return overrides


def expand_sweep[ConfigT: JsonStruct](
    config: ConfigT, assignments: Iterable[str], sweep: str | None
) -> list[SweepPoint[ConfigT]]:
    """Apply `assignments` to `config`, and return a point for each distinct value in `sweep`, or one if it is None."""
    overrides = parse_overrides(assignments)
    config = apply_config_changes(config, overrides)
    if sweep is None:
        return [SweepPoint(config)]
    constant, values = parse_assignment("--sweep", sweep)
    if constant in overrides:
        raise ConstantError(f"--set and --sweep both give {constant}. Remove one.")
    points: dict[ConstantValue, SweepPoint[ConfigT]] = {}
    for text in map(str.strip, values.split(",")):
        point_config = apply_config_changes(config, {constant: text})
        value = msgspec.to_builtins(point_config)[constant]
        points.setdefault(value, SweepPoint(point_config, constant, text, value))
    return list(points.values())
