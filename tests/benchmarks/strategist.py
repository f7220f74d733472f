"""Compare the strategist with each baseline in the same seat, and time its decisions.

Run `python -m tests.benchmarks.strategist [episodes]`. The bot was tuned on seeds from 1,000,000 up.
"""

import sys
import time
from math import sqrt
from statistics import fmean, median, stdev

from msgspec.structs import replace

from game.common.rng import create_rng
from game.engines.strips.bots.baselines import Freerider, Hoarder, Openbook
from game.engines.strips.bots.strategist import Strategist
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import PRESETS, SEAT_COUNT
from game.engines.strips.draws import draw_setup
from game.engines.strips.engine import Engine

BOTS = [Strategist, Openbook, Hoarder, Freerider]
LINEUPS = {
    "four openbook": [Openbook] * 4,
    "four hoarder": [Hoarder] * 4,
    "mixed": [Openbook, Openbook, Hoarder, Freerider],
}
HOUSE = {"house line-up": [Openbook, Hoarder, Freerider, Strategist]}
TIMED_EPISODES = 50


def start_episode(preset, opponents, bot, seed):
    """Begin an episode. Seats and classic rules rotate with `seed`, since the rule causes most of the variance."""
    setup = draw_setup(PRESETS[preset].config, seed)
    if setup.config.catalogue == "classic" and setup.config.machines == 1:
        setup = replace(setup, rule_id=seed % len(get_catalogue("classic").rules))
    engine, seat = Engine(setup), seed % SEAT_COUNT
    engine.begin()
    bot_classes = [*opponents[:seat], bot, *opponents[seat:]]
    return engine, seat, [bot_class(create_rng(seed, f"seat {index}")) for index, bot_class in enumerate(bot_classes)]


def play_turn(engine, bots):
    engine.resolve([bot.choose_move(engine.get_seat_view(index)) for index, bot in enumerate(bots)])


def compute_score(preset, opponents, bot, seed):
    engine, seat, bots = start_episode(preset, opponents, bot, seed)
    while not engine.is_over:
        play_turn(engine, bots)
    return engine.public.scoreboard[seat].score


def iter_decision_times(preset, opponents, seed):
    """Yield the CPU milliseconds of each decision, made by a new bot as on the site."""
    engine, seat, bots = start_episode(preset, opponents, Strategist, seed)
    while not engine.is_over:
        start = time.process_time()
        Strategist(create_rng(seed, f"seat {seat}")).choose_move(engine.get_seat_view(seat))
        yield (time.process_time() - start) * 1000
        play_turn(engine, bots)


def format_mean_and_error(values):
    return f"{fmean(values):8.2f} ±{stdev(values) / sqrt(len(values)):.2f}"


def print_row(label, columns):
    strategist_scores, best_baseline_scores = columns[0], max(columns[1:], key=fmean)
    lead = [a - b for a, b in zip(strategist_scores, best_baseline_scores, strict=True)]
    print(f"{label:28}", *map(format_mean_and_error, [*columns, lead]), flush=True)


def compare_bots(presets, lineups, seeds):
    """Print a row for each table, then their mean. Errors are standard errors over seeds, and leads are paired."""
    print(f"\n{'':28}", *(f"{name:>14}" for name in [*(bot.__name__.lower() for bot in BOTS), "lead"]))
    rows = []
    for preset in presets:
        for name, opponents in lineups.items():
            rows.append([[compute_score(preset, opponents, bot, seed) for seed in seeds] for bot in BOTS])
            print_row(f"{preset}, {name}", rows[-1])
    print_row("mean", [[fmean(s) for s in zip(*tables, strict=True)] for tables in zip(*rows, strict=True)])


def main(episodes):
    for preset, preset_definition in PRESETS.items():
        get_catalogue(
            preset_definition.config.catalogue
        )  # Built once in a process, so no decision should bear the cost.
        games = [(opponents, seed) for opponents in LINEUPS.values() for seed in range(TIMED_EPISODES)]
        times = [ms for opponents, seed in games for ms in iter_decision_times(preset, opponents, seed)]
        print(f"{preset:14} a decision takes {median(times):.2f} ms at the median and {max(times):.2f} ms at worst")
    compare_bots(["standard", "open-science", "closed-shop"], LINEUPS, range(episodes))
    for preset in ("quick", "frontier"):
        compare_bots([preset], LINEUPS | HOUSE, range(episodes))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 680)
