"""The estimated CPU cost of simulating a class's design, and the limits that follow from it."""

from bisect import bisect_right
from functools import partial
from math import ceil

from game.services.classrooms.design import MAX_STUDENTS, ClassroomDesign, Treatment
from game.services.classrooms.studies import STUDIES

MAX_REHEARSAL_SEATS = 1200
MAX_REHEARSAL_SECONDS = 15.0
MAX_FORECAST_SECONDS = 5
MIN_FORECAST_GAMES = 2


def estimate_table_seconds(design: ClassroomDesign, treatment: Treatment) -> float:
    config = design.get_config(design.treatments.index(treatment))
    return design.table_size * STUDIES[design.game_key].estimate_seat_seconds(config)


def estimate_rehearsal_seconds(design: ClassroomDesign, student_count: int) -> float:
    """Assume that every table has the most expensive treatment, and that each treatment has a partly filled table."""
    table_count = min(student_count, ceil(student_count / design.table_size) + len(design.treatments) - 1)
    return (
        design.games * table_count * max(estimate_table_seconds(design, treatment) for treatment in design.treatments)
    )


def get_max_rehearsal_size(design: ClassroomDesign) -> int:
    """Return the largest student count within both rehearsal limits. It is 0 if one table a game exceeds them."""
    student_counts = range(1, min(MAX_STUDENTS, MAX_REHEARSAL_SEATS // design.games) + 1)
    return bisect_right(student_counts, MAX_REHEARSAL_SECONDS, key=partial(estimate_rehearsal_seconds, design))


def count_forecast_games(design: ClassroomDesign, treatment: Treatment) -> int:
    affordable_count = int(MAX_FORECAST_SECONDS / estimate_table_seconds(design, treatment))
    return min(STUDIES[design.game_key].forecast_games, max(MIN_FORECAST_GAMES, affordable_count))
