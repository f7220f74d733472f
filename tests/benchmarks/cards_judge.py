"""Print the CPU that judging a file of guesses takes, workers included.

Usage: python tests/benchmarks/cards_judge.py GUESSES.jsonl
"""

import atexit
import json
import os
import sys
import time
from pathlib import Path

from game.engines.cards.judge.equivalence import judge_hypothesis


def print_report():
    cpu_seconds = [after - before for after, before in zip(os.times(), start, strict=True)]
    process_seconds, worker_seconds = sum(cpu_seconds[:2]), sum(cpu_seconds[2:4])
    print(f"{len(guesses)} guesses, {agreement_count} as labelled, in {elapsed:.2f} s")
    print(
        f"CPU: {1000 * (process_seconds + worker_seconds):.0f} ms, "
        f"of which the workers used {1000 * worker_seconds:.0f}"
    )


guesses = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
# A worker's CPU is counted only once it has exited. Registered first, this runs after the pools have closed.
atexit.register(print_report)
start, started_at = os.times(), time.perf_counter()
agreement_count = sum(
    judge_hypothesis(guess["secret"], guess["hypothesis"]).correct == guess["correct"] for guess in guesses
)
elapsed = time.perf_counter() - started_at
