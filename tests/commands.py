"""The `eleusis` command, run in the tests' own process. A new process would spend seconds loading libraries."""

from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from subprocess import CompletedProcess

from game.management.strict_options import StrictManagementUtility


def run_command(*arguments):
    """Return a `CompletedProcess` with the exit status, stdout and stderr."""
    argv, status = ["eleusis", *map(str, arguments)], 0
    with redirect_stdout(StringIO()) as stdout, redirect_stderr(StringIO()) as stderr:
        try:
            StrictManagementUtility(argv).execute()
        except SystemExit as system_exit:
            status = system_exit.code
    return CompletedProcess(argv, status, stdout.getvalue(), stderr.getvalue())
