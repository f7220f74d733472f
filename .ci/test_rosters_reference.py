"""`eleusis class roster` preselects the students of each reference roster."""

import json
from pathlib import Path

import pytest

from tests.commands import run_command

ROSTERS = Path(__file__).resolve().parents[2] / "shared/reference/rosters"
EXPECTED = json.loads((ROSTERS / "expected.json").read_text())


@pytest.mark.parametrize("file_name", EXPECTED)
def test_the_command_prints_the_students(file_name):
    result = run_command("class", "roster", ROSTERS / file_name)
    assert (result.returncode, result.stdout.splitlines()) == (0, EXPECTED[file_name])
