"""Source code of user bots, and helpers that write it to files and run commands on them."""

import io
import re
from pathlib import Path

from django.core.management import call_command

MANUAL = (Path(__file__).parent.parent / "docs/bots.md").read_text()
FIRST_BOT, CARDS_BOT, SCRIPT = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)

ALL_GAMES_BOT = """
def decide(seen):
    if seen["game"] == "cards":
        return {"card": seen["desk"]["hand"][0], "rule": "False"}
    if seen["phase"] == "test":
        return {"answers": [True] * len(seen["test"]["strips"])}
    return {"experiment": "RBGY"}
"""

LOGGING = """

import json, pathlib

def logged(seen):
    before = json.dumps(seen)
    move = decide(seen)
    with pathlib.Path(__file__).with_suffix(".jsonl").open("a") as log:
        log.write(f'{{"seen": {before}, "move": {json.dumps(move)}}}\\n')
    return move
"""


def write_bot_file(directory, source, name="mybot"):
    """Write a bot file whose `logged` function also appends each observation and move to a sibling `.jsonl` file."""
    path = directory / f"{name}.py"
    path.write_text(source + LOGGING)
    return path


def run_command(*arguments):
    """Run a management command in this process, and return its combined stdout and stderr."""
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()
