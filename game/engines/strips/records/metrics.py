"""Behavioural metrics of a seat in a finished game."""

from collections.abc import Iterator

from msgspec import Struct

from game.engines.strips import events as e
from game.engines.strips.engine import Engine
from game.engines.strips.notebook import find_remaining_rules, list_seat_clues
from game.engines.strips.rule_names import find_rule
from game.engines.strips.views import SeatView


class SeatMetrics(Struct, kw_only=True):
    """Rates exclude the turns that the player failed to play, and are None if they have no observations."""

    accuracy: float
    publish_rate: float | None
    spent_after_known: float
    """What it paid for experiments when only one rule fitted all that it had seen."""
    claims: int
    claim_accuracy: float | None
    refuted_rate: float | None
    """Of the public hypotheses that named a rule, the share that its own evidence had already refuted."""
    failed_turns: int
    turns: int


def compute_seat_metrics(match: Engine, seat: int) -> SeatMetrics:
    results = match.results(match.aliases)
    played_moves = [(view, action, mode) for view, action, mode in iter_seat_moves(match, seat) if not action.fallback]
    refuted_flags = [is_refuted(action.hypothesis, view) for view, action, _ in played_moves]
    claims = [claim for machine in match.finished for claim in machine.claims if claim.seat == seat]
    return SeatMetrics(
        accuracy=results.accuracy[seat],
        publish_rate=_compute_true_fraction([mode is not e.Mode.HOARD for _, _, mode in played_moves if mode]),
        spent_after_known=sum(
            action.cost
            for view, action, _ in played_moves
            if isinstance(action, e.Experiment) and find_remaining_rules(view).bit_count() == 1
        ),
        claims=len(claims),
        claim_accuracy=_compute_true_fraction([bool(claim.right) for claim in claims]),
        refuted_rate=_compute_true_fraction([was_refuted for was_refuted in refuted_flags if was_refuted is not None]),
        failed_turns=len(match.desks[seat].missed),
        turns=match.turn,
    )


def is_refuted(hypothesis: str, view: SeatView) -> bool | None:
    """Return whether `view` holds evidence against `hypothesis`, or None if it names no rule."""
    if not (rule := find_rule(hypothesis)):
        return None
    return any(rule.get_verdict(fact.strip) is not fact.verdict for fact in list_seat_clues(view))


def count_turns_to_identify_rule(match: Engine, seat: int) -> list[int | None]:
    """For each machine, count the turns that passed before the seat could first move knowing the rule."""
    turns_by_machine: dict[int, int] = {}
    for view, _, _ in iter_seat_moves(match, seat):
        if view.machine not in turns_by_machine and find_remaining_rules(view).bit_count() == 1:
            turns_by_machine[view.machine] = view.turn - view.first_turn
    return [turns_by_machine.get(machine.number) for machine in match.finished]


def iter_seat_moves(match: Engine, seat: int) -> Iterator[tuple[SeatView, e.Action, e.Mode | None]]:
    """Yield, for each turn, the seat's view before it moved, its action, and the mode of its disclosure."""
    replay_engine = Engine(match.setup)
    view, mode = None, None
    for event in match.events:
        replay_engine.apply(event)
        if isinstance(event, e.Round | e.Test):
            view, mode = replay_engine.get_seat_view(seat), None
        elif isinstance(event, e.Disclose) and event.seat == seat:
            mode = event.mode
        elif view and isinstance(event, e.Action) and event.seat == seat:
            yield view, event, mode


def _compute_true_fraction(flags: list[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
