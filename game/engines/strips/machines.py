"""Reconstruction of the view of a finished machine."""

from msgspec.structs import asdict, replace

from game.engines.strips.config import Phase
from game.engines.strips.views import Desk, GalleryView, PublicView, SeatView


def build_finished_machine_view[ViewT: PublicView](view: ViewT, machine_number: int) -> ViewT:
    """Return `view` as if the game had ended with the finished machine `machine_number`, counted from 1."""
    machine = view.finished[machine_number - 1]

    def build_past_desk(desk: Desk) -> Desk:
        missed_turns = tuple(turn for turn in desk.missed if turn <= machine.last_turn)
        return Desk(**asdict(desk.past[machine_number - 1]), missed=missed_turns, past=desk.past[:machine_number])

    private_fields: dict[str, object] = {}
    if isinstance(view, SeatView):
        private_fields = {"desk": build_past_desk(view.desk)}
    elif isinstance(view, GalleryView):
        desks = tuple(map(build_past_desk, view.desks))
        private_fields = {"desks": desks, "rule_id": machine.rule_id, "rule": machine.rule, "truth": None}
    return replace(
        view,
        turn=machine.last_turn,
        round=machine.rounds,
        phase=Phase.DONE,
        scoreboard=machine.scoreboard,
        corkboard=machine.corkboard,
        duplicates=machine.duplicates,
        test=None,
        tests=machine.tests,
        reason="complete" if machine.complete else view.reason,
        machine=machine_number,
        first_turn=machine.first_turn,
        finished=view.finished[:machine_number],
        **private_fields,
    )
