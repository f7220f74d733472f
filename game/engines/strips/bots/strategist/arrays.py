"""Strips and rules as arrays, to evaluate all 256 strips at once. Each array is in the order of `STRIPS`."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from game.engines.strips.catalogue import Catalogue, RuleSet
from game.engines.strips.strip import NEIGHBOURS, STRIP_INDICES, STRIPS, Strip

type FloatArray = NDArray[np.float64]
type BoolArray = NDArray[np.bool_]

NEIGHBOUR_INDICES = np.array([[STRIP_INDICES[neighbour] for neighbour in NEIGHBOURS[strip]] for strip in STRIPS])
"""Row i holds the indices of strip i's neighbours."""


def build_strip_mask(strips: Iterable[Strip]) -> BoolArray:
    mask = np.zeros(len(STRIPS), bool)
    mask[[STRIP_INDICES[strip] for strip in strips]] = True
    return mask


def get_truth_tables(catalogue: Catalogue, rules: RuleSet) -> BoolArray:
    """Return a row for each of the rules, which marks the strips that it passes."""
    return _build_all_truth_tables(catalogue)[_unpack_bits(rules, len(catalogue.rules))]


@cache
def _build_all_truth_tables(catalogue: Catalogue) -> BoolArray:
    return np.array([_unpack_bits(rule.truth_table, len(STRIPS)) for rule in catalogue.rules])


def _unpack_bits(bitmask: int, bit_count: int) -> BoolArray:
    packed = np.frombuffer(bitmask.to_bytes(bit_count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=bit_count, bitorder="little").view(bool)
