"""Cheap signatures that exclude nearly every pair of rules before the judge tests their equivalence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from game.engines.cards.deck import DECK, CardMask, list_set_bits

SIGNATURE_LINES = [b"", *(bytes([card_index]) for card_index in range(len(DECK)))]


class CandidatePair(NamedTuple):
    """The indexes of two rules, where `hypothesis` might be judged correct for `secret`."""

    hypothesis: int
    secret: int


class SignatureIndex:
    """An index of each rule's mask after each one-card line. Sets of rules are stored as bitsets."""

    def __init__(self) -> None:
        self._all_rules = 0
        self._rules_by_mask: dict[tuple[int, CardMask], int] = defaultdict(int)
        self._rules_rejecting_starter = [0] * len(DECK)

    def add(self, rule_index: int, signature: Sequence[CardMask]) -> None:
        """Index a rule by `signature`, its masks on `SIGNATURE_LINES`."""
        self._all_rules |= 1 << rule_index
        for card_index, mask in enumerate(signature[1:]):
            self._rules_by_mask[card_index, mask] |= 1 << rule_index
            if not signature[0] >> card_index & 1:
                self._rules_rejecting_starter[card_index] |= 1 << rule_index

    def iter_candidate_pairs(self, rule_index: int, signature: Sequence[CardMask]) -> Iterator[CandidatePair]:
        """Pair a rule with each indexed rule whose masks match after every starter that the secret accepts."""
        hypotheses = secrets = self._all_rules
        for card_index, mask in enumerate(signature[1:]):
            matching_rules = self._rules_by_mask.get((card_index, mask), 0)
            secrets &= matching_rules | self._rules_rejecting_starter[card_index]
            if signature[0] >> card_index & 1:
                hypotheses &= matching_rules
        yield from (CandidatePair(other_index, rule_index) for other_index in list_set_bits(hypotheses))
        yield from (CandidatePair(rule_index, other_index) for other_index in list_set_bits(secrets))
