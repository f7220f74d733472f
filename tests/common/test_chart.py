from hypothesis import given
from hypothesis import strategies as st

from game.common.chart import build_line_chart
from game.common.formatting import format_money


def format_dollars(amount):
    return format_money(amount, 0)


def get_labels(ticks):
    return [label for _, label in ticks]


def test_small_scores_get_whole_dollars_and_whole_turns():
    chart = build_line_chart("Scores", [[0, -1], [0, 0]], range(3), format_dollars)
    assert get_labels(chart.y_ticks) == ["−$1", "$0", "$1"]
    assert get_labels(chart.x_ticks) == ["0", "1", "2"]


def test_a_fractional_x_axis_keeps_its_fractions():
    chart = build_line_chart("Scores", [[1, 2, 3]], [0, 0.25, 0.5], format_dollars)
    assert get_labels(chart.x_ticks) == ["0", "0.1", "0.2", "0.3", "0.4", "0.5"]


def test_a_line_is_drawn_through_its_ends_and_its_bends():
    chart = build_line_chart("Scores", [[0, 1, 2, 2, 2]], range(5), format_dollars)
    assert chart.lines == ["44,150 216,10 388,10"]


@given(st.lists(st.floats(-900, 900), min_size=1, max_size=6))
def test_no_label_repeats_and_every_point_is_between_the_outer_ticks(scores):
    chart = build_line_chart("Scores", [scores], range(6), format_dollars)
    assert len(set(get_labels(chart.y_ticks))) == len(chart.y_ticks)
    heights = [int(point.split(",")[1]) for point in chart.lines[0].split()]
    assert all(chart.y_ticks[-1][0] <= height <= chart.y_ticks[0][0] for height in heights)
