"""A minimax solver: the fewest moves that are guaranteed to solve a puzzle, and a move that achieves that.

The guarantee holds for every secret rule and every counterexample to a wrong guess. Here a set of rules is a bitmask
with a bit for each candidate, and a set of strips has a bit for each strip, as a truth table does.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from game.engines.puzzle.moves import Move
from game.engines.strips.catalogue import Catalogue, Rule
from game.engines.strips.strip import STRIPS


class Solver:
    def __init__(self, catalogue: Catalogue, candidates: Sequence[Rule]) -> None:
        self.candidates = candidates
        self.all_rules = (1 << len(candidates)) - 1
        self.rules_by_truth_table = {rule.truth_table: rule for rule in catalogue.rules}
        self.strips_by_split: dict[int, int] = defaultdict(int)
        """For each set of rules, the strips that exactly those rules pass."""
        for index in range(len(STRIPS)):
            passing = sum((rule.truth_table >> index & 1) << rule_index for rule_index, rule in enumerate(candidates))
            self.strips_by_split[passing] |= 1 << index
        self.solvable_cache: dict[tuple[int, int], bool] = {}

    def compute_par(self) -> int:
        """Return the minimum number of moves in the worst case, including the last guess."""
        return next(move_count for move_count in count(1) if self._is_solvable(self.all_rules, move_count))

    def choose_best_move(self) -> Move:
        """Choose a move that stays within par.

        Prefer a guess that may be correct, since it may end the puzzle early.
        """
        must_pass, must_fail = self._find_risky_strips(self.all_rules, self.compute_par() - 1)
        for rule in self.candidates:
            if rule.truth_table & must_pass == must_pass and not rule.truth_table & must_fail:
                return Move(guess=rule.name)
        for index, strip in enumerate(STRIPS):
            if not (must_pass | must_fail) >> index & 1:
                return Move(experiment=strip)
        return Move(guess=self.rules_by_truth_table[must_pass].name)

    def _is_solvable(self, rules: int, move_count: int) -> bool:
        if rules.bit_count() <= move_count:  # They can be guessed one by one.
            return True
        if move_count <= 1:
            return False
        if (rules, move_count) not in self.solvable_cache:
            self.solvable_cache[rules, move_count] = self._has_safe_experiment(
                rules, move_count - 1
            ) or self._has_safe_guess(rules, move_count - 1)
        return self.solvable_cache[rules, move_count]

    def _has_safe_experiment(self, rules: int, moves_after: int) -> bool:
        return any(
            self._is_solvable(rules & passing, moves_after) and self._is_solvable(rules & ~passing, moves_after)
            for passing in self.strips_by_split
        )

    def _has_safe_guess(self, rules: int, moves_after: int) -> bool:
        """With no safe experiment, every strip is risky, so only one truth table can be a safe guess."""
        must_pass, must_fail = self._find_risky_strips(rules, moves_after)
        return not must_pass & must_fail and must_pass in self.rules_by_truth_table

    def _find_risky_strips(self, rules: int, moves_after: int) -> tuple[int, int]:
        """Return the strips whose PASS would leave `rules` unsolvable in `moves_after`, and those whose FAIL would.

        A counterexample always has a verdict that the guess gets wrong. So a guess is safe if it passes all of the
        first set and fails all of the second. An experiment is safe if its strip is in neither.
        """
        must_pass = must_fail = 0
        for passing, strips in self.strips_by_split.items():
            if not self._is_solvable(rules & passing, moves_after):
                must_pass |= strips
            if not self._is_solvable(rules & ~passing, moves_after):
                must_fail |= strips
        return must_pass, must_fail
