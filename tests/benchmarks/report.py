"""How long a report of three 512-episode runs takes: python -m tests.benchmarks.report

Each run repeats a few long episodes, of 100 plays with a paragraph of reasoning for each, under new names.
"""

import json
import os
import shutil
import tempfile
import time
from pathlib import Path

from tests.research.evaluation.games import build_play_reply, read_jsonl
from tests.research.llm.provider import MockProvider
from tests.site import Site

EPISODES = 512


def main(directory):
    site = Site(directory)
    with MockProvider(
        lambda request: build_play_reply(request, "card.rank == 14", thinking="Perhaps it is the suit. " * 40)
    ) as provider:
        site.run_management_command(
            "eval", "-m", "m", "--base-url", provider.url, "-n", "4", "--out", directory / "sample"
        )
    sample = read_jsonl(directory / "sample/episodes.jsonl")
    runs = [shutil.copytree(directory / "sample", directory / name) for name in ("a", "b", "c")]
    for run in runs:
        lines = [sample[n % len(sample)] | {"rule_id": str(n), "position": n} for n in range(EPISODES)]
        (run / "episodes.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    start, before = time.monotonic(), os.times()
    process = site.run_management_command("report", *runs, "--out", directory / "report")
    assert process.returncode == 0, process.stderr
    pages = len(list((directory / "report/episodes").iterdir()))
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{pages:,} episodes in {time.monotonic() - start:.1f} s, and {cpu:.1f} s of CPU (target: under 30 s)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
