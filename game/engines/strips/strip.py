"""Strips of four tokens, and the verdicts that the machine stamps on them."""

import re
from enum import StrEnum
from itertools import product

from game.engines.core.replies import IllegalMoveError, quote_value

type Strip = str

COLOURS = {"R": "red", "B": "blue", "G": "green", "Y": "yellow"}
STRIPS: tuple[Strip, ...] = tuple("".join(tokens) for tokens in product(COLOURS, repeat=4))
STRIP_INDICES = {strip: index for index, strip in enumerate(STRIPS)}
NEIGHBOURS = {
    strip: tuple(
        strip[:position] + colour + strip[position + 1 :]
        for position in range(4)
        for colour in COLOURS
        if colour != strip[position]
    )
    for strip in STRIPS
}
"""The twelve strips that differ from each strip in exactly one position."""

SEPARATORS = re.compile(r"[\s,_-]+")


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"


PASS, FAIL = Verdict.PASS, Verdict.FAIL


def parse_strip(text: object) -> Strip:
    """Parse a strip, ignoring case, spaces, commas, hyphens and underscores."""
    strip = SEPARATORS.sub("", text).upper() if isinstance(text, str) else ""
    if strip not in STRIP_INDICES:
        raise IllegalMoveError(f"{quote_value(text)} is not a strip. Give exactly four of R, B, G and Y, like RBGY.")
    return strip
