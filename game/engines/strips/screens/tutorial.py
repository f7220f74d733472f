"""The first level's tips, which say what to do next and never what the rule is."""

from game.engines.core.screen import Panel
from game.engines.strips import notebook
from game.engines.strips.views import SeatView


def build_tutorial_panel(view: SeatView) -> Panel:
    context = {
        "first_turn": view.turn == 1,
        "first_machine": view.machine == 1,
        "test": view.test is not None,
        "last_turn": view.turn == view.last_turn,
        "left": notebook.find_remaining_rules(view).bit_count(),
        "may_claim": view.may_claim,
        "claimed": view.desk.claim is not None,
    }
    return Panel("strips/coach.html", context)
