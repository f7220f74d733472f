"""Measure `race`'s design targets: lasting uncertainty, ordered bot strength, and publishing against hoarding.

Run `python -m tests.benchmarks.race [games] [first seed]`. The preset and bots were tuned on seeds from 1,000,000 up.
"""

import sys
from math import sqrt
from statistics import fmean, stdev

from msgspec.structs import replace

from game.common.rng import create_rng
from game.engines.core.outcomes import Outcome
from game.engines.strips.bots.academics import Postdoc, Professor, Student
from game.engines.strips.bots.strategist import Strategist
from game.engines.strips.bots.strategist.forecast import SeatForecast
from game.engines.strips.config import PRESETS, SEAT_COUNT
from game.engines.strips.draws import draw_setup
from game.engines.strips.engine import Engine
from game.engines.strips.records.outcomes import compute_seat_outcomes

RACE = PRESETS["race"].config
MIXED = [Student, Postdoc, Postdoc, Professor]
LADDER = [(Postdoc, Student, 0.50), (Professor, Postdoc, 0.50), (Strategist, Professor, 0.35)]


class AlwaysPublishing(Professor):
    def should_publish(self, result, belief):
        return True


class AlwaysHoarding(Professor):
    def should_publish(self, result, belief):
        return False


class NeverExperimenting(Professor):
    def choose_move(self, view):
        return replace(super().choose_move(view), experiment="")


def play_game(bot, opponents, seed):
    """Play a game with `bot` in seat `seed % SEATS`. Return the engine, that seat and its views."""
    engine, seat, views = Engine(draw_setup(RACE, seed)), seed % SEAT_COUNT, []
    bot_classes = [bot, *opponents]
    bots = [bot_classes[(index - seat) % SEAT_COUNT](create_rng(seed, f"seat {index}")) for index in range(SEAT_COUNT)]
    engine.begin()
    while not engine.is_over:
        views.append(engine.get_seat_view(seat))
        engine.resolve([player.choose_move(engine.get_seat_view(index)) for index, player in enumerate(bots)])
    return engine, seat, views


def compute_win_rate(bot, opponents, seeds):
    """Count outright wins only."""
    games = (play_game(bot, opponents, seed) for seed in seeds)
    return fmean(compute_seat_outcomes(engine, ())[seat].finish is Outcome.WON for engine, seat, _ in games)


def compute_uncertain_turn_share(seeds):
    """Find the share of a professor's turns in which more than one rule fitted, not counting earlier machines'."""
    views = (view for seed in seeds for view in play_game(Professor, MIXED, seed)[2])
    return fmean(not SeatForecast(view).is_rule_known for view in views)


def score_in_mixed_company(bot, seeds):
    """Print a bot's mean score and its standard error. Return the mean, and the share of results that it published."""
    games = (play_game(bot, MIXED, seed) for seed in seeds)
    score_rows = [engine.scoreboard[seat] for engine, seat, _ in games]
    scores = [row.score for row in score_rows]
    published, hoarded = sum(row.published for row in score_rows), sum(row.hoarded for row in score_rows)
    print(f"       {bot.__name__} scores {fmean(scores):.2f} ±{stdev(scores) / sqrt(len(scores)):.2f}")
    return fmean(scores), published / max(1, published + hoarded)


def iter_metrics(seeds):
    """Yield each metric's label, value, minimum and maximum."""
    yield "turns in doubt", compute_uncertain_turn_share(seeds), 0.65, 1
    for bot, rival, minimum in LADDER:
        yield (
            f"wins of one {bot.__name__} against four {rival.__name__}s",
            compute_win_rate(bot, [rival] * 4, seeds),
            minimum,
            1,
        )
    publishing, _ = score_in_mixed_company(AlwaysPublishing, seeds)
    hoarding, _ = score_in_mixed_company(AlwaysHoarding, seeds)
    idle, _ = score_in_mixed_company(NeverExperimenting, seeds)
    strategist, published = score_in_mixed_company(Strategist, seeds)
    worse, better = sorted([publishing, hoarding])
    yield "gap between publishing and hoarding", better / worse - 1, 0, 0.10
    yield "loss from never experimenting", 1 - idle / worse, 0.12, 1
    yield "strategist's lead over the best of those", strategist / better - 1, 0, 1
    yield "results that the strategist publishes", published, 0.25, 0.75


def main(games=2000, first_seed=0):
    missed_count = 0
    for label, value, minimum, maximum in iter_metrics(range(first_seed, first_seed + games)):
        is_met = minimum <= value <= maximum
        missed_count += not is_met
        print(f"{value:6.1%} {label} (target {minimum:.0%} to {maximum:.0%}){'' if is_met else ': MISSED'}", flush=True)
    return missed_count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
