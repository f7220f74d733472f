"""A secret rule's verdicts, computed in the sandbox and cached."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from game.engines.cards.deck import CardMask, EncodedLine, decode_line
from game.engines.cards.judge.battery import BatteryStage, Oracle, build_opening_stage, build_walk_stage
from game.engines.cards.judge.language import RuleCodeError, RuleProgram, translate_rule
from game.engines.cards.judge.sandbox import CodeRole, RuleRunner, UnrunnableCodeError, try_openings
from game.engines.core.match import UnplayableSecretError

NO_STARTER_MESSAGE = "The rule accepts no card on an empty mainline, so it has no starter."
OPENING_CARDS = 8


class BrokenRuleError(UnplayableSecretError):
    """A secret that cannot be played: an error in the bank, never the player's. Its message may quote the secret."""


@lru_cache(maxsize=4096)
def get_accepted_mask(secret: str, line: EncodedLine) -> CardMask:
    with _open_oracle(secret) as oracle:
        return oracle([line])[0]


def get_starter_mask(secret: str) -> CardMask:
    if mask := get_accepted_mask(secret, b""):
        return mask
    raise BrokenRuleError(NO_STARTER_MESSAGE)


def iter_opening_errors(programs: Sequence[RuleProgram]) -> Iterator[str]:
    """Deal each of `programs` and play up to `OPENING_CARDS` cards. Yield each one's error message, or ""."""
    for opening in try_openings(programs, OPENING_CARDS):
        match opening:
            case UnrunnableCodeError():
                yield str(opening)
            case (line, ""):
                yield "" if line else NO_STARTER_MESSAGE
            case (line, error):
                yield _format_failure(line, error)


def iter_battery_stages(secret: str, horizon: int) -> Iterator[BatteryStage]:
    """Yield the battery's stages, cheapest first. Each is built lazily and cached."""
    get_starter_mask(secret)
    yield _get_stage(secret, None)
    yield _get_stage(secret, horizon)


@lru_cache(maxsize=6000)
def _get_stage(secret: str, horizon: int | None) -> BatteryStage:
    with _open_oracle(secret) as oracle:
        return build_opening_stage(oracle) if horizon is None else build_walk_stage(oracle, horizon)


@contextmanager
def _open_oracle(secret: str) -> Iterator[Oracle]:
    def compute_masks(lines: Sequence[EncodedLine]) -> list[CardMask]:
        masks = []
        for line, mask in zip(lines, runner.iter_masks(lines), strict=True):
            if isinstance(mask, str):
                raise BrokenRuleError(_format_failure(line, mask))
            masks.append(mask)
        return masks

    try:
        with RuleRunner(translate_rule(secret), CodeRole.SECRET) as runner:
            yield compute_masks
    except RuleCodeError as error:
        raise BrokenRuleError(str(error)) from None


def _format_failure(line: EncodedLine, error: str) -> str:
    if line:
        return f"The rule fails after {' '.join(decode_line(line))}: {error}"
    advice = '. Begin it with "not mainline or".' if error.startswith("IndexError") else ""
    return f"The rule fails after an empty mainline: {error}{advice}"
