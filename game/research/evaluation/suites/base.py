"""The part of a benchmark that is particular to one game."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar, NamedTuple

from game.common.structs import JsonStruct
from game.engines.core.contract import GameDefinition
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.settings import EvalSettings
from game.research.runner.players import Entrant, SeatPlayer
from game.research.runner.playthrough import EpisodeOptions


@dataclass(frozen=True)
class Measure:
    """A record field whose mean is reported."""

    heading: str
    format: str
    lower_bound: float = -inf
    upper_bound: float = inf
    meaning: str = ""
    """An explanation for the report, if `heading` is not sufficient."""

    def format_value(self, value: float, *, signed: bool = False) -> str:
        return format(value, f"{'+' if signed else ''}z{self.format}")


class Bounds(NamedTuple):
    """The extremes of a measure in one task. `worst` exceeds `best` where less is better, as with turns.

    A measure with no better direction, such as the publish rate, has its minimum as `worst`.
    """

    worst: float
    best: float


@dataclass(frozen=True, kw_only=True)
class Workload:
    """The calls that one episode requires of each model seat."""

    seat_count: int
    call_counts: tuple[int, ...]
    """Calls per seat for several game lengths, from a well-played game to the longest that the rules allow."""
    prompt_characters: int
    resends_history: bool
    """Each call sends the whole conversation again."""


class Suite[LineT: EvalRecord = Any](ABC):
    """Class attributes describe how to read a game's runs. An instance plays one run."""

    game: ClassVar[GameDefinition]
    record_type: ClassVar[type[EvalRecord]]
    game_settings: ClassVar[tuple[str, ...]]
    """The game-specific settings that this suite reads."""
    task_identity_keys: ClassVar[tuple[str, ...]]
    """The identity keys that must be equal in two runs for their tasks to be comparable."""
    measures: ClassVar[Mapping[str, Measure]]
    """By field, starting with `reward`."""
    group_name: ClassVar[str]
    group_name_plural: ClassVar[str]
    groups_share_units: ClassVar[bool]
    """Whether every group has the same units, so that groups can also be compared pairwise."""
    task_name: ClassVar[str]
    note: ClassVar[str]
    max_turns_setting: ClassVar[str] = ""
    """In a game that ends when it is solved, the setting that limits its turns."""
    legacy_versions: ClassVar[Mapping[str, int]] = {}
    """The versions of a run that was made before they were recorded."""
    training_settings: ClassVar[Mapping[str, object]] = {}
    """Settings that give an unlimited number of tasks, and exclude the secrets that the benchmark holds out."""
    baseline_names: ClassVar[tuple[str, ...]] = ()
    """The names of the bot that a sweep is plotted against. A sweep enters the first if `-m` gives none of them."""

    identity: Mapping[str, object]
    """What could change a score, beyond the settings."""
    conditions: EpisodeOptions

    def __init__(self, settings: EvalSettings) -> None:
        self.settings = settings

    def describe_task(self, task: LineT) -> str:
        """Return a description of `task` that is sufficient to reproduce it."""
        return task.title

    def get_seat_metrics(self, record: LineT, seat: int) -> Mapping[str, object]:
        """Return the metrics of `seat` in the scored `record`. They include `reward`."""
        return {name: getattr(record, name) for name in self.measures}

    def hide_units_from_bots(self, units: Collection[str]) -> None:
        """Prevent bots from naming the secret of any of `units`, or a secret that the settings exclude."""
        return

    @classmethod
    @abstractmethod
    def get_bounds(cls, record: LineT, identity: Mapping[str, Any]) -> Mapping[str, Bounds]:
        """Return finite bounds for each of `measures`, for `record`'s task. `identity` is `StoredRun.identity`."""

    @abstractmethod
    def iter_tasks(self, rollout: int) -> Iterator[LineT]:
        """Yield an unscored record for each task, ordered so that every prefix is an unbiased sample."""

    @abstractmethod
    def draw_setup(self, task: LineT) -> JsonStruct:
        """Create the setup of `task`. This may block, and may raise `UnplayableSecretError`."""

    @abstractmethod
    def assign_seats(self, task: LineT, entrants: Sequence[Entrant]) -> list[tuple[Entrant | None, SeatPlayer]]:
        """Return `(entrant, player)` for each seat of `task`. The entrant is None for a house bot."""

    @abstractmethod
    def score_record(self, record: LineT, match: Any, seats: Sequence[int]) -> None:
        """Populate `record` from the finished `match`, in which its model held `seats`."""

    @abstractmethod
    def estimate_workload(self, task: LineT, strategy: str) -> Workload: ...
