"""The docs' examples run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.site import Site

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SKIPPED_COMMAND_PATTERN = re.compile(
    r"-m (?!bot|hoarder|\./)|--site|--run |ada/|game\.json|mine\.csv|owner/"
    r"|bank check|serve|runworker|data|migrate|check"
)
"""These commands need a provider, a user's file, minutes of run time or a server. Other tests cover similar ones."""


def extract_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def extract_commands(page):
    lines = [line for block in extract_code_blocks(page, "sh") for line in block.splitlines()]
    return "\n".join(line for line in lines if line.startswith("eleusis ") and not SKIPPED_COMMAND_PATTERN.search(line))


SCRIPTS = {
    page: extract_commands(page)
    for page in ("README.md", "docs/data.md", "docs/benchmark.md", "docs/bots.md", "docs/reports.md")
} | {
    "toml": "eleusis eval run.toml",
    "csv": "eleusis cards bank check mine.csv --split test",
}


@pytest.mark.parametrize("rated", [False, True])
def test_the_agent_finishes_a_game(site, rated):
    (agent,) = extract_code_blocks("docs/agents.md", "python")
    environment = os.environ | {"ELEUSIS_TOKEN": site.create_account("ada") if rated else ""}
    command = [sys.executable, "-c", agent, site.url]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert ("ada/first-agent" in site.http.get("/leaderboard/?preset=quick").text) == rated
    assert result.stdout.startswith("Scored"), result.stderr
    assert site.http.get(result.stdout.split()[-1]).status_code == 200


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.slow
def test_the_commands_run_in_order(name, tmp_path):
    (tmp_path / "run.toml").write_text(extract_code_blocks("docs/benchmark.md", "toml")[0])
    (tmp_path / "mine.csv").write_text(extract_code_blocks("docs/banks.md", "csv")[0])
    (tmp_path / "mybot.py").write_text(extract_code_blocks("docs/bots.md", "python")[0])
    environment = Site(tmp_path).environment | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    result = subprocess.run(
        ["sh", "-ec", SCRIPTS[name]], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert (result.returncode, bool(result.stdout)) == (0, True), result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_target_exists(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
