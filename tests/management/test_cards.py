import pytest
from django.core.management import CommandError, call_command

from tests.site import Site


def test_judge_prints_a_line_for_each_pair(tmp_path, capsys):
    pair_template = '{"secret": "card.is_face", "hypothesis": "card.rank > %d"}\r\n\r\n'
    (file := tmp_path / "pairs.jsonl").write_bytes((pair_template % 10 + pair_template % 9).encode("utf-8-sig"))
    call_command("cards", "judge", str(file))
    assert capsys.readouterr().out == '{"correct": true}\n{"correct": false}\n'


@pytest.mark.parametrize(
    ("line", "message"),
    [('{"secret": "True"}', "line 1: each line"), ('{"secret": "1 +", "hypothesis": "1"}', "line 1: the secret")],
)
def test_judge_names_a_bad_line(tmp_path, line, message):
    (file := tmp_path / "pairs.jsonl").write_text(line)
    with pytest.raises(CommandError, match=message):
        call_command("cards", "judge", str(file))


def test_check_fails_naming_each_bad_rule(tmp_path, capsys):
    (file := tmp_path / "bank.csv").write_text("rule_id,code,split\n001,card.is_face,train\n002,True,test\n")
    with pytest.raises(CommandError, match="1 of 2 rules failed"):
        call_command("cards", "bank", "check", str(file))
    assert capsys.readouterr().out.startswith("002: The rule accepts 100.0%")
    call_command("cards", "bank", "check", str(file), "--split", "train")
    assert capsys.readouterr().out == "All 1 rules pass every gate.\n"


def test_import_names_a_row_that_cannot_be_dealt(tmp_path):
    (file := tmp_path / "bank.csv").write_text("rule_id,code\n1,card.color != mainline[-1].color\n")
    result = Site(tmp_path).run_management_command("cards", "bank", "import", file, "--name", "Year 9")
    assert (result.returncode, "line 2: '1' cannot be dealt" in result.stderr) == (1, True)
    file.write_text("rule_id,code\n1,card.is_face\n")
    assert (
        "as Year-9" in Site(tmp_path).run_management_command("cards", "bank", "import", file, "--name", "Year 9").stdout
    )
