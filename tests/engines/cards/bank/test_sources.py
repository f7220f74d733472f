import pytest

from game.engines.cards.bank.files import BankError
from game.engines.cards.bank.sources import load_bank

CSV = "rule_id,code,label\n001,card.is_face,NA\n1,card.is_ace,007\n"


@pytest.fixture
def bank_directory(tmp_path, monkeypatch):
    """A directory named `banks` in the working directory. Nothing may reach the Hub."""
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)
    (directory := tmp_path / "banks").mkdir()
    (directory / "test.csv").write_text(CSV)
    return directory


def test_a_directory_gives_the_same_rules_as_its_file(bank_directory):
    rules = load_bank("banks").rules
    assert [(rule.rule_id, rule.label) for rule in rules] == [("001", "NA"), ("1", "007")]
    assert rules == load_bank("banks/test.csv").rules


def test_file_names_give_the_splits_and_an_error_names_its_file(bank_directory):
    (bank_directory / "train.csv").write_text("rule_id,code\n002,card.rank > 5\n")
    assert {rule.rule_id: rule.split for rule in load_bank("banks").rules} == {
        "002": "train",
        "001": "test",
        "1": "test",
    }
    (bank_directory / "train.csv").write_text("rule_id,code\n002,import os\n")
    with pytest.raises(BankError, match=r"train\.csv line 2: the code is refused"):
        load_bank("banks")


@pytest.mark.parametrize("source", [None, "banks", "banks/test.csv"])
def test_a_revision_of_a_local_source_is_an_error(bank_directory, source):
    with pytest.raises(BankError, match="--revision abc123 applies only to a Hub name"):
        load_bank(source, revision="abc123")


@pytest.mark.parametrize("source", [None, "banks/test.csv"])
def test_a_configuration_of_a_file_is_an_error(bank_directory, source):
    with pytest.raises(BankError, match="--dataset-config small applies only"):
        load_bank(source, config="small")


@pytest.mark.parametrize(
    "source", ["banks/tset", "banks/test.cvs", "bnaks/test.CSV", "bnaks/a.xlsx", "./bnaks", "bnaks"]
)
def test_a_mistyped_path_is_not_taken_for_a_hub_name(bank_directory, source):
    with pytest.raises(BankError) as error:
        load_bank(source)
    assert str(error.value) == f"There is no file or directory {source}."


def test_an_ambiguous_source_is_reported_as_both_a_path_and_a_hub_name(bank_directory):
    with pytest.raises(BankError, match=r"no file or directory bnaks/test\. As a Hub name, it cannot be loaded"):
        load_bank("bnaks/test")
