"""Figures as standalone SVG documents, with their own title, axes and legend, for saving or publication."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple
from xml.etree import ElementTree

from rich.cells import cell_len

from game.common.chart import compute_ticks
from game.common.formatting import UNPRINTABLE

WIDTH, MARGIN, TOP = 560, 28, 44
ROW_HEIGHT, VALUE_TEXT_WIDTH = 24, 44
LINE_HEIGHT = 15
MAX_LABEL_COLUMNS = 30
"""The columns in one line of a row's label. Longer labels wrap."""
INVALID_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
"""The complement of XML 1.0's `Char` production. ElementTree writes such characters without complaint."""
TEXT_COLOUR, GRID_COLOUR = "#26211a", "#ddd6c4"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#8a6a24", "#56b4e9", "#000000")
"""Okabe and Ito's colours, or near them, which colour-blind readers can tell apart."""
DASH_PATTERNS = ("none", "7 3", "2 3", "9 3 2 3")


@dataclass(frozen=True)
class Axis:
    title: str
    format_tick: Callable[[float], str]
    integer_ticks: bool = False
    """Whether its ticks must be integers."""


class Point(NamedTuple):
    x: float
    y: float
    interval: tuple[float, float] | None = None


class Series(NamedTuple):
    name: str
    points: Sequence[Point]
    colour: int | None = None
    """An index into `COLOURS`. If it is None, the series gets its own colour and dash pattern."""
    forecast: bool = False
    """If True, the line is drawn thin and dotted."""


class EstimateRow(NamedTuple):
    """An estimate. `colour` is an index into `COLOURS`."""

    name: str
    value: float
    interval: tuple[float, float] | None
    colour: int = 0
    forecast: bool = False
    """If True, the dot is drawn hollow."""
    value_text: str = ""
    """The formatted value, drawn at the end of the row."""


class WrappedLabel(NamedTuple):
    """A wrapped name. `centre` is in pixels from the top of the first label."""

    lines: Sequence[str]
    centre: float
    height: int


def render_interval_figure(title: str, axis: Axis, rows: Sequence[EstimateRow]) -> str:
    """Draw each estimate as a dot on its interval, one below another."""
    labels = _build_labels([row.name for row in rows], MAX_LABEL_COLUMNS)
    left, bottom = 210, TOP + sum(label.height for label in labels)
    canvas = Canvas(title, height=bottom + 48)
    values = [end for row in rows for end in (row.value, *(row.interval or ()))]
    right = WIDTH - MARGIN - (VALUE_TEXT_WIDTH if any(row.value_text for row in rows) else 0)
    x = Scale(axis, values, left, right)
    canvas.draw_x_axis(x, bottom)
    for row, label in zip(rows, labels, strict=True):
        y, colour = TOP + label.centre, COLOURS[row.colour % len(COLOURS)]
        canvas.draw_label(left - 12, y, label, anchor="end")
        if row.interval:
            canvas.draw_line([(x(end), y) for end in row.interval], colour, width=2)
        canvas.draw_dot(x(row.value), y, colour, hollow=row.forecast)
        if row.value_text:
            canvas.draw_text(WIDTH - 10, y + 4, row.value_text, anchor="end")
    return canvas.to_svg()


def render_xy_figure(title: str, x_axis: Axis, y_axis: Axis, series: Sequence[Series], *, bands: bool = False) -> str:
    """Join each series' points with a line. Intervals are drawn as bars with a dot, or else as shaded bands."""
    left, bottom = 76, TOP + 220
    labels = _build_labels([data_series.name for data_series in series], 2 * MAX_LABEL_COLUMNS)
    canvas = Canvas(title, height=bottom + 56 + sum(label.height for label in labels))
    points = [point for data_series in series for point in data_series.points]
    x = Scale(x_axis, [point.x for point in points], left, WIDTH - MARGIN)
    y = Scale(y_axis, [end for point in points for end in (point.y, *(point.interval or ()))], bottom, TOP)
    canvas.draw_x_axis(x, bottom)
    canvas.draw_y_axis(y, left)
    for series_index, (data_series, label) in enumerate(zip(series, labels, strict=True)):
        style_index = series_index if data_series.colour is None else data_series.colour
        colour = COLOURS[style_index % len(COLOURS)]
        width, dashes = (1, "1 3") if data_series.forecast else (2, DASH_PATTERNS[style_index % len(DASH_PATTERNS)])
        if bands:
            _draw_interval_bands(canvas, x, y, data_series.points, colour)
        canvas.draw_line([(x(point.x), y(point.y)) for point in data_series.points], colour, width=width, dashes=dashes)
        for point in data_series.points:
            if point.interval and not bands:
                canvas.draw_line([(x(point.x), y(end)) for end in point.interval], colour)
            if (point.interval and not bands) or len(data_series.points) == 1:
                canvas.draw_dot(x(point.x), y(point.y), colour, hollow=data_series.forecast)
        legend_y = bottom + 46 + label.centre
        canvas.draw_line([(left, legend_y), (left + 30, legend_y)], colour, width=width, dashes=dashes)
        canvas.draw_label(left + 38, legend_y, label, anchor="start")
    return canvas.to_svg()


