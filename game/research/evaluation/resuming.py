"""Resuming a run: reading its stored records, and validating a plan against them."""

from collections.abc import Iterable
from math import isclose

import msgspec

from game.research.evaluation.ledger import Charge, Ledger
from game.research.evaluation.plan import PlannedEpisode, RunPlan
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.settings import (
    OPERATIONAL_SETTINGS,
    PER_ENTRANT_SETTINGS,
    TEAM_SETTINGS,
    EvalSettings,
    redact_settings,
    split_by_entrant,
)
from game.research.evaluation.stored import StoredRun
from game.research.runner.run_directory import RunDirectory, RunError

EXTENSIBLE_SETTINGS = ("preset", "set", "sweep", "num_tasks", "num_rollouts")
"""Settings that may differ when a run is resumed, if the plan still includes every finished episode."""


def split_plan(plan: RunPlan, directory: RunDirectory) -> tuple[list[EvalRecord], list[PlannedEpisode]]:
    """Return the stored records of the planned episodes, and the episodes that are unplayed or lost.

    A lost record is retained until a retry replaces it, so that it counts even if the run stops first.
    """
    previous_run = StoredRun.read(directory.path) if directory.has_records else None
    stored_records = {record.key: record for record in previous_run.records} if previous_run else {}
    retained_records, pending = [], []
    for episode in plan.episodes:
        records = [
            record for planned_record in episode.records if (record := stored_records.pop(planned_record.key, None))
        ]
        has_all_records = len(records) == len(episode.records)
        if has_all_records:
            for record in records:
                record.position = episode.records[0].position
            retained_records += records
        if not (has_all_records and records[0].ok):
            pending.append(episode)
    if previous_run and any(record.ok for record in previous_run.records):
        _require_same_settings(plan, previous_run, has_pending=bool(pending))
    elif previous_run and previous_run.summary["settings"] != plan.summary_header["settings"]:
        retained_records = []  # No episode finished, so any setting may be corrected.
    update_record_costs(plan, retained_records)
    if any(record.ok for record in stored_records.values()):
        raise RunError(
            f"{directory.path} holds episodes that these settings leave out. "
            "Keep every -m, preset and swept value, and -n and -r at least as high, or use another --out."
        )
    return retained_records, pending


def update_record_costs(plan: RunPlan, records: Iterable[EvalRecord]) -> bool:
    """Apply `--price` to episodes that were played without it, or with another. Return whether any cost changed."""
    changed = False
    for record in records:
        if price := plan.price_overrides.get(record.model):
            previous, record.cost = record.cost, price.compute_cost(record.tokens_in, record.tokens_out)
            changed |= previous is None or not isclose(previous, record.cost)
    return changed


def open_ledger(plan: RunPlan, directory: RunDirectory) -> Ledger:
    """Releases up to 0.2.0 wrote no ledger. Their spending is read from the records and `discarded_cost`."""
    records = StoredRun.read(directory.path).records if directory.has_records else []
    charges = [
        Charge(record.model, record.tokens_in, record.tokens_out, record.cost or 0.0)
        for record in records
        if record.calls
    ]
    if directory.has_summary and (discarded_cost := directory.read_summary().get("discarded_cost")):
        charges.append(Charge("", cost=discarded_cost))
    return Ledger(directory, charges, plan.price_overrides)


def _require_same_settings(plan: RunPlan, previous_run: StoredRun, *, has_pending: bool) -> None:
    """Raise `RunError` if settings differ. Judge and prompt versions are compared only if episodes are pending."""
    header = plan.summary_header
    current_identity = {**header["settings"], **(plan.suite.identity if has_pending else {})}
    current_identity |= {key: header[key] for key in plan.suite.task_identity_keys if key in header}
    if "constants" in current_identity:  # Compare only the presets that the stored run has.
        current_identity["constants"] = {
            name: current_identity["constants"].get(name, previous_constants)
            for name, previous_constants in previous_run.identity["constants"].items()
        }
    unused = TEAM_SETTINGS if plan.settings.num_agents == 1 else ()  # Up to 0.2.0, a solo run could store them.
    previous_run.directory.require_same_settings(
        previous_run.identity,
        current_identity,
        ignored_keys=(*OPERATIONAL_SETTINGS, *EXTENSIBLE_SETTINGS, *PER_ENTRANT_SETTINGS, *unused),
    )
    previous_settings = split_by_entrant(
        redact_settings(msgspec.convert(previous_run.summary["settings"], EvalSettings))
    )
    finished_names = {record.model for record in previous_run.records if record.ok}
    for entrant in plan.entrants:
        if entrant.name not in finished_names:  # A wrong address can be corrected.
            continue
        if previous_run.summary["entrants"].get(entrant.name, entrant.digest) != entrant.digest:
            change = "before its file or an import was changed" if entrant.function else "with another strategy"
            raise RunError(f"{previous_run.directory.path} holds a run of {entrant.name} {change}. Use another --out.")
        if (previous := previous_settings.get(entrant.name)) and (
            current_settings := header["entrant_settings"].get(entrant.name)
        ):
            previous_run.directory.require_same_settings(
                msgspec.to_builtins(previous),
                current_settings if entrant.endpoint else {"model": current_settings["model"]},
                ignored_keys=(*OPERATIONAL_SETTINGS, "label", "strategy"),
            )
    if plan.settings.versus:
        previous_run.directory.require_same_settings(
            {"model": previous_run.models}, {"model": list(header["entrants"])}
        )
