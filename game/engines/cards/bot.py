"""A bot that knows the bank, so its score is an upper baseline. Each play eliminates candidate rules."""

import random
from collections.abc import Container

from game.engines.cards.bank.rules import Bank, load_built_in_bank
from game.engines.cards.deck import CARD_INDEX, encode_line, has_card
from game.engines.cards.judge.equivalence import ObservedVerdict
from game.engines.cards.moves import Move, normalize_rule_code
from game.engines.cards.views import SeatView


class CeilingBot:
    def __init__(
        self, rng: random.Random, bank: Bank | None = None, known_rule_ids: Container[str] | None = None
    ) -> None:
        """With any bank but the built-in one, `choose_move` blocks on the sandbox.

        `known_rule_ids`, if given, restricts the candidate rules.
        """
        self._known_rule_ids = known_rule_ids
        self._bank = bank or load_built_in_bank()
        self._seed = rng.getrandbits(64)

    def choose_move(self, view: SeatView) -> Move:
        """Play the card that splits the candidates most evenly, and guess a rule that gives the majority verdict."""
        desk, rules = view.desk, self._bank.rules
        rng = random.Random(self._seed + view.turn)
        tried_hypotheses = {play.rule for play in desk.plays}
        consistent_indexes = self._bank.find_consistent_rules(
            [ObservedVerdict(b"", view.starter, True), *desk.list_observations()]
        )
        candidates = [
            rule_index
            for rule_index in consistent_indexes
            if not tried_hypotheses or normalize_rule_code(rules[rule_index].code) not in tried_hypotheses
        ]
        if self._known_rule_ids is not None:
            candidates = [rule_index for rule_index in candidates if rules[rule_index].rule_id in self._known_rule_ids]
        if not candidates:  # The secret is not in this bank.
            return Move(rng.choice(desk.hand))
        masks = self._bank.compute_masks(encode_line(desk.mainline), candidates)
        accept_counts = {card: sum([mask >> CARD_INDEX[card] & 1 for mask in masks]) for card in desk.hand}
        # Among cards that split the candidates equally, prefer one that is likely to extend the mainline.
        card = max(
            accept_counts,
            key=lambda card: (min(accept_counts[card], len(candidates) - accept_counts[card]), accept_counts[card]),
        )
        is_likely_accepted = 2 * accept_counts[card] >= len(candidates)
        guesses = [
            rule_index
            for rule_index, mask in zip(candidates, masks, strict=True)
            if has_card(mask, card) == is_likely_accepted
        ]
        return Move(card=card, rule=normalize_rule_code(rules[rng.choice(guesses)].code))
