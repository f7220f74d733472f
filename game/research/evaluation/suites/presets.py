"""The base of the suites whose task is a seed under a preset's constants, which `--set` and `--sweep` can change."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, cast

import msgspec

from game.common.structs import JsonStruct
from game.research.evaluation.records import PresetEvalRecord, format_group
from game.research.evaluation.settings import EvalSettings, as_list
from game.research.evaluation.suites.base import Suite
from game.research.runner.run_directory import RunError
from game.research.runner.sweeps import SweepPoint, expand_sweep


class PresetSuite[LineT: PresetEvalRecord, ConfigT: JsonStruct](Suite[LineT]):
    task_identity_keys = ("constants",)
    group_name, group_name_plural = "preset", "presets"
    default_presets: ClassVar[Sequence[str]]
    default_seed_count: ClassVar[int]
    prompt_version: ClassVar[int]

    def __init__(self, settings: EvalSettings) -> None:
        super().__init__(settings)
        presets = self.game.rules.presets
        self.points: list[tuple[str, SweepPoint[Any]]] = [
            (name, point)
            for name in self._parse_preset_names()
            for point in expand_sweep(presets[name].config, as_list(settings.set), settings.sweep)
        ]
        self.configs: dict[str, ConfigT] = {
            format_group(name, point.constant, point.value): point.config for name, point in self.points
        }
        """By `PresetEvalRecord.group`."""
        self.identity = {"constants": msgspec.to_builtins(self.configs), "prompt_version": self.prompt_version}

    def iter_tasks(self, rollout: int) -> Iterator[LineT]:
        record_type, first_seed = cast(type[LineT], self.record_type), self.settings.seed
        for seed in range(first_seed, first_seed + (self.settings.num_tasks or self.default_seed_count)):
            for preset, point in self.points:
                yield record_type(
                    preset=preset, seed=seed, rollout=rollout, sweep_constant=point.constant, sweep_value=point.value
                )

    def _parse_preset_names(self) -> list[str]:
        """Each value of `--preset` may be several names, separated by commas."""
        values = as_list(self.settings.preset) or self.default_presets
        names = [name.strip().lower() for value in values for name in value.split(",")]
        for name in names:
            if name not in self.game.rules.presets:
                raise RunError(f"There is no preset {name!r}. Choose from: {', '.join(self.game.rules.presets)}.")
        return list(dict.fromkeys(names))
