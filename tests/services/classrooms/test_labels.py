import pytest

from game.services.classrooms.labels import find_matches, get_exact_key, make_unique

LABELS = ["Mei Wang", "Wang Mei", "Trần Hoa", "Trần Hòa", "Chen Jie (0412)", "Chen Jie (0977)", "1-2"]


@pytest.mark.parametrize(
    ("input_name", "label"),
    [
        ("soren", "Søren"),
        ("Isil", "Işıl"),
        ("ISIL", "Işıl"),
        ("ipek", "İpek"),
        ("Lukasz Dordevic", "Łukasz Đorđević"),
        ("Thora Weiss", "Þóra Weiß"),
        ("ana maria o'nunez", "O\u2019Núñez, Ana-María"),
        ("Ada\u200b", "Ada"),
        ("علیرضا", "علی\u200cرضا"),
    ],
)
def test_a_name_matches_whatever_its_case_accents_or_order(input_name, label):
    assert find_matches(input_name, [*LABELS, label]) == [label]


@pytest.mark.parametrize(
    ("input_name", "expected"),
    [
        ("mei wang", ["Mei Wang"]),
        ("Wang, Mei", ["Mei Wang"]),
        ("Wang Mei", ["Wang Mei"]),
        ("trần hòa", ["Trần Hòa"]),
        ("Tran Hoa", ["Trần Hoa", "Trần Hòa"]),
        ("Chen Jie", ["Chen Jie (0412)", "Chen Jie (0977)"]),
        ("chen jie 0977", ["Chen Jie (0977)"]),
        ("2-1", []),
        ("Mei", []),
    ],
)
def test_only_the_closest_labels_match(input_name, expected):
    assert find_matches(input_name, LABELS) == expected


@pytest.mark.parametrize("blank", ["\u3164", "\u200b \u2800", " , . "])
def test_a_name_with_nothing_visible_has_an_empty_key(blank):
    assert get_exact_key(blank) == ()


def test_a_label_is_numbered_only_if_an_equal_one_is_in_use():
    used_keys = set(map(get_exact_key, ["Sam Lee", "Sam Lee 2"]))
    assert [make_unique(label, used_keys) for label in ("sam lee", "Lee Sam")] == ["sam lee 3", "Lee Sam"]
