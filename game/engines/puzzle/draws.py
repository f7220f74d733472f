"""Random generation of a puzzle: its rule, and opening examples that leave a few candidate rules."""

import random
from itertools import chain

from game.common.rng import create_rng, draw_aliases
from game.common.structs import JsonStruct
from game.engines.core.contract import SetupParams
from game.engines.puzzle.config import MAX_PAR, Config
from game.engines.puzzle.facts import Fact, list_consistent_rules
from game.engines.puzzle.solver import Solver
from game.engines.strips.catalogue import Catalogue, Rule, get_catalogue, split_strips_by_verdict
from game.engines.strips.strip import STRIPS, Strip

CANDIDATE_COUNT_RANGE = range(8, 13)
MIN_EXAMPLES = 4
MAX_EXAMPLES = 10
MAX_ATTEMPTS_PER_RULE = 300


class Setup(JsonStruct, kw_only=True):
    """All that is fixed before the first move. The seed is text, since it is too long for most JSON readers."""

    config: Config
    seed: str
    aliases: list[str]
    rule: str
    """The name of the secret rule."""
    examples: tuple[Fact, ...]
    par: int


def draw_setup(setup_params: SetupParams[Config]) -> Setup:
    """Generate a puzzle from the seed and catalogue alone, so that a challenge link can reproduce it.

    Replays, benchmark scores and links to puzzles all rely on each seed's puzzle never changing.
    """
    catalogue = get_catalogue(setup_params.config.catalogue)
    rng = create_rng(setup_params.seed, f"{setup_params.config.catalogue} puzzle")
    candidates = [rule for rule in catalogue.rules if _can_be_secret(catalogue, rule)]
    while True:
        rule = rng.choice(candidates)
        for _ in range(MAX_ATTEMPTS_PER_RULE):
            examples = _draw_examples(catalogue, rule, rng)
            remaining_rules = list_consistent_rules(catalogue, examples)
            if len(remaining_rules) not in CANDIDATE_COUNT_RANGE or not all(
                _can_be_secret(catalogue, other_rule) for other_rule in remaining_rules
            ):
                continue
            if (par := Solver(catalogue, remaining_rules).compute_par()) <= MAX_PAR:
                return Setup(
                    config=setup_params.config,
                    seed=str(setup_params.seed),
                    aliases=draw_aliases(setup_params.seed, 1),
                    rule=rule.name,
                    examples=examples,
                    par=par,
                )


def find_counterexample(setup: Setup, secret: Rule, guess: Rule) -> Strip:
    """Return a strip on which `guess` and `secret` differ, independently of the player and earlier moves.

    The strips are searched in a secret, seeded order. A known order would also reveal that `guess` is correct on all
    earlier strips.
    """
    shuffled_strips = create_rng(int(setup.seed), "counterexamples").sample(STRIPS, len(STRIPS))
    return next(strip for strip in shuffled_strips if guess.get_verdict(strip) is not secret.get_verdict(strip))


def _can_be_secret(catalogue: Catalogue, rule: Rule) -> bool:
    """In a catalogue that has pairs, the secret is always a pair."""
    return bool(rule.parts) == catalogue.has_pairs


def _draw_examples(catalogue: Catalogue, rule: Rule, rng: random.Random) -> tuple[Fact, ...]:
    """Alternate PASS and FAIL examples until few enough rules remain, up to `MAX_EXAMPLES`."""
    examples: list[Fact] = []
    remaining_rules = catalogue.all_rules
    passing_strips, failing_strips = (rng.sample(side, MAX_EXAMPLES // 2) for side in split_strips_by_verdict(rule))
    for strip in chain.from_iterable(zip(passing_strips, failing_strips, strict=True)):
        examples.append(Fact(strip, rule.get_verdict(strip)))
        remaining_rules &= catalogue.rules_by_verdict[rule.get_verdict(strip)][strip]
        if len(examples) >= MIN_EXAMPLES and remaining_rules.bit_count() <= CANDIDATE_COUNT_RANGE[-1]:
            break
    return tuple(examples)
