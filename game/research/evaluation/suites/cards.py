"""The Cards benchmark. Its results keep the published benchmark's names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from game.common.rng import create_rng
from game.common.structs import to_json
from game.engines.cards.bank.sources import load_bank
from game.engines.cards.bot import CeilingBot
from game.engines.cards.config import MAX_INVALID_ACTIONS, Config
from game.engines.cards.deal import Setup, deal_benchmark_game
from game.engines.cards.game import CARDS
from game.engines.cards.judge.battery import BATTERY_VERSION
from game.engines.cards.judge.equivalence import FIRST_JUDGE_VERSION, JUDGE_VERSION
from game.engines.cards.prompts import PROMPT_VERSION
from game.engines.cards.table import TableEngine
from game.research.evaluation.records import EvalRecord
from game.research.evaluation.settings import EvalSettings
from game.research.evaluation.suites.base import Bounds, Measure, Suite, Workload
from game.research.llm.stop_conditions import StopConditions
from game.research.runner.players import Entrant, SeatPlayer
from game.research.runner.playthrough import EpisodeOptions
from game.research.runner.run_directory import RunError

TYPICAL_CALL_COUNTS = (10, 30)
"""The baseline solves a rule in about ten plays."""


class CardsSeatRecord(Struct, kw_only=True):
    seat: int
    reward: float
    individual_reward: float
    solved: bool
    turns_used: int
    invalid_actions: int
    early_abandonment: bool
    stop_condition: str
    unrunnable_hypotheses: int
    team_solved: bool
    team_size: int
    team_capped_seconds: float


class CardsEvalRecord(EvalRecord, kw_only=True):
    """In a team, `solved` is the team's, and `turns_used` is the solver's, or else the most that any seat used."""

    rule_id: str
    family: str
    deal: int
    solved: bool | None = None
    turns_used: int | None = None
    team_solved: bool | None = None
    team_size: int
    team_capped_seconds: float | None = None
    seats: list[CardsSeatRecord] = []

    @property
    def group(self) -> str:
        return self.family or "none"

    @property
    def unit(self) -> str:
        return self.rule_id

    @property
    def task(self) -> tuple[str, int]:
        return self.rule_id, self.deal

    @property
    def stop_condition(self) -> str:
        return self.leading_seat.stop_condition

    @property
    def title(self) -> str:
        return f"rule {self.rule_id}, deal {self.deal}"

    @property
    def solved_at(self) -> int | None:
        return self.turns_used if self.solved else None

    @property
    def counts(self) -> Mapping[str, int]:
        return {"unrunnable_hypotheses": sum(seat.unrunnable_hypotheses for seat in self.seats)}

    @property
    def leading_seat(self) -> CardsSeatRecord:
        return max(self.seats, key=lambda seat: (seat.solved, seat.turns_used))


class CardsSuite(Suite[CardsEvalRecord]):
    game = CARDS
    record_type = CardsEvalRecord
    game_settings = (
        "dataset", "dataset_config", "revision", "split", "max_turns", "hand_size", "rounds_per_rule",
        "num_agents", "max_calls_per_agent", "deadline_seconds", "max_concurrent_agents",
    )  # fmt: skip
    task_identity_keys = ("bank_hash", "seed", "max_turns", "hand_size", "num_agents", "battery_version")
    measures = {
        "reward": Measure("Reward", ".3f", 0, 1),
        "solved": Measure("Solved", ".0%", 0, 1),
        "turns_used": Measure("Turns", ".1f", 0, meaning="the cards that it played, whether or not it solved the rule"),
    }
    group_name, group_name_plural, groups_share_units = "family", "families", False
    task_name = "deal"
    max_turns_setting = "max_turns"
    note = "These scores are not interchangeable with the published benchmark's, whose judge, prompts and bank differ."
    legacy_versions = {"judge_version": FIRST_JUDGE_VERSION}
    training_settings = {"split": "train", "rounds_per_rule": 1_000_000}

    def __init__(self, settings: EvalSettings) -> None:
        super().__init__(settings)
        self.bank = load_bank(settings.dataset, revision=settings.revision, config=settings.dataset_config)
        self.rules = {rule.rule_id: rule for rule in self.bank.select_rules(split=settings.split)}
        if not self.rules:
            splits = ", ".join(dict.fromkeys(rule.split for rule in self.bank.rules))
            raise RunError(f"The bank has no split {settings.split!r}, only {splits}.")
        self.bot_rule_ids: set[str] | None = None
        self.identity = {
            "bank_hash": self.bank.digest,
            "prompt_version": PROMPT_VERSION,
            "battery_version": BATTERY_VERSION,
            "judge_version": JUDGE_VERSION,
        }
        team_conditions = EpisodeOptions(
            stop_conditions=StopConditions(max_calls=settings.max_calls_per_agent),
            deadline_seconds=settings.deadline_seconds,
            max_concurrent_seats=settings.max_concurrent_agents,
        )
        self.conditions = team_conditions if settings.num_agents > 1 else EpisodeOptions()

    @classmethod
    def get_bounds(cls, record: CardsEvalRecord, identity: Mapping[str, Any]) -> Mapping[str, Bounds]:
        return {"reward": Bounds(0, 1), "solved": Bounds(0, 1), "turns_used": Bounds(identity["max_turns"], 0)}

    def describe_task(self, task: CardsEvalRecord) -> str:
        return f"{task.title}, seed {self.settings.seed}"

    def get_seat_metrics(self, record: CardsEvalRecord, seat: int) -> Mapping[str, object]:
        return msgspec.structs.asdict(record.seats[seat])

    def hide_units_from_bots(self, units: Collection[str]) -> None:
        self.bot_rule_ids = self.rules.keys() - units

    def iter_tasks(self, rollout: int) -> Iterator[CardsEvalRecord]:
        """Every rule's first deal comes before any second one, so that a short run covers the most rules."""
        settings = self.settings
        records = (
            CardsEvalRecord(
                rule_id=rule.rule_id, family=rule.family, deal=deal, rollout=rollout, team_size=settings.num_agents
            )
            for deal in range(settings.rounds_per_rule)
            for rule in self.rules.values()
        )
        return islice(records, settings.num_tasks)

    def draw_setup(self, task: CardsEvalRecord) -> Setup:
        settings = self.settings
        return deal_benchmark_game(
            Config(max_turns=settings.max_turns, hand_size=settings.hand_size),
            self.rules[task.rule_id],
            settings.seed,
            task.deal,
            seats=settings.num_agents,
            deadline_seconds=self.conditions.deadline_seconds,
        )

    def assign_seats(
        self, task: CardsEvalRecord, entrants: Sequence[Entrant]
    ) -> list[tuple[Entrant | None, SeatPlayer]]:
        (entrant,) = entrants

        def create_seat_player(seat: int) -> SeatPlayer:
            rng = create_rng(self.settings.seed, f"{(task.rule_id, task.deal, task.rollout)} {seat}")
            return entrant.create_player(lambda name: CeilingBot(rng, self.bank, self.bot_rule_ids))

        return [(entrant, create_seat_player(seat)) for seat in range(self.settings.num_agents)]

    def score_record(self, record: CardsEvalRecord, match: TableEngine, seats: Sequence[int]) -> None:
        results = match.results(match.aliases)
        record.reward = results.scores[0]
        record.team_solved = record.solved = results.team_solved
        record.team_capped_seconds = results.team_capped_seconds
        record.seats = [
            CardsSeatRecord(
                seat=index,
                reward=seat.reward,
                individual_reward=seat.individual_reward,
                solved=seat.solved,
                turns_used=seat.turns_used,
                invalid_actions=seat.invalid_actions,
                early_abandonment=seat.early_abandonment,
                stop_condition=seat.stop_condition,
                unrunnable_hypotheses=seat.unrunnable_hypotheses,
                team_solved=results.team_solved,
                team_size=results.team_size,
                team_capped_seconds=results.team_capped_seconds,
            )
            for index, seat in enumerate(results.seats)
        ]
        record.turns_used = record.leading_seat.turns_used

    def estimate_workload(self, task: CardsEvalRecord, strategy: str) -> Workload:
        settings = self.settings
        prompt = CARDS.players.build_prompt(TableEngine(self.draw_setup(task)).get_seat_view(0), strategy)
        max_calls = self.conditions.stop_conditions.max_calls or settings.max_turns + MAX_INVALID_ACTIONS - 1
        return Workload(
            seat_count=settings.num_agents,
            call_counts=(*(call_count for call_count in TYPICAL_CALL_COUNTS if call_count < max_calls), max_calls),
            prompt_characters=len(to_json(prompt)),
            resends_history=True,
        )
