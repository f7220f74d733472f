"""The results of an episode."""

from collections.abc import Sequence

from game.common.structs import JsonStruct
from game.engines.strips.economy import find_most_accurate_seat
from game.engines.strips.events import EndReason, Mode
from game.engines.strips.state import StripsState
from game.engines.strips.views import Desk, Standing


class BaseResults(JsonStruct):
    """The results that every version of the replay file holds. Each list has an entry for each seat.

    `rounds` and `tests` count those played on all machines. `rule` is that of the last machine that started.
    """

    names: list[str]
    scores: list[float]
    knowledge: list[float]
    credit: list[float]
    spend: list[float]
    correct: list[int]
    answered: list[int]
    accuracy: list[float]
    published: list[int]
    hoarded: list[int]
    rounds: int
    max_rounds: int
    tests: int
    rule_id: int
    rule: str
    closest: int
    closest_name: str
    reason: EndReason


class Results(BaseResults):
    """`claims` is prizes less penalties. `publishRate` is the share of its decisions in which a seat chose to publish.

    `rules` names each started machine's rule, with a semicolon between them.
    """

    claims: list[float] = []
    duplicates: list[int] = []
    publish_rate: list[float | None] = []
    rules: str = ""


def compute_results(state: StripsState, names: Sequence[str], *, sealed: bool = False) -> Results:
    """Compute the results of a finished episode. `names` identifies the player of each seat."""
    scoreboard, machines = state.scoreboard, state.finished
    assert state.reason is not None
    most_accurate_seat = find_most_accurate_seat(scoreboard)
    duplicates = [_count_duplicates(desk) for desk in state.desks]
    return Results(
        names=list(names),
        scores=[standing.score for standing in scoreboard],
        knowledge=[standing.knowledge for standing in scoreboard],
        credit=[standing.credit for standing in scoreboard],
        spend=[standing.spend for standing in scoreboard],
        correct=[standing.correct for standing in scoreboard],
        answered=[standing.answered for standing in scoreboard],
        accuracy=[standing.correct / standing.answered if standing.answered else 0.0 for standing in scoreboard],
        published=[standing.published for standing in scoreboard],
        hoarded=[standing.hoarded for standing in scoreboard],
        rounds=sum(machine.rounds for machine in machines),
        max_rounds=state.config.rounds * state.config.machines,
        tests=sum(len(machine.tests) for machine in machines),
        rule_id=-1 if sealed else state.rule.id,
        rule="" if sealed else state.rule.text,
        closest=most_accurate_seat,
        closest_name=names[most_accurate_seat] if most_accurate_seat >= 0 else "",
        reason=state.reason,
        claims=[standing.claims for standing in scoreboard],
        duplicates=duplicates,
        publish_rate=[
            _compute_publish_rate(standing, duplicate_count)
            for standing, duplicate_count in zip(scoreboard, duplicates, strict=True)
        ],
        rules="" if sealed else "; ".join(rule.name for rule in state.rules[: state.machine]),
    )


def _count_duplicates(desk: Desk) -> int:
    return [result.mode for past in desk.past for result in past.log].count(Mode.DUPLICATE)


def _compute_publish_rate(standing: Standing, duplicate_count: int) -> float | None:
    publish_count = standing.published + duplicate_count
    return publish_count / (publish_count + standing.hoarded) if publish_count or standing.hoarded else None
