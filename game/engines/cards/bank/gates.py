"""The gates (validation checks) that each rule of a bank must pass. They run its code in the sandbox."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from game.common.rng import create_rng
from game.engines.cards.bank.rules import Bank, Rule
from game.engines.cards.bank.signatures import SIGNATURE_LINES, SignatureIndex
from game.engines.cards.bot import CeilingBot
from game.engines.cards.config import BENCHMARK_SEED, Config
from game.engines.cards.deal import deal_benchmark_game
from game.engines.cards.deck import DECK, decode_line
from game.engines.cards.judge.battery import BatteryStage
from game.engines.cards.judge.equivalence import DEFAULT_HORIZON, judge_hypothesis
from game.engines.cards.judge.secret import BrokenRuleError, iter_battery_stages
from game.engines.cards.table import TableEngine
from game.engines.core.steppers import SelfPacedStepper

MIN_ACCEPTANCE_RATE, MAX_ACCEPTANCE_RATE = 0.05, 0.95


class GateReport(NamedTuple):
    """The result of the gates for one rule, which passed if it has no error messages."""

    rule: Rule
    errors: list[str]


def check_bank(bank: Bank, rule_indexes: Collection[int] | None = None) -> Iterator[GateReport]:
    """Run every gate on the rules of `bank` at `rule_indexes`, or on all of them if that is None."""
    candidates = _find_equivalence_candidates(bank)
    for rule_index in range(len(bank.rules)) if rule_indexes is None else rule_indexes:
        rule = bank.rules[rule_index]
        error_message = find_rule_error(rule.code)
        yield GateReport(
            rule,
            [error_message] if error_message else list(_iter_bank_errors(bank, rule_index, candidates[rule_index])),
        )


def find_rule_error(code: str) -> str:
    """Run the gates that need no other rule. Return the error message, or "" if `code` passes."""
    try:
        return find_battery_error(list(iter_battery_stages(code, DEFAULT_HORIZON)))
    except BrokenRuleError as error:
        return str(error)


def find_battery_error(stages: Sequence[BatteryStage]) -> str:
    for stage in stages:
        if 0 in stage.masks:
            line = list(stage.iter_lines())[stage.masks.index(0)]
            return f"The rule accepts no card after {' '.join(decode_line(line))}."
    masks = [mask for stage in stages for mask in stage.masks]
    acceptance_rate = sum(map(int.bit_count, masks)) / (len(masks) * len(DECK))
    if not MIN_ACCEPTANCE_RATE <= acceptance_rate <= MAX_ACCEPTANCE_RATE:
        return (
            f"The rule accepts {acceptance_rate:.1%} of its probes, "
            f"which is outside {MIN_ACCEPTANCE_RATE:.0%} to {MAX_ACCEPTANCE_RATE:.0%}."
        )
    return ""


def _find_equivalence_candidates(bank: Bank) -> list[list[int]]:
    """For each rule, list the indexes of rules that its signature cannot exclude as correct hypotheses."""
    all_indexes = range(len(bank.rules))
    candidates: list[list[int]] = [[] for _ in all_indexes]
    signatures = SignatureIndex()
    columns = (bank.compute_masks(line, all_indexes) for line in SIGNATURE_LINES)
    for rule_index, signature in enumerate(zip(*columns, strict=True)):
        for pair in signatures.iter_candidate_pairs(rule_index, signature):
            candidates[pair.secret].append(pair.hypothesis)
        signatures.add(rule_index, signature)
    return candidates


def _iter_bank_errors(bank: Bank, rule_index: int, candidates: Iterable[int]) -> Iterator[str]:
    rule = bank.rules[rule_index]
    for candidate in (bank.rules[other_index] for other_index in candidates):
        if judge_hypothesis(rule.code, candidate.code).correct:
            yield f"The code of {candidate.rule_id} is judged correct for this rule."
    try:
        engine = TableEngine(deal_benchmark_game(Config(), rule))
        SelfPacedStepper(engine).play_to_end([CeilingBot(create_rng(BENCHMARK_SEED, rule.rule_id), bank)])
    except BrokenRuleError as error:
        yield f"The bot's game broke down: {error}"
    else:
        if engine.public.reason != "solved":
            yield f"The bot does not find the rule in {DEFAULT_HORIZON} plays."
