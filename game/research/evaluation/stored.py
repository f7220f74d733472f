"""A run as stored in its directory. Every reader uses this module, which supports all releases' formats."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from game.research.evaluation.records import EvalRecord, PresetEvalRecord
from game.research.evaluation.settings import EntrantSettings, EvalSettings, as_list, split_by_entrant
from game.research.evaluation.suites import SUITES
from game.research.evaluation.suites.base import Suite
from game.research.llm.urls import redact_url, redact_urls_in_text
from game.research.runner.run_directory import RunDirectory, RunError

FORMAT = "eleusis.eval.v2"
SUPPORTED_FORMATS = ("eleusis.eval.v1", FORMAT)


@dataclass
class StoredRun:
    directory: RunDirectory
    suite: type[Suite]
    summary: dict[str, Any]
    records: list[EvalRecord]
    """Every record, including those of lost episodes."""

    @classmethod
    def read(cls, path: Path) -> StoredRun:
        directory = RunDirectory(path)
        summary = directory.read_summary()
        try:
            settings = msgspec.convert(summary.get("settings"), EvalSettings)
        except msgspec.ValidationError:
            settings = None
        if not (settings and summary.get("format") in SUPPORTED_FORMATS and settings.game in SUITES):
            raise RunError(f"{path} holds no run that this version of eleusis eval can read.")
        suite, models = SUITES[settings.game], as_list(settings.model)
        records = directory.read_records(suite.record_type)
        if summary["format"] != FORMAT:  # The first format had one model, and did not keep the order of its episodes.
            for position, record in enumerate(records):
                record.model, record.position = models[0], position
        if isinstance(base_url := settings.base_url, str):  # Up to 0.2.0, it was stored with its credentials.
            settings.base_url = redact_url(base_url)
            for record in records:
                record.error = record.error and redact_urls_in_text(record.error.replace(base_url, settings.base_url))
        defaults = {"entrants": dict.fromkeys(models, ""), **suite.legacy_versions}
        return cls(directory, suite, defaults | summary | {"settings": msgspec.to_builtins(settings)}, records)

    @property
    def models(self) -> list[str]:
        return list(self.summary["entrants"])

    @property
    def max_turns(self) -> int | None:
        turns: int | None = self.summary["settings"].get(self.suite.max_turns_setting)
        return turns

    @property
    def identity(self) -> dict[str, Any]:
        """The settings, and the hashes and versions that go with them."""
        versions = {key: value for key, value in self.summary.items() if key.endswith("_version")}
        hashes = {key: self.summary[key] for key in self.suite.task_identity_keys if key in self.summary}
        return {**self.summary["settings"], **versions, **hashes}

    def get_model_identity(self, model: str) -> dict[str, Any]:
        """Return `identity`, with `model`'s own value of each setting that can differ between entrants."""
        entrants = split_by_entrant(msgspec.convert(self.summary["settings"], EvalSettings))
        # A sweep's baseline is entered without `-m`, and so has no settings.
        return self.identity | msgspec.structs.asdict(entrants.get(model) or EntrantSettings(model=model))

    @cached_property
    def counted_records(self) -> list[EvalRecord]:
        """The records before the first interrupted episode. Later ones are biased towards fast episodes."""
        ended_positions = {record.position for record in self.records}
        first_gap = next(position for position in range(len(ended_positions) + 1) if position not in ended_positions)
        return [record for record in self.records if record.position < first_gap]

    def list_model_records(self, model: str) -> list[EvalRecord]:
        return [record for record in self.counted_records if record.model == model]

    @cached_property
    def task_settings(self) -> dict[str, Any]:
        """The settings that are part of every task. Under `--versus`, they include the entrants."""
        identity = self.identity
        lineup = tuple(
            (name, digest, self.get_model_identity(name)["model"]) for name, digest in self.summary["entrants"].items()
        )
        return {
            "game": identity["game"],
            "versus": lineup if identity["versus"] else False,
            **{key: identity.get(key) for key in self.suite.task_identity_keys if key != "constants"},
        }

    def get_task_key(self, record: EvalRecord) -> Hashable:
        """Return a key that is equal for two records, of any runs, if and only if they have the same task.

        A preset is identified by its constants, since `--set` changes those and keeps its name.
        """
        task = (
            (self._constants_keys[record.group], record.seed) if isinstance(record, PresetEvalRecord) else record.task
        )
        return *self.task_settings.values(), task

    @cached_property
    def _constants_keys(self) -> dict[str, Hashable]:
        constants = self.summary["constants"]
        return {group: frozenset(values.items()) for group, values in constants.items()}
