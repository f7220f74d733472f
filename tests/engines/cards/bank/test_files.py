import csv
import io
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.engines.cards.bank.files import BankError, parse_bank
from game.engines.cards.bank.rules import Rule
from game.engines.cards.bank.sources import load_bank
from tests.workbooks import build_workbook

BODY = 'if not mainline:\n    return True\n\nreturn card.suit in ("hearts", "clubs")'
RULES = (Rule("001", BODY, "mine", "Cœurs; trèfles", "train"), Rule("002", "card.is_face"))
ROWS = [
    {"rule_id": "001", "code": BODY, "family": "mine", "label": "Cœurs; trèfles", "split": "train"},
    {"rule_id": "002", "code": "card.is_face", "family": None, "label": None, "split": None},
]


def build_csv(separator=",", headings=tuple(ROWS[0]), leading_rows=()):
    text = io.StringIO()
    rows = [*leading_rows, headings, ROWS[0].values(), [""] * 5, [], ROWS[1].values()]
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


FILES = {
    "plain.csv": build_csv(),
    "semicolons.CSV": build_csv(";"),
    "tabs.tsv": build_csv("\t"),
    "headings.csv": build_csv(headings=["Rule ID", " CODE", "Family", "Label ", "Split", ""]),
    "title.csv": build_csv(";", leading_rows=[["My rules, with code"], []]),
    "capitals.csv": build_csv().replace("mine", "Mine").replace("train", "TRAIN"),
    "list.json": json.dumps(ROWS, indent=2),
    "wrapped.json": json.dumps({"name": "mine", "rules": ROWS}),
    "lines.jsonl": "\n\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("utf-16", "\r\n"), ("cp1252", "\r\n")],
)
def test_a_bank_is_the_same_however_it_was_saved(name, encoding, line_end):
    assert parse_bank(FILES[name].replace("\n", line_end).encode(encoding), name).rules == RULES


def test_a_workbook_gives_the_rules_of_every_sheet_that_has_the_headings():
    headings = list(ROWS[0])
    data = build_workbook(
        Notes=[["Written in May"]],
        Train=[["My rules"], [], headings, list(ROWS[0].values())],
        Test=[headings, list(ROWS[1].values()), [7, True]],
    )
    assert parse_bank(data, "bank.xlsx").rules == (*RULES, Rule("7", "True"))


def test_an_error_in_a_workbook_names_its_sheet_and_row():
    data = build_workbook(Rules=[[], [None, "rule_id", "code"], [], [None, "a", "import os"]])
    with pytest.raises(BankError, match="sheet 'Rules', row 4: the code is refused"):
        parse_bank(data, "bank.xlsx")


def test_code_that_is_indented_throughout_loads():
    assert parse_bank(b'rule_id,code\n1,"  low = 7\n  return card.rank < low"', "a.csv").rules[0].code[:3] == "  l"


def test_a_number_is_taken_as_an_id():
    assert parse_bank(b'[{"rule_id": 7, "code": "card.is_ace"}]', "a.json").rules[0].rule_id == "7"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xlsx", b"PK", "cannot be read as a workbook"),
        ("a.csv", b"PK\x03\x04\xff", "cannot be read as a workbook"),
        ("a.json", b"\n", "The file is empty"),
        ("a.doc", b"", r"must end in one of \.csv"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\r\x81", "not text in UTF-8"),
        ("a.csv", b"id,rule\n1,True", "headings rule_id and code"),
        ("a.csv", b"rule_id,code\n", "no rules"),
        ("a.csv", b"rule_id,code,Code\n1,True,False", "two columns are headed code"),
        ("a.csv", b'rule_id,code\n1,"x = 1\nreturn x"\n1,True', "line 4: rule_id '1' is already used at line 2"),
        ("a.csv", b"rule_id,code\n1,\n,True", "line 2: there is no code.\nline 3: there is no rule_id"),
        ("a.csv", b"rule_id,code\n1,card.rank in (1, 2)", "line 2: there are more cells than headings"),
        ("a.csv", b'rule_id,code\n1,"card.is_ace\n2,True', "line 2: .*quotation marks"),
        ("a.csv", b"rule_id,code\n1,import os", "line 2: the code is refused.*import"),
        ("a.csv", b"rule_id,code\n" + b"1,\n" * 25, "and 15 more"),
        ("a.jsonl", b'{"rule_id": "a", "code": "True"}\n{"rule_id": ', "line 2: this is not JSON"),
        ("a.jsonl", b'{"rule_id": "a", "code": ["True"]}', "line 1: code must be text"),
        ("a.json", b'["True"]', "rule 1: a rule must be an object"),
        ("a.json", b"{}\n{}", r"\.jsonl file an object on each line"),
        ("a.json", b'{"train": [], "test": []}', "a list of rules"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_invalid_bank_is_rejected_with_its_location_and_cause(name, data, message):
    with pytest.raises(BankError, match=message):
        parse_bank(data, name)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(list(FILES)), st.integers(0, 300), st.integers(0, 20), st.text('",;\n\r\0{}[]\\x1'))
def test_a_damaged_file_gives_whole_rules_or_a_message(name, start, length, junk):
    try:
        rules = parse_bank((FILES[name][:start] + junk + FILES[name][start + length :]).encode(), name).rules
    except BankError:
        return
    assert all(rule.rule_id and rule.code for rule in rules)


def test_dealing_names_each_rule_that_fails_in_its_first_cards():
    rows = [
        "sound,not mainline or card.rank > mainline[-1].rank",
        "unguarded,card.color != mainline[-1].color",
        "late,len(mainline) > 0",
        "short,not mainline or card.suit != mainline[-2].suit",
        "picky,card.is_ace or int(card.rank_label) > 5",
        "endless,sum(range(10**12))",
    ]
    data = "\n".join(["rule_id,code", *rows]).encode()
    assert len(parse_bank(data, "a.csv").rules) == 6
    with pytest.raises(BankError) as error:
        parse_bank(data, "a.csv", deal=True)
    unguarded, late, short, picky, endless = str(error.value).splitlines()
    assert unguarded.startswith("line 3: 'unguarded' cannot be dealt. The rule fails after an empty mainline: Index")
    assert "not mainline or" in unguarded
    assert "line 4: 'late' cannot be dealt. The rule accepts no card on an empty mainline" in late
    assert "fails after AH: IndexError" in short
    assert "fails after an empty mainline: ValueError" in picky
    assert endless == "line 7: 'endless' cannot be dealt. The rule takes too long."


def test_the_hub_hint_installs_from_the_source_directory(monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(BankError, match=r"source folder, run: pip install -e '\.\[hub\]'"):
        load_bank("owner/rules")


def test_parquet_saved_datasets_and_the_hubs_layout_load(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    dataset = datasets.Dataset.from_list([ROWS[0], ROWS[1] | {"split": "test"}])
    splits = {split: dataset.select([n]).remove_columns("split") for n, split in enumerate(["train", "test"])}
    dataset.to_parquet(tmp_path / "bank.parquet")
    dataset.save_to_disk(tmp_path / "dataset")
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "splits")
    for split, part in splits.items():
        part.to_parquet(tmp_path / "repository" / "data" / f"{split}-00000-of-00001.parquet")
    for source in ("bank.parquet", "dataset", "splits", "repository"):
        assert load_bank(str(tmp_path / source)).rules == RULES
    (tmp_path / "empty").mkdir()
    with pytest.raises(BankError, match="cannot be loaded"):
        load_bank(str(tmp_path / "empty"))
