"""The history of a game so far, derived from one view of it."""

from collections.abc import Sequence
from itertools import accumulate

from game.engines.strips.catalogue import Rule, get_catalogue
from game.engines.strips.config import Phase
from game.engines.strips.machines import build_finished_machine_view
from game.engines.strips.review import count_turns_played, get_machine_rule, get_round_at_turn
from game.engines.strips.views import GalleryView, PublicView


def list_machine_views[ViewT: PublicView](view: ViewT) -> list[ViewT]:
    """Return a view of each machine that has started: the earlier ones as they ended, and then the current one."""
    return [*(build_finished_machine_view(view, number) for number in range(1, view.machine)), view]


def get_last_played_view[ViewT: PublicView](view: ViewT) -> ViewT:
    """Return a view of the machine on which the last turn was played."""
    if view.machine > 1 and count_turns_played(view) < view.first_turn:
        return build_finished_machine_view(view, view.machine - 1)
    return view


def format_turn_name(view: PublicView, turn: int) -> str:
    """Name a turn of the current machine: "round 2", "test 1", or "the test" if it has only one."""
    turns = view.schedule[view.first_turn - 1 : view.last_turn]
    if view.schedule[turn - 1] is Phase.RESEARCH:
        return f"round {get_round_at_turn(view, turn)}"
    if turns.count(Phase.TEST) == 1:
        return "the test"
    return f"test {view.schedule[view.first_turn - 1 : turn].count(Phase.TEST)}"


def compute_score_history(view: GalleryView) -> list[list[float]]:
    """Return each seat's score at the start, and after each turn."""
    changes = [[0.0] * (count_turns_played(view) + 1) for _ in view.desks]
    for machine in list_machine_views(view):
        for seat, desk in enumerate(machine.desks):
            for result in desk.log:
                changes[seat][result.turn] -= view.config.experiment_cost
            for test in machine.tests:
                changes[seat][test.turn] += test.pool[seat] + test.credit[seat]
    for finished_machine in view.finished:
        for claim in finished_machine.claims:
            if finished_machine.complete:
                changes[claim.seat][finished_machine.last_turn] += claim.amount
    return [list(accumulate(seat_changes)) for seat_changes in changes]


def find_leader(scores: Sequence[float]) -> int | None:
    """Return the seat with the highest score, or None on a tie."""
    rounded_scores = [round(score, 2) for score in scores]
    return rounded_scores.index(max(rounded_scores)) if rounded_scores.count(max(rounded_scores)) == 1 else None


def find_lead_changes(view: GalleryView) -> dict[int, int]:
    """Map each turn in which a seat took the lead to that seat. Nobody leads until a test has paid."""
    first_test_turn = view.schedule.index(Phase.TEST) + 1
    changes: dict[int, int] = {}
    current_leader = None
    for turn, scores in enumerate(zip(*compute_score_history(view), strict=True)):
        seat = find_leader(scores)
        if turn >= first_test_turn and seat is not None and seat != current_leader:
            changes[turn] = current_leader = seat
    return changes


def get_known_rule(view: PublicView) -> Rule | None:
    """Return the current machine's rule if `view` holds it, as the gallery's does and an ended machine's may."""
    if isinstance(view, GalleryView):
        return get_machine_rule(view)
    rule_id = view.finished[-1].rule_id if view.reason else None
    return None if rule_id is None else get_catalogue(view.config.catalogue).rules[rule_id]
