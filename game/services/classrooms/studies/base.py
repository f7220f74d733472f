"""The interface that a game implements to be played in a class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from game.engines.core.contract import GameDefinition
from game.engines.core.outcomes import Outcome
from game.engines.core.tidy_data import ExportRow


@dataclass(frozen=True, kw_only=True)
class StudyMeasure:
    """A column of `seats` that the debrief compares."""

    column: str
    title: str
    unit: str
    format_value: Callable[[float], str]
    difference_unit: str = ""
    """The unit suffix of a formatted difference."""
    minimum: float = float("-inf")
    get_maximum: Callable[[Any], float] = lambda config: float("inf")
    """Return the largest possible value under a treatment's constants."""

    @classmethod
    def from_share(cls, column: str, title: str, unit: str) -> StudyMeasure:
        return cls(
            column=column,
            title=title,
            unit=unit,
            format_value=format_percent,
            difference_unit=" points",
            minimum=0,
            get_maximum=lambda _: 1,
        )


@dataclass(frozen=True, kw_only=True)
class StudyCurve:
    """A share that the debrief follows through a game."""

    title: str
    step: str
    unit: str
    get_point: Callable[[ExportRow, ExportRow], tuple[int, bool] | None]
    """Given a row of `moves` and the constants, return its step and whether it counts for the share, if it applies."""


@dataclass(frozen=True, kw_only=True)
class Study:
    game: GameDefinition
    default_treatments: Sequence[str]
    default_table_size: int
    default_bot: str
    rehearsal_bots: Sequence[str]
    """The bots that play the students in a rehearsal."""
    forecast_bot: str
    """The bot that fills every seat in the games that make the forecast."""
    forecast_games: int
    estimate_seat_seconds: Callable[[Any], float]
    """Given the constants, estimate the CPU seconds to simulate one seat for one game and build its rows."""
    describe_forecast: Callable[[Any], Sequence[str]] | None = None
    """Given the constants, describe the lab's forecast in a few sentences."""
    count_turns: Callable[[Any], int | None] = lambda config: None
    """Count a game's turns, if its constants fix them."""
    get_play_limit: Callable[[Any], int | None] = lambda config: None
    """Return the number of plays that each seat has, in a game whose seats move at their own pace."""
    excluded_outcomes: Sequence[Outcome]
    """The outcomes after which a seat's score is not comparable with others."""
    measures: Sequence[StudyMeasure]
    curve: StudyCurve
    measure_seat: Callable[[Any, ExportRow, Sequence[ExportRow]], ExportRow]
    """Given a finished match, a student's row of `seats` and the moves that they made, give each measure's value."""
    get_decision_times: Callable[[Any], Mapping[tuple[int, int], float]] = lambda match: {}
    """By seat and turn, where the game itself records them."""
    extra_tables: Mapping[str, Callable[[Any], Sequence[ExportRow]]] = field(default_factory=dict)
    """Each makes rows that have a `seat` and a `turn`. A `bySeat` is joined to its participant too."""
    codebook: Mapping[str, Mapping[str, str]]
    """By table and column, what the game's own columns mean. Constants describe themselves."""


def compute_share(cases: Sequence[bool]) -> float | None:
    return sum(cases) / len(cases) if cases else None


def format_percent(value: float) -> str:
    return format_number(100 * value, decimals=0) + "%"


def format_number(value: float, decimals: int = 1) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")
