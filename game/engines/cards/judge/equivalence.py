"""Tests whether a hypothesis is equivalent to the secret. Every function blocks and is thread-safe."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from game.common.structs import JsonStruct
from game.engines.cards.config import Config
from game.engines.cards.deck import CARD_INDEX, DECK, Card, CardMask, EncodedLine, decode_line, has_card
from game.engines.cards.judge.comparisons import find_impossible_comparison
from game.engines.cards.judge.language import RuleCodeError, translate_rule
from game.engines.cards.judge.sandbox import CodeRole, PoolBusyError, RuleRunner, UnrunnableCodeError
from game.engines.cards.judge.secret import iter_battery_stages

JUDGE_VERSION = 2
"""Increment this with any change to the language or the budgets that can change a judgement."""
FIRST_JUDGE_VERSION = 1
"""The version assumed for every play, result and run that records none."""
DEFAULT_HORIZON = Config().max_turns
SAMPLE_LINES = tuple(
    bytes((first + 15 * step) % len(DECK) for step in range(1 + first % 4 * 2)) for first in range(0, len(DECK), 3)
)
"""Fixed mainlines of 1 to 7 cards, on which code is checked for returning only None."""
OVER_BUDGET_MESSAGE = (
    "Your code ran out of time or memory before the judge could finish, so it may still be the rule. "
    "Write it so that it does less work."
)
"""The message shown for a hypothesis that was `unrunnable` with no `error`."""


class ObservedVerdict(NamedTuple):
    """A verdict that a seat has seen."""

    line: EncodedLine
    card: Card
    accepted: bool


class Judgement(JsonStruct):
    correct: bool
    error: str = ""
    """An error from the syntax or the seat's own plays, which is therefore safe to show to the player."""
    unrunnable: bool = False
    """The code exceeded a budget, or the sandbox could not run it. If that was on the battery, `error` is empty."""
    version: int = JUDGE_VERSION


class HypothesisPreview(JsonStruct):
    wrong: list[int]
    """The 1-based turns on which the hypothesis gives the wrong verdict or raises."""
    error: str = ""
    warning: str = ""
    """A probable mistake in code that runs, such as a comparison with a value that no card has."""


class Mismatch(JsonStruct):
    """A play on which a hypothesis differs from the secret. `accepted` is the secret's verdict."""

    hypothesis: str
    mainline: list[Card]
    card: Card
    accepted: bool
    error: str = ""
    """Set if the hypothesis raised there. Otherwise it gave the opposite verdict."""


def judge_hypothesis(
    secret: str, hypothesis: str, observations: Sequence[ObservedVerdict] = (), horizon: int = DEFAULT_HORIZON
) -> Judgement:
    """Judge whether `hypothesis` agrees with `secret` on `observations` and on the battery.

    Raises `BrokenRuleError` if the secret cannot be run, or `SandboxError`. A failing hypothesis never raises.
    """
    try:
        program = translate_rule(hypothesis)
        with RuleRunner(program, CodeRole.HYPOTHESIS) as runner:
            if (review := _check_observations(runner, observations)).wrong:
                return Judgement(False, review.error or _get_none_error(runner, hypothesis, observations, review))
            try:
                if _is_same_program(secret, hypothesis) or not _find_battery_mismatch(runner, secret, horizon):
                    return Judgement(True)
            except UnrunnableCodeError:
                return Judgement(False, unrunnable=True)
            return Judgement(False, _get_none_error(runner, hypothesis, observations, review))
    except RuleCodeError as error:
        return Judgement(False, str(error), isinstance(error, UnrunnableCodeError))


def preview_hypothesis(
    hypothesis: str, observations: Sequence[ObservedVerdict], line: EncodedLine, hand: Sequence[Card]
) -> HypothesisPreview:
    """Test `hypothesis` on `observations`, and report any error that it raises for `hand` after `line`."""
    try:
        with RuleRunner(translate_rule(hypothesis), CodeRole.HYPOTHESIS, blocking=False) as runner:
            review = _check_observations(runner, observations)
            error = review.error or _explain_first_error(
                runner.compute_verdicts([(line, CARD_INDEX[card]) for card in hand])
            )
            error = error or _get_none_error(runner, hypothesis, observations, review, line)
    except RuleCodeError as code_error:
        return HypothesisPreview(wrong=[], error=str(code_error))
    except PoolBusyError:
        return HypothesisPreview(
            wrong=[], warning="This code is slow, and the judge is too busy to try it before you play."
        )
    return HypothesisPreview(wrong=review.wrong, error=error, warning=find_impossible_comparison(hypothesis))


