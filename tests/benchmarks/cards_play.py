"""Print the bot's score by family on the built-in test rules, and how long plays take, alone and beside slow code.

Usage: python tests/benchmarks/cards_play.py [RULES]
"""

import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, median, quantiles

from game.common.rng import create_rng
from game.engines.cards.bank.rules import load_built_in_bank
from game.engines.cards.bot import CeilingBot
from game.engines.cards.config import BENCHMARK_SEED, Config
from game.engines.cards.deal import deal_benchmark_game
from game.engines.cards.engine import Engine
from game.engines.cards.judge.equivalence import judge_hypothesis


def measure_call(name, function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    times[name].append(1000 * (time.perf_counter() - start))
    return result


times, scores = defaultdict(list), defaultdict(list)
rules = load_built_in_bank().select_rules(split="test")[: int(sys.argv[1]) if sys.argv[1:] else None]
started_at = time.perf_counter()
for rule in rules:
    game, bot = Engine(deal_benchmark_game(Config(), rule)), CeilingBot(create_rng(BENCHMARK_SEED, rule.rule_id))
    game.begin()
    while not game.is_over:
        move = measure_call("the bot's move", bot.choose_move, game.get_seat_view(0))
        measure_call("commit", game.commit, measure_call("assess", game.assess, 0, move))
    scores[rule.family] += game.results(["bot"]).scores
print(f"{len(rules)} games in {time.perf_counter() - started_at:.1f} s")
for family, values in scores.items():
    print(f"  {family:24} {mean(values):.3f}, {sum(map(bool, values))} of {len(values)} solved")

# The bot's winning guess is the secret's own text, which needs no battery. A player's is not.
for rule in rules[:64]:
    measure_call(
        "a right guess in other words",
        judge_hypothesis,
        rule.code,
        f"bool({rule.code.removeprefix('not mainline or ')})",
    )

measure_call("an endless guess", judge_hypothesis, "card.is_face", "sum(range(10**12))")
with ThreadPoolExecutor(20) as threads:
    slow_futures = [threads.submit(judge_hypothesis, "card.is_face", "sum(range(10**12))") for _ in range(20)]
    while not all(future.done() for future in slow_futures):
        measure_call("a guess beside twenty endless ones", judge_hypothesis, "card.is_face", "card.rank > 10")
        time.sleep(0.02)

for name, values in times.items():
    tail = f", 95th percentile {quantiles(values, n=20, method='inclusive')[-1]:.2f}" if values[1:] else ""
    print(f"{name}: median {median(values):.2f} ms{tail}, worst {max(values):.2f}, of {len(values)}")
