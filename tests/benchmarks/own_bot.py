"""Time `import eleusis`, and a `quick` game of a user's trivial bot beside four baselines, in CPU milliseconds.

Run `python -m tests.benchmarks.own_bot`.
"""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from game.engines.strips.config import PRESETS
from game.research.runner.functions import BotFile
from game.research.runner.players import Entrant
from game.research.simulation.batches import SimulationBatch, play_batch

TRIVIAL_BOT = """
def decide(seen):
    return {"answers": ["PASS"] * 6} if seen["phase"] == "test" else {"experiment": "RBGY", "publish": True}
"""
BASELINES = ("openbook", "openbook", "hoarder", "freerider")
EPISODES, ROUNDS = 100, 7


def measure_import_ms(statement):
    script = f"import time; start = time.process_time(); {statement}; print(time.process_time() - start)"
    return 1000 * min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(3))


def measure_game_ms(entrant):
    entrants = [entrant, *map(Entrant, BASELINES)]
    batch = SimulationBatch(preset="quick", config=PRESETS["quick"].config, entrants=entrants, seeds=range(EPISODES))
    return median(1000 * play_batch(batch).cpu_seconds / EPISODES for _ in range(ROUNDS))


def main():
    for statement in ("import eleusis", "from eleusis import catalogue", "from eleusis import *"):
        print(f"{statement}: {measure_import_ms(statement):.0f} ms")
    with TemporaryDirectory() as directory:
        file = Path(directory, "trivial.py")
        file.write_text(TRIVIAL_BOT)
        print(
            f"A game with a function: "
            f"{measure_game_ms(Entrant('trivial', function=BotFile.from_specifier(str(file)))):.2f} ms"
        )
    print(f"A game with a built-in bot in its place: {measure_game_ms(Entrant('openbook')):.2f} ms")


if __name__ == "__main__":
    main()
