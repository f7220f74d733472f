"""What commands write when standard output is a file or a pipe."""

import os
import subprocess
import sys
from io import StringIO

from django.core.management import BaseCommand
from rich.table import Table

from game.management import terminal


def test_a_name_that_stdout_cannot_encode_is_escaped(tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("Name\nZoë Müller\nAda King\n", "utf-8")
    command = [sys.executable, "manage.py", "class", "roster", roster]
    result = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=False)
    assert (result.returncode, result.stdout.splitlines()) == (0, [rb"Zo\xeb M\xfcller", b"Ada King"]), result.stderr


def test_no_cell_of_a_wide_table_wraps():
    interval, output = "-158.24 to 465.68", StringIO()
    table = Table(*"ABCDEFGHIJKL", box=None)
    table.add_row(*[interval] * 12)
    terminal.print_renderables(BaseCommand(stdout=output), [table])
    assert output.getvalue().count(interval) == 12
