"""A suite's tasks, as verifiers lists them."""

from collections.abc import Iterator
from functools import cache
from typing import override

import msgspec
import verifiers.v1 as vf

from game.common.structs import to_json
from game.engines.cards.bank.files import BankError
from game.research.evaluation.plan import create_suite
from game.research.evaluation.settings import EvalSettings
from game.research.evaluation.suites.base import Suite
from game.research.runner.model_options import parse_options
from game.research.runner.run_directory import RunError

DEFAULTS = EvalSettings(model="")


@cache
def load_suite(settings: str) -> Suite:
    """Create the suite for `settings`, a JSON string. It is cached, since its bank may be slow to load."""
    try:
        return create_suite(parse_options(msgspec.json.decode(settings), EvalSettings))
    except (RunError, BankError) as error:
        raise SystemExit(str(error)) from None


class EleusisTaskData(vf.TaskData):
    """`settings` and `line` are JSON. The game builds the prompts, so `prompt` only names the task.

    verifiers identifies a task by the hash of its data. `identity` makes that hash depend on the bank, the judge and
    the prompt.
    """

    group: str
    settings: str
    line: str
    identity: str


class SeatState(vf.State):
    """`address` and `key` belong to the seat's endpoint. `figures` holds its metrics once the game is over."""

    address: str = ""
    key: str = ""
    figures: dict[str, float] = {}


class EleusisTask(vf.Task[EleusisTaskData, SeatState]):
    @vf.reward
    async def reward(self, trace: vf.Trace) -> float:
        return float(trace.state.figures["reward"])

    @vf.metric
    async def metrics(self, trace: vf.Trace) -> dict[str, float]:
        return {name: value for name, value in trace.state.figures.items() if name != "reward"}


class EleusisTasksetConfig(vf.TasksetConfig):
    game: str = DEFAULTS.game
    """cards or strips."""
    seed: int = DEFAULTS.seed
    """The seed of the deals, or the first seed of Strips."""
    preset: str | None = None
    """Strips: presets, with commas between them. Default: standard."""
    dataset: str | None = DEFAULTS.dataset
    """Cards: a bank's file, folder or Hub name. Default: the built-in bank."""
    dataset_config: str | None = DEFAULTS.dataset_config
    """Cards: a Hub bank's configuration."""
    revision: str | None = DEFAULTS.revision
    """Cards: a Hub bank's revision."""
    split: str = DEFAULTS.split
    """Cards: the bank's split."""
    max_turns: int = DEFAULTS.max_turns
    """Cards: valid plays for each seat."""
    hand_size: int = DEFAULTS.hand_size
    """Cards: cards in a hand."""
    rounds_per_rule: int = DEFAULTS.rounds_per_rule
    """Cards: deals of each rule."""
    num_tasks: int | None = None
    """Cards: deals (default: all). Strips: seeds (default: 20). -n chooses among these."""


class EleusisTaskset(vf.Taskset[EleusisTask, EleusisTasksetConfig]):
    @property
    def settings(self) -> str:
        values = {name: getattr(self.config, name) for name in EleusisTasksetConfig.__annotations__}
        return to_json({"model": "", **values})

    @override
    def load(self) -> Iterator[EleusisTask]:
        settings = self.settings
        suite = load_suite(settings)
        for record in suite.iter_tasks(rollout=0):
            data = EleusisTaskData(
                name="/".join(map(str, record.task)),
                prompt=record.title,
                group=record.group,
                settings=settings,
                line=to_json(record),
                identity=to_json(suite.identity),
            )
            yield EleusisTask(data, self.config.task)
