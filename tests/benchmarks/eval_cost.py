"""What `eleusis eval` costs when the provider answers at once: python -m tests.benchmarks.eval_cost"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.research.evaluation.games import build_play_reply, build_strips_reply
from tests.research.llm.provider import MockProvider


def build_wrong_guess(request):
    """A new guess at every play, so that conversations grow long and each play needs the judge."""
    return build_play_reply(
        request, f"card.rank == {len(request.input_texts) % 13 + 1} and len(mainline) == {len(request.input_texts)}"
    )


def measure_eval(options):
    script, extra_arguments = (
        (build_wrong_guess, ["--max-turns", options.max_turns]) if options.game == "cards" else (build_strips_reply, [])
    )
    with MockProvider(script, keep=False) as provider, tempfile.TemporaryDirectory() as output_directory:
        command = [
            sys.executable,
            "manage.py",
            "eval",
            "--game",
            options.game,
            "-m",
            "m",
            "--out",
            output_directory,
            *extra_arguments,
        ]
        command += ["--provider", options.provider, "--base-url", provider.url]
        command += ["-n", options.episodes, "-c", options.episodes]
        peak_bytes = seconds = 0
        with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak_bytes = max(
                        peak_bytes,
                        sum(member.memory_info().rss for member in (process, *process.children(recursive=True))),
                    )
                    seconds = sum(process.cpu_times()[:2])
                time.sleep(0.2)
        summary = json.loads(Path(output_directory, "summary.json").read_text())
    assert summary["complete"]
    print(f"{options.episodes} episodes at a time: {peak_bytes / 1e6:.0f} MB with the sandbox (target: under 600)")
    print(
        f"{1000 * seconds / summary['calls']:.1f} ms of CPU a call, start-up included, over {summary['calls']:,} calls"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", choices=["cards", "strips"], default="cards")
    parser.add_argument("--provider", choices=["compatible", "anthropic"], default="compatible")
    parser.add_argument("--episodes", default="256")
    parser.add_argument("--max-turns", default="100")
    measure_eval(parser.parse_args())
