"""Line charts, laid out for the template that draws them as SVG."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

LEFT, RIGHT, TOP, BOTTOM = 44, 388, 10, 150


class Chart(NamedTuple):
    title: str
    lines: list[str]
    """The points of each series."""
    y_ticks: list[tuple[int, str]]
    x_ticks: list[tuple[int, str]]


def build_line_chart(
    title: str,
    series: Sequence[Sequence[float]],
    xs: Sequence[float],
    format_y_label: Callable[[float], str],
    *,
    logarithmic: bool = False,
) -> Chart:
    """Plot each of `series` against `xs`. A series may be shorter than `xs`.

    Ticks on the y axis are integers, and so are those on the x axis if every x is one.
    """
    values = [value for line in series for value in line]
    scale: Callable[[float], float] = log10 if logarithmic else float
    if logarithmic:
        ticks = [10.0**power for power in range(max(1, ceil(log10(max(values)))) + 1)]
    else:
        ticks = compute_ticks(min([0.0, *values]), max([1.0, *values]), integer_ticks=True)
    low, high = scale(ticks[0]), scale(ticks[-1])

    def scale_x(value: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * (value - xs[0]) / (xs[-1] - xs[0] or 1))

    def scale_y(value: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * (scale(value) - low) / (high - low))

    def format_points(line: Sequence[float]) -> str:
        scaled = [(x_value, scale(value)) for x_value, value in zip(xs, line, strict=False)]
        return " ".join(f"{scale_x(xs[index])},{scale_y(line[index])}" for index in _find_vertex_indexes(scaled))

    x_ticks = compute_ticks(xs[0], xs[-1], integer_ticks=all(x_value == int(x_value) for x_value in xs))
    return Chart(
        title=title,
        lines=[format_points(line) for line in series],
        y_ticks=[(scale_y(tick), format_y_label(tick)) for tick in ticks],
        x_ticks=[(scale_x(x_value), f"{x_value:g}") for x_value in x_ticks if xs[0] <= x_value <= xs[-1]],
    )


def _find_vertex_indexes(points: Sequence[tuple[float, float]]) -> list[int]:
    """Return the indexes at which a line ends or changes slope. Omitting the rest keeps live updates small."""
    slopes = [round((y2 - y1) / (x2 - x1), 9) for (x1, y1), (x2, y2) in pairwise(points)]
    last_index = len(points) - 1
    return [index for index in range(len(points)) if index in (0, last_index) or slopes[index - 1] != slopes[index]]


def compute_ticks(low: float, high: float, *, integer_ticks: bool) -> list[float]:
    """Return ticks that cover `low` to `high` in about five steps of 1, 2 or 5 times a power of ten."""
    raw_step = (high - low) / 5 or 1
    if integer_ticks:
        raw_step = max(raw_step, 1)
    power = 10.0 ** floor(log10(raw_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= raw_step)
    return [round(step * count, 9) for count in range(floor(low / step), ceil(high / step) + 1)]
