import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.engines.strips.catalogue import Connective, combine_rules, get_catalogue
from game.engines.strips.rule_names import find_rule

SINGLE_RULES = st.sampled_from(get_catalogue("classic").rules)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("  starts   r ", "STARTS R"),
        ("at least 2 reds", "AT-LEAST-2 R"),
        ("ADJACENT RB", "ADJACENT R B"),
        ("ends_same", "ENDS-SAME"),
        ("Has an odd number of yellows.", "PARITY Y ODD"),
        ("(ends b) or (starts r)", "ENDS B OR STARTS R"),
    ],
)
def test_a_name_is_read_without_regard_to_case_or_spacing(text, name):
    assert find_rule(text).name == name


@pytest.mark.parametrize(
    "text",
    [
        "",
        "STARTS",
        "NOT STARTS R",
        "!STARTS R",
        "BEFORE R R",
        "STARTS R AND",
        "ENDS R OR ENDS B OR ENDS G",
        "R " * 10**5,
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_is_no_rule(text):
    assert find_rule(text) is None


@given(SINGLE_RULES, st.sampled_from(Connective), SINGLE_RULES)
def test_every_spelling_of_a_rule_or_pair_round_trips_and_operands_commute(first, joint, second):
    pair = combine_rules(first, joint, second)
    for rule in (first, pair):
        assert {find_rule(text).name for text in (rule.name, rule.text, rule.meaning, rule.words)} == {rule.name}
    assert find_rule(f"{second.name} {joint} {first.name}").is_equivalent_to(pair)
