"""An episode's results. Attributes use the published benchmark's names, which JSON has in camelCase."""

from collections import Counter
from collections.abc import Sequence

from game.common.structs import JsonStruct
from game.engines.cards.events import EndReason, Play
from game.engines.cards.judge.battery import BATTERY_VERSION
from game.engines.cards.judge.equivalence import FIRST_JUDGE_VERSION
from game.engines.cards.state import CardsState
from game.engines.core.stop_reason import StopReason


class SeatResult(JsonStruct):
    """`early_abandonment` is true of any seat that ended unsolved with plays left: `stop_condition` says why."""

    reward: float
    individual_reward: float
    solved: bool
    turns_used: int
    invalid_actions: int
    early_abandonment: bool
    stop_condition: StopReason
    unrunnable_hypotheses: int


class Results(JsonStruct, omit_defaults=True):
    """`names`, `scores` and `seats` have an entry for each seat. A score is the seat's reward."""

    names: list[str]
    scores: list[float]
    seats: list[SeatResult]
    team_solved: bool
    team_size: int
    team_capped_seconds: float
    """The time to a solution, capped by the deadline. An unsolved game counts the whole deadline, if it has one."""
    rule_id: str
    family: str
    rule: str
    reason: EndReason
    battery_version: int
    judge_version: int = FIRST_JUDGE_VERSION
    """The judge version of the last play. It is omitted from JSON if it is 1, or if there was no play."""


def compute_results(state: CardsState, names: Sequence[str], *, sealed: bool = False) -> Results:
    """Compute the results of a finished episode. `names` has the player's name for each seat."""
    team, reason, horizon, rule = state.public.team, state.public.reason, state.config.max_turns, state.setup.rule
    assert reason is not None
    is_team_solved = reason == "solved"
    plays = [event for event in state.events if isinstance(event, Play)]
    unrunnable_counts = Counter(play.seat for play in plays if play.unrunnable)
    seats = []
    for seat, standing in enumerate(team):
        assert standing.stop is not None
        solved = standing.stop is StopReason.SOLVED
        individual_reward = (horizon + 1 - standing.turns_used) / horizon if solved else 0.0
        seats.append(
            SeatResult(
                reward=individual_reward if len(team) == 1 else float(is_team_solved),
                individual_reward=individual_reward,
                solved=solved,
                turns_used=standing.turns_used,
                invalid_actions=standing.invalid_actions,
                early_abandonment=not solved and standing.turns_used < horizon,
                stop_condition=standing.stop,
                unrunnable_hypotheses=unrunnable_counts[seat],
            )
        )
    elapsed = state.events[-1].at
    time_limit = state.setup.deadline_seconds or elapsed
    return Results(
        names=list(names),
        scores=[seat.reward for seat in seats],
        seats=seats,
        team_solved=is_team_solved,
        team_size=len(team),
        team_capped_seconds=min(elapsed, time_limit) if is_team_solved else time_limit,
        rule_id="" if sealed else rule.rule_id,
        family="" if sealed else rule.family,
        rule="" if sealed else rule.label or rule.code,
        reason=reason,
        battery_version=BATTERY_VERSION,
        judge_version=plays[-1].judge_version if plays else FIRST_JUDGE_VERSION,
    )
