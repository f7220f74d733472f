"""Encodes a seat's view as an array of values in [-1, 1]. The encoder receives only that seat's views."""

from functools import cache
from operator import attrgetter

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from game.engines.strips.catalogue import RuleSet, get_catalogue
from game.engines.strips.config import SEAT_COUNT, Config, Phase
from game.engines.strips.strip import COLOURS, FAIL, PASS, STRIP_INDICES, STRIPS, Strip, Verdict
from game.engines.strips.views import OpenTest, SeatView

type Array = NDArray[np.float32]

SIGN_BY_VERDICT = {PASS: 1.0, FAIL: -1.0}
ONE_HOT_TOKENS = np.array([[token == colour for token in strip for colour in COLOURS] for strip in STRIPS], np.float32)
"""A row for each strip, with its four tokens one-hot."""
MONEY_FIELDS = ("score", "knowledge", "credit", "claims", "spend")
COUNT_FIELDS = ("experiments", "published", "hoarded")
get_standing_values = attrgetter(*MONEY_FIELDS, *COUNT_FIELDS, "correct")


def to_bit_array(number: int, length: int) -> NDArray[np.uint8]:
    """Return `length` bits of `number`, least significant first."""
    packed = np.frombuffer(number.to_bytes(length // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=length, bitorder="little")


@cache
def build_truth_tables(name: str) -> Array:
    """Return a row for each rule of a catalogue, with 1 for each strip that it passes and -1 for the rest."""
    passes = np.array([to_bit_array(rule.truth_table, len(STRIPS)) for rule in get_catalogue(name).rules])
    return np.where(passes, 1, -1).astype(np.float32)


class ObservationLayout:
    """The slice of each observation part under `config`, and the arrays that are constant across games."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.catalogue = get_catalogue(config.catalogue)
        self.clock_features = np.array(
            [self._compute_clock_features(turn) for turn in range(1, len(config.build_schedule()) + 1)], np.float32
        )
        self.scoreboard_limits = np.array(self._compute_standing_limits() * SEAT_COUNT, np.float32)
        sizes = {
            "clock": self.clock_features.shape[1],
            "scoreboard": len(self.scoreboard_limits),
            "claimed": SEAT_COUNT,
            "pending": ONE_HOT_TOKENS.shape[1] + 1,
            "test": ONE_HOT_TOKENS.shape[1] * config.test_strips,
            "test_votes": config.test_strips,
            "rules": len(self.catalogue.rules),
            "votes": len(STRIPS),
            "seen": len(STRIPS),
            "corkboard": len(STRIPS),
            "authored": len(STRIPS),
        }
        self.size = 0
        self.slices: dict[str, slice] = {}
        for name, size in sizes.items():
            self.slices[name] = slice(self.size, self.size + size)
            self.size += size

    def build_space(self) -> Box[np.float32]:
        return Box(-1.0, 1.0, (self.size,), np.float32)

    def _compute_clock_features(self, turn: int) -> list[float]:
        config, schedule = self.config, self.config.build_schedule()
        machines_ended, turns_played = divmod(turn - 1, config.machine_turns)
        rounds_until_test = schedule[turn - 1 :].index(Phase.TEST)
        return [
            schedule[turn - 1] is Phase.TEST,
            rounds_until_test / config.test_every,
            1 - turns_played / config.machine_turns,
            1 - machines_ended / config.machines,
        ]

    def _compute_standing_limits(self) -> list[float]:
        """Return an upper bound for each field of a standing. Money fields share one, with a $1 margin."""
        config, schedule = self.config, self.config.build_schedule()
        round_count, test_count = schedule.count(Phase.RESEARCH), schedule.count(Phase.TEST)
        max_test_income = config.knowledge_pool + config.cite_pot * config.test_strips * (SEAT_COUNT - 1)
        max_income = test_count * max_test_income + config.machines * config.claim_prize
        max_loss = round_count * config.experiment_cost + config.machines * config.claim_penalty
        money_limit = max(max_income, max_loss) + 1
        return [money_limit] * len(MONEY_FIELDS) + [round_count] * len(COUNT_FIELDS) + [test_count * config.test_strips]


class ObservationEncoder:
    """Encodes one seat's views during one game, rewriting only the parts that changed."""

    def __init__(self, layout: ObservationLayout) -> None:
        self.layout = layout
        self.array = np.zeros(layout.size, np.float32)
        self.parts = {name: self.array[part_slice] for name, part_slice in layout.slices.items()}
        self.machine = 0

    def observe(self, view: SeatView) -> Array:
        """Return a copy of the encoded array, which later calls do not mutate."""
        if view.machine != self.machine:
            self._start_machine(view)
        self._read_new_evidence(view)
        if self.consistent_rules != self.encoded_rules:
            self._write_rules()
        self.parts["clock"][:] = 0 if view.reason else self.layout.clock_features[view.turn - 1]
        self._write_scoreboard(view)
        self._write_pending(view)
        if view.test is not self.encoded_test:
            self._write_test(view)
        return self.array.copy()

    def _start_machine(self, view: SeatView) -> None:
        self.machine = view.machine
        self.array.fill(0)
        self.read_fact_count = self.read_result_count = self.read_test_count = 0
        self.consistent_rules: RuleSet = self.layout.catalogue.all_rules
        for finished_machine in view.finished[: view.machine - 1]:  # No two machines have the same rule.
            if finished_machine.rule_id is not None:
                self.consistent_rules &= ~(1 << finished_machine.rule_id)
        self.encoded_rules: RuleSet = 0
        self.encoded_test: OpenTest | None = None

    def _read_new_evidence(self, view: SeatView) -> None:
        for fact in view.corkboard[self.read_fact_count :]:
            self._apply_verdict(fact.strip, fact.verdict)
            self.parts["corkboard"][STRIP_INDICES[fact.strip]] = 1
            if fact.author == view.seat:
                self.parts["authored"][STRIP_INDICES[fact.strip]] = 1
        for result in view.desk.log[self.read_result_count :]:
            self._apply_verdict(result.strip, result.verdict)
        for test in view.tests[self.read_test_count :]:
            for strip, verdict in zip(test.strips, test.truth, strict=True):
                self._apply_verdict(strip, verdict)
        self.read_fact_count, self.read_result_count, self.read_test_count = (
            len(view.corkboard),
            len(view.desk.log),
            len(view.tests),
        )

    def _apply_verdict(self, strip: Strip, verdict: Verdict) -> None:
        self.parts["seen"][STRIP_INDICES[strip]] = SIGN_BY_VERDICT[verdict]
        self.consistent_rules &= self.layout.catalogue.rules_by_verdict[verdict][strip]

    def _write_rules(self) -> None:
        rule_flags, votes = self.parts["rules"], self.parts["votes"]
        rule_flags[:] = to_bit_array(self.consistent_rules, len(rule_flags))
        np.dot(rule_flags, build_truth_tables(self.layout.config.catalogue), out=votes)
        votes /= self.consistent_rules.bit_count()
        self.encoded_rules = self.consistent_rules

    def _write_scoreboard(self, view: SeatView) -> None:
        """Rotate the scoreboard so that `view.seat` is first, which lets one policy serve every seat."""
        standings = view.scoreboard[view.seat :] + view.scoreboard[: view.seat]
        values: list[float] = []
        for standing in standings:
            values += get_standing_values(standing)
        scoreboard = self.parts["scoreboard"]
        scoreboard[:] = values
        scoreboard /= self.layout.scoreboard_limits
        if view.config.claim_prize:
            self.parts["claimed"][:] = [standing.claimed is not None for standing in standings]

    def _write_pending(self, view: SeatView) -> None:
        pending = self.parts["pending"]
        if result := view.desk.pending:
            pending[:-1] = ONE_HOT_TOKENS[STRIP_INDICES[result.strip]]
            pending[-1] = SIGN_BY_VERDICT[result.verdict]
        else:
            pending.fill(0)

    def _write_test(self, view: SeatView) -> None:
        if view.test:
            strips = [STRIP_INDICES[strip] for strip in view.test.strips]
            self.parts["test"][:] = ONE_HOT_TOKENS.take(strips, axis=0).ravel()
            self.parts["test_votes"][:] = self.parts["votes"].take(strips)
        else:
            self.parts["test"].fill(0)
            self.parts["test_votes"].fill(0)
        self.encoded_test = view.test
