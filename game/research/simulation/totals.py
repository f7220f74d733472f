"""What each player of a simulation earned, summed over episodes."""

from collections.abc import Iterable

from msgspec import Struct, field

from game.common.average import Average
from game.common.structs import JsonStruct
from game.engines.core import tidy_data
from game.engines.strips.config import SEAT_COUNT
from game.research.runner.usage import Usage
from game.research.simulation.saved_replays import SavedReplay

MEASURES = ("score", "spend", "credit", "claims", "accuracy", "win_rate", "fallbacks")


class PlayerSummary(JsonStruct):
    """Means for one player, wherever it sat. `fallbacks` counts the turns that a model failed to play."""

    policy: str
    score: float
    score_error: float | None
    spend: float
    credit: float
    claims: float
    accuracy: float
    win_rate: float
    fallbacks: float


class PlayerTotals(Struct):
    measures: dict[str, Average] = field(default_factory=lambda: dict.fromkeys(MEASURES, Average()))
    usage: Usage = field(default_factory=Usage)

    def add_episode(self, **values: float) -> None:
        for name, value in values.items():
            self.measures[name] += Average.from_value(value)

    def add(self, other: PlayerTotals) -> None:
        for name, average in other.measures.items():
            self.measures[name] += average
        self.usage.add(other.usage)

    def build_summary(self, name: str) -> PlayerSummary:
        means = {measure: average.mean for measure, average in self.measures.items()}
        return PlayerSummary(policy=name, score_error=self.measures["score"].standard_error, **means)


class SimulationTotals(Struct):
    """`players` is in entrant order. `tables` has the text of the episodes' rows, if they are exported."""

    cpu_seconds: float = 0.0
    players: list[PlayerTotals] = field(default_factory=lambda: [PlayerTotals() for _ in range(SEAT_COUNT)])
    tables: dict[str, str] = field(default_factory=lambda: dict.fromkeys(tidy_data.TABLE_NAMES, ""))
    kept: list[SavedReplay] = []

    @property
    def episode_count(self) -> int:
        return self.players[0].measures["score"].count

    def add(self, other: SimulationTotals) -> None:
        """Add `other`'s CPU time and player totals. `tables` and `kept` are not merged: the caller writes them."""
        self.cpu_seconds += other.cpu_seconds
        for player_totals, other_player_totals in zip(self.players, other.players, strict=True):
            player_totals.add(other_player_totals)


def sum_totals(parts: Iterable[SimulationTotals]) -> SimulationTotals:
    totals = SimulationTotals()
    for part in parts:
        totals.add(part)
    return totals
