"""The record that a run stores for each result."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping

from game.research.runner.sweeps import ConstantValue
from game.research.runner.usage import Usage


class EvalRecord(Usage, kw_only=True):
    """A line of `episodes.jsonl`: one model's result in one episode. Unless `ok`, its scores are null, never 0.

    Each game adds the fields that identify its task, and its own measures.
    """

    model: str = ""
    """The entrant's name, which is its `--label` if it has one."""
    rollout: int
    position: int = 0
    """The index of its episode in the run's start order."""
    ok: bool = False
    """False for a lost episode: every attempt failed for a reason that was not the model's own."""
    attempts: int = 1
    """One more than the number of times that the episode was lost and retried."""
    error: str | None = None
    reward: float | None = None
    trace: str = ""

    @property
    @abstractmethod
    def group(self) -> str:
        """The row of the summary to which it belongs."""

    @property
    @abstractmethod
    def unit(self) -> str:
        """The sampling unit. Results that share it are not independent."""

    @property
    @abstractmethod
    def task(self) -> Hashable:
        """The task's key, which is equal for every model, and by which results are paired."""

    @property
    @abstractmethod
    def stop_condition(self) -> str:
        """Why an episode that is `ok` ended."""

    @property
    @abstractmethod
    def title(self) -> str:
        """A human-readable name of its task."""

    @property
    def solved_at(self) -> int | None:
        """The turn in which it was solved, for a game that ends when solved."""
        return None

    @property
    def counts(self) -> Mapping[str, int]:
        """Additional counters that the summary sums."""
        return {}

    @property
    def key(self) -> Hashable:
        return self.model, self.task, self.rollout


class PresetEvalRecord(EvalRecord, kw_only=True):
    """A result on one seed of a preset. In a sweep, each value of the swept constant is a separate group."""

    preset: str
    seed: int
    sweep_constant: str = ""
    sweep_value: ConstantValue | None = None

    @property
    def group(self) -> str:
        return format_group(self.preset, self.sweep_constant, self.sweep_value)

    @property
    def task(self) -> tuple[str, int]:
        return self.group, self.seed

    @property
    def title(self) -> str:
        return f"{self.group}, seed {self.seed}"


def format_group(preset: str, constant: str, value: ConstantValue | None) -> str:
    """Return `standard`, or `standard citePot=1.5` in a sweep. It is also the key in the summary's `constants`."""
    return f"{preset} {constant}={str(value).lower().removesuffix('.0')}" if constant else preset