def _build_labels(names: Sequence[str], column_count: int) -> list[WrappedLabel]:
    """Wrap each name at `column_count` and stack the labels. Truncation could make two names equal."""
    labels, top = [], 0
    for name in names:
        text = UNPRINTABLE.sub("", " ".join(name.split()))
        # East Asian characters and emoji take two columns each.
        width = column_count * len(text) // cell_len(text) if cell_len(text) > len(text) else column_count
        lines = textwrap.wrap(text, width) or [""]
        height = ROW_HEIGHT + LINE_HEIGHT * (len(lines) - 1)
        labels.append(WrappedLabel(lines, centre=top + height / 2, height=height))
        top += height
    return labels


def _draw_interval_bands(canvas: Canvas, x: Scale, y: Scale, points: Sequence[Point], colour: str) -> None:
    """Shade each run of points that have intervals."""
    for _, run in groupby(points, key=lambda point: point.interval is None):
        intervals = [(x(point.x), point.interval) for point in run if point.interval]
        if intervals:
            lower = [(x_pixel, y(low)) for x_pixel, (low, _) in intervals]
            upper = [(x_pixel, y(high)) for x_pixel, (_, high) in reversed(intervals)]
            canvas.draw_area(lower + upper, colour)


class Scale:
    """Maps an axis, which always includes zero, to a span of pixels."""

    def __init__(self, axis: Axis, values: Sequence[float], start: float, end: float) -> None:
        self.axis, self.start, self.end = axis, start, end
        low, high = min([0.0, *values]), max([0.0, *values])
        self.ticks = compute_ticks(low, high if high > low else 1.0, integer_ticks=axis.integer_ticks)

    def __call__(self, value: float) -> float:
        fraction = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + (self.end - self.start) * fraction, 1)


class Canvas:
    def __init__(self, title: str, height: float) -> None:
        attributes = {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"0 0 {WIDTH} {height}",
            "role": "img",
            "font-family": "Helvetica, Arial, sans-serif",
            "font-size": "13",
            "fill": TEXT_COLOUR,
        }
        self.root = ElementTree.Element("svg", attributes)
        self._add_element("title").text = title
        self._add_element("rect", width=WIDTH, height=height, fill="white")
        self.draw_text(WIDTH / 2, 24, title).attrib |= {"font-size": "15", "font-weight": "bold"}

    def draw_x_axis(self, x: Scale, bottom: float) -> None:
        for tick in x.ticks:
            self.draw_line([(x(tick), TOP), (x(tick), bottom)], GRID_COLOUR)
            self.draw_text(x(tick), bottom + 16, x.axis.format_tick(tick))
        self.draw_text((x.start + x.end) / 2, bottom + 36, x.axis.title)

    def draw_y_axis(self, y: Scale, left: float) -> None:
        for tick in y.ticks:
            self.draw_line([(left, y(tick)), (WIDTH - MARGIN, y(tick))], GRID_COLOUR)
            self.draw_text(left - 8, y(tick) + 4, y.axis.format_tick(tick), anchor="end")
        middle = (y.start + y.end) / 2
        self.draw_text(18, middle, y.axis.title).set("transform", f"rotate(-90 18 {middle})")

    def draw_line(
        self, points: Sequence[tuple[float, float]], colour: str, width: int = 1, dashes: str = "none"
    ) -> None:
        path = " ".join(f"{x},{y}" for x, y in points)
        self._add_element(
            "polyline", points=path, fill="none", stroke=colour, stroke_width=width, stroke_dasharray=dashes
        )

    def draw_area(self, outline: Sequence[tuple[float, float]], colour: str) -> None:
        self._add_element("polygon", points=" ".join(f"{x},{y}" for x, y in outline), fill=colour, fill_opacity=0.15)

    def draw_dot(self, x: float, y: float, colour: str, *, hollow: bool = False) -> None:
        self._add_element(
            "circle", cx=x, cy=y, r=4, fill="white" if hollow else colour, stroke=colour, stroke_width=1.5
        )

    def draw_text(self, x: float, y: float, text: str, anchor: str = "middle") -> ElementTree.Element:
        element = self._add_element("text", x=x, y=y, text_anchor=anchor)
        element.text = text
        return element

    def draw_label(self, x: float, y: float, label: WrappedLabel, anchor: str) -> None:
        """Draw the label's lines, centred vertically on `y`."""
        first_baseline = y + 4 - LINE_HEIGHT * (len(label.lines) - 1) / 2
        for index, line in enumerate(label.lines):
            self.draw_text(x, first_baseline + LINE_HEIGHT * index, line, anchor)

    def to_svg(self) -> str:
        return INVALID_XML.sub("\N{REPLACEMENT CHARACTER}", ElementTree.tostring(self.root, encoding="unicode"))

    def _add_element(self, tag: str, **attributes: object) -> ElementTree.Element:
        svg_attributes = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        return ElementTree.SubElement(self.root, tag, svg_attributes)
