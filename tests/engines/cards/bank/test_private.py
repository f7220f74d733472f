import re
from collections import Counter

import msgspec
import pytest
from django.core.management import CommandError, call_command

from game.engines.cards.bank.builder import Recipe, build_clause
from game.engines.cards.bank.gates import check_bank
from game.engines.cards.bank.generator import RuleFilter
from game.engines.cards.bank.private import MAX_RULES_PER_FAMILY, generate_private_rules
from game.engines.cards.bank.rules import BUILT_IN_FILE, FAMILIES, BankRow, BuiltInBank, load_built_in_bank
from game.engines.cards.bank.sources import load_bank


def create_private_bank(path, *options):
    size_options = [] if "--rules-per-family" in options else ["--rules-per-family", "2"]
    call_command("cards", "bank", "private", str(path), *size_options, *options)
    return load_bank(str(path)).rules


@pytest.mark.parametrize(
    ("excluded", "candidate"),
    [
        (Recipe("joined", ("red", "and", "odd")), Recipe("joined", ("odd", "and", "red"))),
        (Recipe("single", ("red",)), Recipe("single", ("same-colour",))),
        (Recipe("single", ("same-colour",)), Recipe("single", ("red",))),
    ],
)
def test_an_excluded_rule_blocks_other_code_that_the_judge_confuses_with_it(excluded, candidate):
    assert build_clause(excluded).code != build_clause(candidate).code
    assert RuleFilter().try_add(candidate)
    rule_filter = RuleFilter()
    rule_filter.exclude(excluded)
    assert not rule_filter.try_add(candidate)


def test_each_bank_is_different_and_its_printed_seed_rebuilds_it(tmp_path, capsys):
    rules = create_private_bank(tmp_path / "first.jsonl")
    seed = re.search(r"--seed (\d+)", capsys.readouterr().out)[1]
    assert Counter((rule.family, rule.split) for rule in rules) == {(family, "test"): 2 for family in FAMILIES}
    assert create_private_bank(tmp_path / "rebuilt.jsonl", "--seed", seed) == rules
    assert create_private_bank(tmp_path / "second.jsonl") != rules


@pytest.mark.parametrize(
    ("file_name", "options", "message"),
    [
        ("existing.jsonl", [], "already exists"),
        ("bank.csv", [], r"must end in \.jsonl"),
        ("bank.jsonl", ["--rules-per-family", "201"], "from 1 to 200, not 201"),
    ],
)
def test_bad_options_write_nothing(tmp_path, file_name, options, message):
    (tmp_path / "existing.jsonl").write_text("original")
    with pytest.raises(CommandError, match=message):
        create_private_bank(tmp_path / file_name, *options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["original"]


@pytest.mark.slow
def test_private_rules_pass_the_gates_beside_the_built_in_bank():
    shipped_rows = msgspec.json.Decoder(BankRow).decode_lines(BUILT_IN_FILE.read_bytes())
    reports = check_bank(BuiltInBank([*generate_private_rules(1, 2), *shipped_rows]), range(16))
    assert [report.errors for report in reports] == [[]] * 16


@pytest.mark.slow
def test_the_largest_private_bank_can_be_drawn():
    codes = {row.code for row in generate_private_rules(1, MAX_RULES_PER_FAMILY)}
    assert len(codes - {rule.code for rule in load_built_in_bank().rules}) == MAX_RULES_PER_FAMILY * len(FAMILIES)
