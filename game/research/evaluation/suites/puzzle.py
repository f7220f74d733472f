"""The puzzle benchmark: the moves that a model needs to name a rule, compared with optimal play."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from game.common.structs import to_json
from game.engines.core.contract import SetupParams
from game.engines.puzzle.config import INVALID_LIMIT, MAX_PAR, PRESETS, Config
from game.engines.puzzle.draws import Setup, draw_setup
from game.engines.puzzle.engine import Engine
from game.engines.puzzle.game import PUZZLE
from game.engines.puzzle.prompts import PROMPT_VERSION
from game.research.evaluation.records import PresetEvalRecord
from game.research.evaluation.suites.base import Bounds, Measure, Workload
from game.research.evaluation.suites.presets import PresetSuite
from game.research.runner.players import Entrant, SeatPlayer
from game.research.runner.playthrough import EpisodeOptions


class PuzzleEvalRecord(PresetEvalRecord, kw_only=True):
    """`over_par` is null for a puzzle that was not solved, and is below 0 after a lucky guess."""

    solved: bool | None = None
    moves_used: int | None = None
    par: int | None = None
    over_par: int | None = None
    stop: str = ""

    @property
    def unit(self) -> str:
        return f"{self.preset} {self.seed}"

    @property
    def stop_condition(self) -> str:
        return self.stop

    @property
    def solved_at(self) -> int | None:
        return self.moves_used if self.solved else None


class PuzzleSuite(PresetSuite[PuzzleEvalRecord, Config]):
    game = PUZZLE
    record_type = PuzzleEvalRecord
    game_settings = ("preset", "set", "sweep")
    measures = {
        "reward": Measure("Reward", ".3f", 0, 1),
        "solved": Measure("Solved", ".0%", 0, 1),
        "moves_used": Measure("Moves", ".1f", 0),
        "over_par": Measure("Over par", ".1f"),
    }
    groups_share_units = False
    task_name = "puzzle"
    note = "Par is the fewest moves that are sure to solve a puzzle. Over par counts only the puzzles that were solved."
    default_presets, default_seed_count = tuple(PRESETS), 50
    prompt_version = PROMPT_VERSION
    conditions = EpisodeOptions()

    @classmethod
    def get_bounds(cls, record: PuzzleEvalRecord, identity: Mapping[str, Any]) -> Mapping[str, Bounds]:
        max_moves = msgspec.convert(identity["constants"][record.group], Config).max_moves
        return {
            "reward": Bounds(0, 1),
            "solved": Bounds(0, 1),
            "moves_used": Bounds(max_moves, 0),
            "over_par": Bounds(max_moves - 1, 1 - MAX_PAR),
        }

    def draw_setup(self, task: PuzzleEvalRecord) -> Setup:
        return draw_setup(SetupParams(self.configs[task.group], task.seed, seat_count=1))

    def assign_seats(
        self, task: PuzzleEvalRecord, entrants: Sequence[Entrant]
    ) -> list[tuple[Entrant | None, SeatPlayer]]:
        (entrant,) = entrants
        return [(entrant, entrant.create_player(lambda name: PUZZLE.create_bot("par", task.seed, 0)))]

    def score_record(self, record: PuzzleEvalRecord, match: Engine, seats: Sequence[int]) -> None:
        results = match.results(match.aliases)
        record.reward, record.solved, record.stop = results.scores[0], results.solved, results.stop_condition
        record.moves_used, record.par = results.moves_used, results.par
        record.over_par = results.moves_used - results.par if results.solved else None

    def estimate_workload(self, task: PuzzleEvalRecord, strategy: str) -> Workload:
        setup = self.draw_setup(task)
        return Workload(
            seat_count=1,
            call_counts=(setup.config.max_moves // 2, setup.config.max_moves + INVALID_LIMIT - 1),
            prompt_characters=len(to_json(PUZZLE.players.build_prompt(Engine(setup).get_seat_view(0), strategy))),
            resends_history=True,
        )