def find_mismatch(
    secret: str, hypothesis: str, observations: Sequence[ObservedVerdict], horizon: int
) -> Mismatch | None:
    """Find a play that refutes `hypothesis`: one of `observations` if possible, or else an early probe.

    The result reveals the secret's verdicts, so it is for finished games. It is None for code that cannot run.
    """
    try:
        with RuleRunner(translate_rule(hypothesis), CodeRole.HYPOTHESIS) as runner:
            if not _check_observations(runner, observations).wrong and (
                mismatch := _find_battery_mismatch(runner, secret, horizon)
            ):
                observations = [ObservedVerdict(mismatch[0], card, has_card(mismatch[1], card)) for card in DECK]
            for observation, verdict in zip(observations, _compute_verdicts(runner, observations), strict=True):
                if verdict is not observation.accepted:
                    return Mismatch(
                        hypothesis,
                        decode_line(observation.line),
                        observation.card,
                        observation.accepted,
                        _explain_first_error([verdict]),
                    )
    except RuleCodeError:
        pass
    return None


def _is_same_program(secret: str, hypothesis: str) -> bool:
    try:
        return translate_rule(secret) == translate_rule(hypothesis)
    except RuleCodeError:  # The battery will report the broken secret.
        return False


def _compute_verdicts(runner: RuleRunner, observations: Sequence[ObservedVerdict]) -> list[bool | str]:
    return runner.compute_verdicts([(observation.line, CARD_INDEX[observation.card]) for observation in observations])


def _check_observations(runner: RuleRunner, observations: Sequence[ObservedVerdict]) -> HypothesisPreview:
    verdicts = _compute_verdicts(runner, observations)
    wrong_turns = [
        turn for turn, observation in enumerate(observations, 1) if verdicts[turn - 1] is not observation.accepted
    ]
    return HypothesisPreview(wrong_turns, _explain_first_error(verdicts))


def _get_none_error(
    runner: RuleRunner,
    code: str,
    observations: Sequence[ObservedVerdict],
    review: HypothesisPreview,
    *extra_lines: EncodedLine,
) -> str:
    """Return an error if the code returns None for every card, on the seat's own lines and on `SAMPLE_LINES`.

    None of those lines depends on the secret's hidden verdicts, so the error reveals nothing about it.
    """
    if any(observation.accepted != (turn in review.wrong) for turn, observation in enumerate(observations, 1)):
        return ""  # The code accepted a card.
    lines = dict.fromkeys([*extra_lines, *(observation.line for observation in observations), *SAMPLE_LINES])
    try:
        if not runner.is_always_none(list(lines)):
            return ""
    except UnrunnableCodeError:
        return ""
    advice = "Use return, not print, to give its answer." if "print(" in code else "Make it return its answer."
    if "print(" in code and "return" in code:
        advice = "A last line of print(...) gives None, so delete that line."
    return f"The code gives None for every card, instead of True or False. {advice}"


def _find_battery_mismatch(runner: RuleRunner, secret: str, horizon: int) -> tuple[EncodedLine, CardMask] | None:
    for stage in iter_battery_stages(secret, horizon):
        for line, expected, mask in zip(
            stage.iter_lines(), stage.masks, runner.iter_masks(stage.iter_lines()), strict=True
        ):
            if mask != expected:
                return line, expected
    return None


def _explain_first_error(verdicts: Sequence[bool | str]) -> str:
    """Return the first error in `verdicts` with an explanation for the player, or ""."""
    error = next((verdict for verdict in verdicts if isinstance(verdict, str)), "").replace("'_Card'", "'Card'")
    if error.startswith("AttributeError: 'Card'"):
        return f"{error}. A card has rank, rank_label, suit, suit_symbol, color, symbol, is_face and is_ace."
    if missing_attribute := re.fullmatch(
        r"AttributeError: 'range' object has no attribute '(count|index|start|st[eo]p)'", error
    ):
        return f"The sandbox lacks range's .{missing_attribute[1]}. Make a list of the range first."
    if error.startswith("NameError"):
        return f'{error}. A rule is given card and mainline. Text needs quotes, as in "red".'
    if error.startswith("IndexError"):
        return f"{error}. The mainline may hold as little as one card."
    return error
