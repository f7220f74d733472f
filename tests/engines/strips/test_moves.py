import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.common.structs import to_json
from game.engines.core.replies import IllegalMoveError
from game.engines.strips.strip import FAIL, PASS
from tests.engines.strips.scenarios import play_turn, start_game

JSON_VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.text(st.characters()), st.lists, max_leaves=4)


def start_with_pending_result(test_strips):
    """Play to a round or, given a number of strips, to a test."""
    engine = start_game(test_strips=test_strips or 2, claim_prize=10)
    if test_strips:
        play_turn(engine)
    play_turn(engine, "RRRR")
    return engine


def parse_reply(reply, test_strips):
    return start_with_pending_result(test_strips).parse_reply(0, reply)


@pytest.mark.parametrize("text", ["RBGY", "rbgy", "R B G Y", "r,b,g,y", "R-B_g\ty "])
def test_a_strip_is_read_without_regard_to_case_or_separators(text):
    assert parse_reply({"experiment": text}, None).experiment == "RBGY"


@pytest.mark.parametrize("text", ["RBGYR", "RBG", "RBGX", "red", "--", 4, ["R", "B", "G", "Y"], False])
def test_anything_but_four_colours_is_illegal(text):
    with pytest.raises(IllegalMoveError, match="exactly four"):
        parse_reply({"experiment": text}, None)


@pytest.mark.parametrize(
    ("value", "expected"), [(True, True), ("YES", True), ("true", True), ("no", False), (None, False)]
)
def test_publish_is_a_boolean_or_a_word_for_one(value, expected):
    assert parse_reply({"publish": value}, None).publish is expected


@pytest.mark.parametrize(
    ("reply", "test_strips", "hint"),
    [
        ({"publish": "maybe"}, None, "true or false"),
        ({"answers": ["PASS"]}, None, "research round"),
        ({"answers": ["PASS"]}, 2, "list of 2"),
        ({"experiment": "RBGY"}, 2, "This is a test"),
        ({"answers": ["PASS", 1]}, 2, "Answer 2"),
        ({"notes": 5}, None, "notes must be text"),
    ],
)
def test_a_hint_names_what_was_wrong(reply, test_strips, hint):
    with pytest.raises(IllegalMoveError, match=hint):
        parse_reply(reply, test_strips)


def test_answers_are_words_in_any_case_or_booleans():
    assert parse_reply({"answers": ["pass", "Fail", True, False]}, 4).answers == (PASS, FAIL, PASS, FAIL)


def test_long_text_is_truncated_and_a_hypothesis_is_one_line():
    move = parse_reply({"hypothesis": "a\nb " + "c" * 200, "notes": "x\r\n" + "y" * 700}, None)
    assert (move.hypothesis, move.notes) == ("a b " + "c" * 115 + "…", "x\n" + "y" * 597 + "…")


@pytest.mark.parametrize(
    ("form", "test_strips", "hint"),
    [
        ({"experiment": "RBGY"}, None, "Publish or Hoard"),
        ({"publish": "true", "experiment": ""}, None, "press Skip"),
        ({"publish": "true", "answer-2": "pass"}, 4, "unmarked: 1, 3, 4"),
    ],
)
def test_a_person_never_decides_by_omission(form, test_strips, hint):
    with pytest.raises(IllegalMoveError, match=hint):
        start_with_pending_result(test_strips).parse_form(0, form)


def test_a_person_who_empties_a_text_clears_it_and_one_left_out_is_kept():
    engine = start_game()
    play_turn(engine, *[("", {"hypothesis": "reds?", "notes": "try G"})] * 3)
    forms = [{"hypothesis": " ", "notes": ""}, {"notes": ""}, {}, {"notes": ""}, {}]
    engine.resolve([engine.parse_form(seat, form | {"skip": ""}) for seat, form in enumerate(forms)])
    assert [standing.hypothesis for standing in engine.scoreboard[:3]] == ["", "reds?", "reds?"]
    assert [desk.notes for desk in engine.desks[:3]] == ["", "", "try G"]


@given(
    st.dictionaries(st.sampled_from(["experiment", "answers", "publish", "hypothesis", "notes", "claim"]), JSON_VALUES),
    st.booleans(),
)
def test_any_reply_gives_a_move_that_can_be_stored_or_a_short_hint(reply, in_test):
    try:
        text = to_json(parse_reply(reply, 2 if in_test else None))
    except IllegalMoveError as hint:
        text = str(hint)
    assert "\\u0000" not in text
    assert len(text) < 5000
