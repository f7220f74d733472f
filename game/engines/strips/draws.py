"""Seeded random draws: the rules, the aliases, the opening facts and the strips of each test."""

from collections.abc import Collection
from math import ceil

from game.common.rng import create_rng, draw_aliases
from game.engines.strips.catalogue import get_catalogue, split_strips_by_verdict
from game.engines.strips.config import SEAT_COUNT, Config
from game.engines.strips.state import Setup, StripsState
from game.engines.strips.strip import Strip


def draw_setup(config: Config, seed: int, excluded_rules: Collection[str] = ()) -> Setup:
    """Draw a different rule for each machine. The first does not depend on `config.machines`.

    A rule whose name is in `excluded_rules` is drawn only when no others remain.
    """
    rng, rules = create_rng(seed, "rule"), get_catalogue(config.catalogue).rules
    allowed_rules = [rule for rule in rules if rule.name not in excluded_rules]
    rule_ids: list[int] = []
    while len(rule_ids) < config.machines:
        rule = rng.choice(allowed_rules if len(rule_ids) < len(allowed_rules) else rules)
        if rule.id not in rule_ids:
            rule_ids.append(rule.id)
    aliases = draw_aliases(seed, SEAT_COUNT)
    return Setup(config=config, seed=seed, rule_id=rule_ids[0], later_rule_ids=tuple(rule_ids[1:]), aliases=aliases)


def list_encountered_rules(setup: Setup, turn: int) -> list[str]:
    """Return the rule names of the machines that had started by `turn`."""
    rules = get_catalogue(setup.config.catalogue).rules
    started_machine_count = ceil(turn / setup.config.machine_turns)
    return [rules[rule_id].name for rule_id in (setup.rule_id, *setup.later_rule_ids)[:started_machine_count]]


def draw_opening_strips(state: StripsState, machine: int) -> list[Strip]:
    """Draw a machine's opening facts: one that passes, then one that fails, and so on."""
    rng = create_rng(state.setup.seed, f"opening {machine}")
    count = state.config.opening_facts
    passing_strips, failing_strips = (
        rng.sample(side, count) for side in split_strips_by_verdict(state.rules[machine - 1])
    )
    return [(failing_strips if index % 2 else passing_strips)[index] for index in range(count)]


def draw_test(state: StripsState) -> tuple[list[Strip], bool]:
    """Return the strips of a test, half of which pass, and whether any had to be reused.

    For each verdict, unused strips are preferred; then those of earlier tests, published ones, and the rest.
    """
    test_count = len(state.tests) + sum(len(machine.tests) for machine in state.finished)
    rng = create_rng(state.setup.seed, f"test {test_count + 1}")
    tested_strips = {strip for test in state.tests for strip in test.strips}
    used_strips = tested_strips.union(
        state.facts_by_strip, [result.strip for desk in state.desks for result in desk.log]
    )
    strips_per_verdict = state.config.test_strips // 2

    def get_reuse_rank(strip: Strip) -> int:
        return 0 if strip in tested_strips else 1 if strip in state.facts_by_strip else 2

    strips: list[Strip] = []
    for side in split_strips_by_verdict(state.rule):
        unused_strips = [strip for strip in side if strip not in used_strips]
        if len(unused_strips) >= strips_per_verdict:
            strips += rng.sample(unused_strips, strips_per_verdict)
        else:
            reusable_strips = [strip for strip in side if strip in used_strips]
            rng.shuffle(reusable_strips)
            strips += (unused_strips + sorted(reusable_strips, key=get_reuse_rank))[:strips_per_verdict]
    rng.shuffle(strips)
    return strips, not used_strips.isdisjoint(strips)
