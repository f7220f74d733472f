import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.models import Seat
from game.services.tables.names import display_names, generated_names
from game.services.tables.names.nicknames import clean_nickname, deduplicate_name, get_skeleton, resembles_bot_name

PERSIAN = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
FAMILY = "\U0001f469\u200d\U0001f469\u200d\U0001f467"
SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    "name", [PERSIAN, FAMILY, SCOTLAND, "❤\ufe0f", "1\ufe0f\u20e3", "Zoë B", "李伟", "प्रिया", "น้ำ"]
)
def test_a_visible_nickname_is_unchanged(name):
    assert clean_nickname(name) == name


@pytest.mark.parametrize("name", ["\u3164", "\u2800", "\u200b \u200d", "\u115f\u1160", "\u0301", "\ufe0f", "\ufffc"])
def test_an_invisible_nickname_is_empty(name):
    assert clean_nickname(name) == ""


@pytest.mark.parametrize(
    ("existing_name", "name"),
    [
        ("Ada", "Ada\u200b"),
        ("Ada", "A\u200dda"),
        ("Ada", "\u0410d\u0430"),
        ("Ada", "ADA"),
        ("Ian", "lan"),
        ("Tom", "T0rn"),
        ("Zoë", "Zoe\u0308"),
        ("\u0639\u0644\u06cc", "\u0639\u0644\u064a"),
    ],
)
def test_a_look_alike_is_numbered(existing_name, name):
    assert deduplicate_name(f"{name} (guest)", [existing_name]) == f"{name} 2 (guest)"


@pytest.mark.parametrize(("existing_name", "name"), [("Ada", "Ava"), ("😀", "😁"), ("Zoe", "Zoë"), ("李", "王")])
def test_a_different_name_is_not_numbered(existing_name, name):
    assert deduplicate_name(name, [existing_name]) == name


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Student bot", True), ("STUDENT b0t 2", True), ("\u0405tudent bot", True), ("Student", False), ("Talbot", False)],
)
def test_resemblance_to_a_bots_name(name, expected):
    assert resembles_bot_name(name) == expected


@given(st.lists(st.text(max_size=24) | st.sampled_from(["Ada", "Ada 2", "\u3164", "Student bot"]), max_size=6))
def test_short_names_are_visible_and_distinct_whatever_was_stored(stored_names):
    seats = [Seat(kind="person", name=name, browser="digest") for name in stored_names]
    short_names = display_names.get_short_names([*seats, Seat(kind="bot", name="student")])
    skeletons = set(map(get_skeleton, short_names))
    assert len(skeletons - {""}) == len(short_names)
    assert short_names[-1] == "Student bot"


def test_generated_names_are_stable_and_fit_an_alias():
    assert generated_names.generate_name("digest") == "Nimble Finch"
    longest_words = [max(words, key=len) for words in (generated_names.ADJECTIVES, generated_names.ANIMALS)]
    assert len(" ".join(longest_words)) <= display_names.MAX_ALIAS_LENGTH
