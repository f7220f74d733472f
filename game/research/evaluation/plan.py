"""The episodes that a run's settings define, in start order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec

from game.research.evaluation.entrants import create_entrants
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.settings import EvalSettings, redact_settings, split_by_entrant
from game.research.evaluation.stored import FORMAT
from game.research.evaluation.suites import SUITES
from game.research.evaluation.suites.base import Suite
from game.research.runner.players import Entrant
from game.research.runner.run_directory import RunError

MAX_EPISODES = 1_000_000


@dataclass(frozen=True)
class PlannedEpisode:
    entrants: list[Entrant]
    records: list[EvalRecord]
    """One for each entrant. Its scores are None until the episode is played."""


class RunPlan:
    def __init__(self, settings: EvalSettings) -> None:
        self.settings = settings
        self.suite = create_suite(settings)
        self.entrants = create_entrants(settings, self.suite.game.players.bots)
        self.price_overrides = {
            entrant.name: entrant.endpoint.price
            for entrant in self.entrants
            if entrant.endpoint and entrant.endpoint.price
        }
        self.baseline = self._add_baseline() if settings.sweep else None
        self.episodes = list(islice(self._iter_episodes(), MAX_EPISODES + 1))
        if len(self.episodes) > MAX_EPISODES:
            raise RunError(f"The limit is {MAX_EPISODES:,} episodes in a run. Lower -n or -r.")

    @property
    def summary_header(self) -> dict[str, Any]:
        """The part of `summary.json` that is known before any episode. Each entrant has its digest."""
        settings = redact_settings(self.settings)
        return {
            "format": FORMAT,
            "settings": msgspec.to_builtins(settings),
            "entrant_settings": msgspec.to_builtins(split_by_entrant(settings)),
            "entrants": {entrant.name: entrant.digest for entrant in self.entrants},
            **self.suite.identity,
            "baseline": self.baseline,
            "note": self.suite.note,
            "planned": len(self.episodes),
        }

    def _add_baseline(self) -> str | None:
        """Return the name of the entrant that is the suite's baseline bot, adding it if there is none.

        None is added under `--versus`, where another entrant would change every game.
        """
        names = self.suite.baseline_names
        for entrant in self.entrants:
            if entrant.bot in names:
                return entrant.name
        if self.settings.versus or not names:
            return None
        self.entrants.append(Entrant(names[0], bot=names[0]))
        return names[0]

    def _iter_episodes(self) -> Iterator[PlannedEpisode]:
        """Yield every model's episode of a task before the next task, so that a partial run can be paired."""
        lineups = [self.entrants] if self.settings.versus else [[entrant] for entrant in self.entrants]
        tasks = (task for rollout in range(self.settings.num_rollouts) for task in self.suite.iter_tasks(rollout))
        task_lineups = ((task, lineup) for task in tasks for lineup in lineups)
        for position, (task, lineup) in enumerate(task_lineups):
            records = [msgspec.structs.replace(task, model=entrant.name, position=position) for entrant in lineup]
            yield PlannedEpisode(lineup, records)


def create_suite(settings: EvalSettings) -> Suite:
    if settings.game not in SUITES:
        raise RunError(f"There is no game {settings.game!r}. Choose from: {', '.join(SUITES)}.")
    defaults, suite_class = EvalSettings(model=settings.model), SUITES[settings.game]
    for game, suite in SUITES.items():
        for name in suite.game_settings:
            if name not in suite_class.game_settings and getattr(settings, name) != getattr(defaults, name):
                raise RunError(f"--{name.replace('_', '-')} is for --game {game}, and this run is of {settings.game}.")
    return suite_class(settings)
