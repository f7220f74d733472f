from dataclasses import replace
from typing import get_args

import pytest

from game.engines.strips.catalogue import CATALOGUES, CatalogueName, UnknownCatalogueError, get_catalogue
from game.engines.strips.strip import FAIL, NEIGHBOURS, PASS, STRIPS

CLASSIC_RULES = {rule.name: rule for rule in get_catalogue("classic").rules}


@pytest.mark.parametrize(
    ("name", "passing_strip", "failing_strip"),
    [
        ("CONTAINS G", "RRRG", "RBYY"),
        ("AT-LEAST-2 B", "BRRB", "BRRR"),
        ("PARITY Y EVEN", "RRRR", "YYYR"),
        ("PARITY Y ODD", "YYYR", "YYRR"),
        ("ADJACENT R B", "GRBG", "BRGB"),
        ("ADJACENT G G", "RGGR", "GRGR"),
        ("BEFORE R B", "RGBR", "RRRR"),
        ("BEFORE R B", "GRYB", "BRBR"),
        ("STARTS B", "BRRR", "RBBB"),
        ("ENDS B", "RRRB", "BBBR"),
        ("ENDS-SAME", "YRGY", "YYYG"),
        ("ENDS-DIFFER", "YYYG", "YRGY"),
        ("NO-REPEAT", "RBRB", "RBBR"),
        ("HAS-REPEAT", "RBBR", "RBRB"),
        ("MORE R THAN Y", "RGGG", "RYGG"),
    ],
)
def test_each_template_gives_the_expected_verdicts(name, passing_strip, failing_strip):
    assert (CLASSIC_RULES[name].get_verdict(passing_strip), CLASSIC_RULES[name].get_verdict(failing_strip)) == (
        PASS,
        FAIL,
    )


@pytest.mark.parametrize(("name", "rule_count"), [("classic", 68), ("frontier", 2984)])
def test_rules_are_distinct_and_never_degenerate(name, rule_count):
    rules = get_catalogue(name).rules
    assert [rule.id for rule in rules] == list(range(rule_count))
    assert len({rule.truth_table for rule in rules}) == rule_count
    assert all(0.1 <= rule.truth_table.bit_count() / 256 <= 0.9 for rule in rules)


def test_stored_rule_ids_keep_their_meaning():
    rules = get_catalogue("frontier").rules
    assert [rules[rule_id].name for rule_id in (0, 67, 68, 69)] == [
        "CONTAINS R",
        "MORE Y THAN G",
        "CONTAINS R AND CONTAINS B",
        "CONTAINS R AND CONTAINS G",
    ]


def test_sets_of_rules_agree_with_the_rules_themselves():
    catalogue = get_catalogue("frontier")
    for strip in STRIPS[::37]:
        assert catalogue.list_rules(catalogue.rules_by_verdict[FAIL][strip]) == [
            rule for rule in catalogue.rules if rule.get_verdict(strip) is FAIL
        ]


def test_neighbours_differ_in_exactly_one_position():
    assert set(NEIGHBOURS["RBGY"]) == {s for s in STRIPS if sum(a != b for a, b in zip(s, "RBGY", strict=True)) == 1}


def test_each_catalogue_that_the_constants_allow_is_listed_and_no_other_is_given():
    assert get_args(CatalogueName.__value__) == tuple(CATALOGUES)
    with pytest.raises(UnknownCatalogueError, match="They are: classic, frontier, starter"):
        get_catalogue("expert")


def test_a_catalogue_whose_order_has_changed_is_rejected(monkeypatch):
    starter = CATALOGUES["starter"]
    monkeypatch.setitem(CATALOGUES, "shuffled", replace(starter, templates=starter.templates[::-1]))
    with pytest.raises(RuntimeError, match="stored games would be misread"):
        get_catalogue("shuffled")


def test_the_starter_catalogue_has_four_templates_in_four_colours():
    names = [f"{start} {colour}" for start in ("CONTAINS", "AT-LEAST-2", "STARTS", "ENDS") for colour in "RBGY"]
    assert [(rule.id, rule.name) for rule in get_catalogue("starter").rules] == list(enumerate(names))
