"""The economy lab: each strategy's mean score under a config, as one constant varies."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf

import msgspec

from game.common.average import Average
from game.common.formatting import format_money
from game.engines.core.constants import apply_config_changes
from game.engines.core.contract import Bot, SetupParams
from game.engines.core.steppers import SimultaneousStepper
from game.engines.strips.config import SEAT_COUNT, Config, Phase
from game.engines.strips.engine import Engine
from game.engines.strips.game import STRIPS
from game.engines.strips.moves import Move
from game.engines.strips.records.metrics import count_turns_to_identify_rule
from game.engines.strips.views import SeatView
from game.research.runner.rotation import compute_seat_order

STRATEGY_NAMES = ("publishing", "hoarding", "free-riding")
"""The strategies of the first three players in the line-up."""
AXIS_VALUES: dict[str, tuple[float, ...]] = {
    "citePot": (0, 0.25, 0.5, 1, 1.5, 2),
    "experimentCost": (0, 0.25, 0.5, 1, 2, 3),
    "knowledgePool": (0, 20, 60, 100, 150, 200),
    "claimPrize": (0, 6, 12, 24, 48, 96),
    "claimPenalty": (0, 2, 4, 8, 16, 32),
    "rounds": (2, 4, 8, 12, 24, 40),
    "testEvery": (2, 3, 4, 6, 10, 20),
    "testStrips": (2, 4, 6, 8, 10, 12),
    "machines": (1, 2, 3, 4),
    "openingFacts": (0, 1, 2, 3, 4),
}
TARGET_EPISODE_COUNT = 200
BATCH_SECONDS = 0.5


@dataclass(frozen=True)
class LabPlayer:
    """A bot whose moves have the fields in `move_overrides` replaced."""

    label: str
    bot: str
    move_overrides: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class OverriddenBot:
    bot: Bot[SeatView, Move]
    move_overrides: Mapping[str, object]

    def choose_move(self, view: SeatView) -> Move:
        return msgspec.structs.replace(self.bot.choose_move(view), **self.move_overrides)


BASELINE_PLAYERS = tuple(LabPlayer(bot, bot) for bot in ("openbook", "hoarder", "freerider", "strategist", "openbook"))
CLAIMING_PLAYERS = (
    LabPlayer("professor who publishes", "professor", {"publish": True}),
    LabPlayer("professor who hoards", "professor", {"publish": False}),
    LabPlayer("professor who never pays", "professor", {"experiment": ""}),
    LabPlayer("strategist", "strategist"),
    LabPlayer("postdoc", "postdoc"),
)
"""The baselines never claim, and so would miss what hoarding is worth where there is a prize."""


@dataclass
class EconomyForecast:
    config: Config
    axis: str
    episodes: int = 0
    scores: dict[float, list[Average]] = field(default_factory=dict)
    """For each value along the axis, the score of each of `bots`."""
    turns_to_know: Counter[int | None] = field(default_factory=Counter)
    """Counts machines by the number of turns that the publishing player needed to identify the rule."""
    strip_reuse_count: int = 0

    @property
    def lineup(self) -> tuple[LabPlayer, ...]:
        return CLAIMING_PLAYERS if self.config.claim_prize or self.axis == "claimPrize" else BASELINE_PLAYERS

    @property
    def bots(self) -> list[str]:
        """The players whose scores are shown. The fifth only fills the table."""
        return [player.label for player in self.lineup[:-1]]

    @property
    def fifth_player_label(self) -> str:
        return self.lineup[-1].label

    @property
    def configured_value(self) -> float:
        return float(msgspec.to_builtins(self.config)[self.axis])

    @property
    def values(self) -> list[float]:
        return sorted({*AXIS_VALUES[self.axis], self.configured_value})

    @property
    def is_complete(self) -> bool:
        return self.episodes >= TARGET_EPISODE_COUNT

    def describe_rewards(self) -> str:
        means = {
            strategy: score.mean
            for strategy, score in zip(STRATEGY_NAMES, self.scores[self.configured_value], strict=False)
        }
        best, second, _ = sorted(STRATEGY_NAMES, key=means.__getitem__, reverse=True)
        lead = means[best] - means[second]
        if lead < 1:
            return f"This economy rewards {best} and {second} about equally, within a dollar a game."
        return f"This economy rewards {best}, by {format_money(lead)} a game over {second}."

    def describe_discovery(self) -> str:
        turn_counts = sorted(self.turns_to_know.elements(), key=lambda turns: inf if turns is None else turns)
        median = turn_counts[len(turn_counts) // 2]
        if median is None:
            return "A publishing seat usually still does not know the rule at the last test."
        elapsed_phases = self.config.build_schedule()[:median]
        if not elapsed_phases:
            return "The opening facts usually give the rule away."
        if elapsed_phases[-1] is Phase.TEST:
            return f"A publishing seat usually knows the rule after test {elapsed_phases.count(Phase.TEST)}."
        first_test = "" if Phase.TEST in elapsed_phases else ", before the first test pays"
        rounds = f"{elapsed_phases.count(Phase.RESEARCH)} of {self.config.rounds}"
        return f"A publishing seat usually knows the rule after round {rounds}{first_test}."

    def describe_strip_supply(self) -> str:
        if not self.strip_reuse_count:
            return "Tests did not run out of unseen strips."
        fraction = self.strip_reuse_count / self.episodes
        return f"Tests run out of unseen strips, and reuse some, in {fraction:.0%} of games."

    def describe_crossings(self) -> list[str]:
        return [self.describe_crossing(other_strategy) for other_strategy in STRATEGY_NAMES[1:]]

    def describe_crossing(self, other_strategy: str) -> str:
        """Describe the axis value at which publishing overtakes `other_strategy`, by linear interpolation."""
        leads = [
            (x, self.scores[x][0].mean - self.scores[x][STRATEGY_NAMES.index(other_strategy)].mean) for x in self.values
        ]
        for (left, left_lead), (right, right_lead) in pairwise(leads):
            if (left_lead > 0) != (right_lead > 0):
                crossing_value = left + (right - left) * left_lead / (left_lead - right_lead)
                side = "above" if right_lead > 0 else "below"
                return (
                    f"Publishing overtakes {other_strategy} when {self.axis} is {side} about "
                    f"{float(f'{crossing_value:.2g}'):g}."
                )
        verb = "beats" if leads[0][1] > 0 else "never overtakes"
        return f"Publishing {verb} {other_strategy} for {self.axis} from {leads[0][0]:g} to {leads[-1][0]:g}."


def extend_forecast(forecast: EconomyForecast) -> EconomyForecast:
    """Add episodes for about `BATCH_SECONDS`. Every value uses the same seeds, so that the curves are smooth."""
    configs = {value: apply_config_changes(forecast.config, {forecast.axis: value}) for value in forecast.values}
    deadline = time.monotonic() + BATCH_SECONDS
    while not forecast.is_complete and time.monotonic() < deadline:
        seed = forecast.episodes
        seat_order = compute_seat_order(SEAT_COUNT, seed)
        for value, config in configs.items():
            match = _play_match(config, [forecast.lineup[player_index] for player_index in seat_order], seed)
            scores = match.results(match.aliases).scores
            previous_averages = forecast.scores.get(value, [Average()] * len(forecast.bots))
            forecast.scores[value] = [
                average + Average.from_value(scores[seat_order.index(player_index)])
                for player_index, average in enumerate(previous_averages)
            ]
            if value == forecast.configured_value:
                forecast.turns_to_know.update(count_turns_to_identify_rule(match, seat_order.index(0)))
                forecast.strip_reuse_count += any(test.reused for machine in match.finished for test in machine.tests)
        forecast.episodes += 1
    return forecast


def _play_match(config: Config, players: list[LabPlayer], seed: int) -> Engine:
    match = Engine(STRIPS.rules.draw_setup(SetupParams(config, seed, SEAT_COUNT)))
    bots = [
        OverriddenBot(STRIPS.create_bot(player.bot, seed, seat), player.move_overrides)
        for seat, player in enumerate(players)
    ]
    SimultaneousStepper(match).play_to_end(bots)
    return match
