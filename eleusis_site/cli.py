"""The `eleusis` command."""

import os
import sys
from io import TextIOWrapper

import django
from django.core.management import get_commands, load_command_class

from game.management.strict_options import StrictManagementUtility


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "eleusis_site.settings")
    if isinstance(sys.stdout, TextIOWrapper):  # Its encoding may lack a character of a name or a rule.
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        sys.stdout.write(format_usage())
    else:
        StrictManagementUtility(sys.argv).execute()


def format_usage() -> str:
    """Return the usage text for the project's commands. Django's list mixes in its own, without descriptions."""
    django.setup()
    command_names = sorted(name for name, app in get_commands().items() if app == "game")
    lines = "".join(f"  {name:<11}{load_command_class('game', name).help}\n" for name in command_names)
    return f"usage: eleusis COMMAND [--help]\n\n{lines}\n`eleusis help` lists Django's commands too.\n"
