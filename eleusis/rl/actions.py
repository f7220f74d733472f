"""The encoding of a move as an array of choice indices."""

from itertools import product
from operator import getitem
from typing import Any, override

import numpy as np
from gymnasium.spaces import MultiDiscrete
from numpy.typing import ArrayLike, NDArray

from game.engines.core.replies import IllegalMoveError, quote_value
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import Config
from game.engines.strips.moves import Move
from game.engines.strips.strip import FAIL, PASS, STRIPS
from game.engines.strips.views import SeatView

type ActionMask = tuple[NDArray[np.int8], ...]
"""For each part of an action, an array with a 1 for each legal choice."""


class ActionSpace(MultiDiscrete):
    """Overrides masked sampling, because Gymnasium's implementation is several times slower than the game."""

    @override
    def sample(self, mask: ActionMask | None = None, probability: ActionMask | None = None) -> NDArray[np.int64]:
        if mask is None or probability is not None or list(map(len, mask)) != self.nvec.tolist():
            return super().sample(mask, probability)
        choices = [part.nonzero()[0] for part in mask]
        uniform_samples = self.np_random.random(len(mask)).tolist()
        action = [
            legal_indices[int(uniform_sample * len(legal_indices))] if len(legal_indices) else 0
            for legal_indices, uniform_sample in zip(choices, uniform_samples, strict=True)
        ]
        return np.array(action, self.dtype) + self.start


class ActionCodec:
    """An action's parts are an experiment, whether to publish, a claim, and an answer for each test strip.

    In each part, index 0 is always legal. A part that does not apply to the turn is ignored.
    """

    def __init__(self, config: Config) -> None:
        claims = [rule.name for rule in get_catalogue(config.catalogue).rules] if config.claim_prize else []
        parts = [("", *STRIPS), (False, True), ("", *claims), *[(FAIL, PASS)] * config.test_strips]
        # Unlike lists, dictionaries reject a negative index.
        self.parts: list[dict[int, Any]] = [dict(enumerate(choices)) for choices in parts]
        self.sizes = [len(part) for part in self.parts]
        self.masks = {flags: self._build_mask(*flags) for flags in product((False, True), repeat=3)}

    def build_space(self) -> MultiDiscrete[np.int64]:
        return ActionSpace(self.sizes)

    def get_mask(self, view: SeatView) -> ActionMask:
        """The arrays are shared between turns, and so are read-only."""
        return self.masks[view.test is not None, view.desk.pending is not None, view.may_claim]

    def decode_action(self, action: ArrayLike, view: SeatView) -> Move:
        try:
            indices = np.asarray(action).tolist()
            experiment, publish, claim, *answers = map(getitem, self.parts, indices, strict=True)
        except KeyError, TypeError, ValueError:
            hint = (
                f"An action is {len(self.sizes)} whole numbers, from 0 and below {self.sizes}, "
                f"not {quote_value(action)}."
            )
            raise IllegalMoveError(hint) from None
        return Move(
            experiment="" if view.test else experiment,
            answers=tuple(answers) if view.test else (),
            publish=publish,
            claim=claim if view.may_claim else "",
        )

    def _build_mask(self, in_test: bool, has_result: bool, may_claim: bool) -> ActionMask:
        used_flags = [not in_test, has_result, may_claim] + [in_test] * (len(self.sizes) - 3)
        mask = []
        for size, is_used in zip(self.sizes, used_flags, strict=True):
            part = np.full(size, is_used, np.int8)
            part[0] = 1
            part.flags.writeable = False
            mask.append(part)
        return tuple(mask)
