from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from game.common import figures

AXIS = figures.Axis("Share", str)


def draw_rows(names, title="Title"):
    return figures.render_interval_figure(title, AXIS, [figures.EstimateRow(name, 0.5, (0.2, 0.8)) for name in names])


def draw_series(names, title="Title"):
    return figures.render_xy_figure(
        title, AXIS, AXIS, [figures.Series(name, [figures.Point(1, 0.5)]) for name in names]
    )


def get_text_elements(svg):
    return ElementTree.fromstring(svg.encode()).findall("{*}text")


@pytest.mark.parametrize("draw", [draw_rows, draw_series])
@given(text=st.text(st.characters(exclude_categories=()), max_size=80))
@example(text="a\uffff\ufffe\x00\x0b\ud800<&")
@example(text="\u200b")
def test_any_text_gives_well_formed_xml(draw, text):
    assert get_text_elements(draw([text], title=text))


@pytest.mark.parametrize("draw", [draw_rows, draw_series])
def test_long_names_are_wrapped_whole_and_do_not_overlap(draw):
    names = [f"open-science, rounds 12, testEvery 3, knowledgePool 100, testStrips 4, citePot {pot}" for pot in (1, 2)]
    svg = draw(names)
    label_lines = [
        text for text in get_text_elements(svg) if any(word in text.text for word in ("open", "test", "Pot"))
    ]
    assert " ".join(line.text for line in label_lines) == " ".join(names)
    baselines = [float(line.get("y")) for line in label_lines]
    height = float(ElementTree.fromstring(svg).get("viewBox").split()[-1])
    assert all(later - earlier >= 15 for earlier, later in pairwise(baselines))
    assert baselines[-1] < height


def test_wide_characters_wrap_at_half_the_length():
    assert [text.text for text in get_text_elements(draw_rows(["開" * 20]))][-2:] == ["開" * 15, "開" * 5]
