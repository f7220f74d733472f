"""The probe battery: the lines on which a hypothesis must match the secret. All of them can occur under the secret."""

import random
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from game.common.rng import create_rng
from game.engines.cards.deck import ALL_CARDS_MASK, CardMask, EncodedLine, build_mask, list_set_bits

BATTERY_VERSION = 1
"""Increment this with any change to the probed lines."""

type Oracle = Callable[[Sequence[EncodedLine]], Sequence[CardMask]]
"""Returns the mask of cards that a rule accepts after each line."""

RED_MASK = build_mask(lambda card: card.color == "red")
HIGH_RANK_MASK = build_mask(lambda card: card.rank > 9)
LOW_RANK_MASK = build_mask(lambda card: card.rank < 5)
HEARTS_MASK = build_mask(lambda card: card.suit == "hearts")
ACES_MASK = build_mask(lambda card: card.is_ace)
BIASES: tuple[Callable[[EncodedLine], CardMask], ...] = (
    lambda line: ALL_CARDS_MASK,
    lambda line: ALL_CARDS_MASK - sum(1 << card_index for card_index in set(line)),  # Cards that are not in the line.
    lambda line: RED_MASK,
    lambda line: ALL_CARDS_MASK - RED_MASK,
    lambda line: HIGH_RANK_MASK,
    lambda line: LOW_RANK_MASK,
    lambda line: HEARTS_MASK << line[-1] // 13 * 13 if line else ALL_CARDS_MASK,  # The last card's suit.
    lambda line: ACES_MASK << line[-1] % 13 if line else ALL_CARDS_MASK,  # The last card's rank.
)
BIAS_STRENGTH = 0.8


@dataclass(frozen=True)
class BatteryStage:
    """Every prefix of `full_lines`, shortest first, and the secret's mask after each."""

    full_lines: Sequence[EncodedLine]
    masks: Sequence[CardMask]

    def iter_lines(self) -> Iterator[EncodedLine]:
        for length in range(1, max(map(len, self.full_lines), default=0) + 1):
            yield from (full_line[:length] for full_line in self.full_lines if len(full_line) >= length)


def build_opening_stage(oracle: Oracle) -> BatteryStage:
    """Build the stage of every possible starter, alone and with a second card."""
    starters = [bytes([card_index]) for card_index in list_set_bits(oracle([b""])[0])]
    return _build_stage(oracle, starters, [BIASES[0]] * len(starters), 2, create_rng(BATTERY_VERSION, "openings"))


def build_walk_stage(oracle: Oracle, horizon: int) -> BatteryStage:
    """Build the stage of one legal random walk for each of `BIASES`, of up to `horizon` cards."""
    rng, starters = create_rng(BATTERY_VERSION, "walks"), oracle([b""])[0]
    full_lines = [_extend_line(b"", starters, bias, rng) for bias in BIASES] if starters else []
    return _build_stage(oracle, full_lines, BIASES, horizon, rng)


def _build_stage(
    oracle: Oracle,
    full_lines: list[EncodedLine],
    biases: Sequence[Callable[[EncodedLine], CardMask]],
    horizon: int,
    rng: random.Random,
) -> BatteryStage:
    masks = array("Q")
    for length in range(1, horizon + 1):
        active_indexes = [line_index for line_index, full_line in enumerate(full_lines) if len(full_line) == length]
        for line_index, mask in zip(
            active_indexes, oracle([full_lines[line_index] for line_index in active_indexes]), strict=True
        ):
            masks.append(mask)
            if mask and length < horizon:
                full_lines[line_index] = _extend_line(full_lines[line_index], mask, biases[line_index], rng)
    return BatteryStage(full_lines, masks)


def _extend_line(
    line: EncodedLine, accepted_mask: CardMask, bias: Callable[[EncodedLine], CardMask], rng: random.Random
) -> EncodedLine:
    # Of `Random`'s methods, only `random` is guaranteed to give the same sequence in every version of Python.
    card_indexes = list_set_bits((rng.random() < BIAS_STRENGTH and accepted_mask & bias(line)) or accepted_mask)
    return line + bytes([card_indexes[int(rng.random() * len(card_indexes))]])
