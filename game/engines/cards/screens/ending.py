"""Describes how a game ended, from the viewer's point of view."""

from game.common.formatting import format_count
from game.engines.cards.screens.team import describe_stop_reason
from game.engines.cards.views import PublicView
from game.engines.core.outcomes import Outcome
from game.engines.core.screen import Panel, TableContext
from game.engines.core.stop_reason import StopReason


def build_end_card(view: PublicView, table_context: TableContext) -> Panel:
    has_won = (
        table_context.viewer_seat is not None
        and table_context.seat_outcomes[table_context.viewer_seat].finish is Outcome.WON
    )
    solver_seat = _find_solver_seat(view)
    context = {
        "outcome": describe_outcome(view, table_context, table_context.viewer_seat),
        "solved": solver_seat is not None and (has_won or table_context.viewer_seat is None),
        "reviewed": table_context.viewer_seat if table_context.viewer_seat is not None else solver_seat or 0,
    }
    return Panel("cards/end.html", context)


def describe_outcome(view: PublicView, table_context: TableContext, viewer_seat: int | None) -> str:
    """Describe how the game ended. `viewer_seat` is None if the viewer had no seat."""
    solver_seat, is_solo = _find_solver_seat(view), len(view.team) == 1
    if viewer_seat is not None and table_context.seat_outcomes[viewer_seat].forfeit:
        solver_text = (
            "" if solver_seat is None else f" {_describe_seat_ending(view, table_context, solver_seat, viewer_seat)}."
        )
        return f"{_describe_seat_ending(view, table_context, viewer_seat, viewer_seat)}.{solver_text}"
    if solver_seat is not None:
        return _describe_seat_ending(view, table_context, solver_seat, viewer_seat) + (
            "." if is_solo else ", so the team wins."
        )
    if is_solo and describe_stop_reason(view, table_context, 0):
        return f"{_describe_seat_ending(view, table_context, 0, viewer_seat)}."
    if any(seat_outcome.finish is Outcome.CUT_SHORT for seat_outcome in table_context.seat_outcomes):
        return "The game was cut short, with the rule unsolved."
    return "Nobody solved it."


def _find_solver_seat(view: PublicView) -> int | None:
    return next((seat for seat, standing in enumerate(view.team) if standing.stop is StopReason.SOLVED), None)


def _describe_seat_ending(view: PublicView, table_context: TableContext, seat: int, viewer_seat: int | None) -> str:
    standing, stop_text = view.team[seat], describe_stop_reason(view, table_context, seat)
    prefix = f"You {stop_text.replace('was ', 'were ')}" if seat == viewer_seat else f"{standing.alias} {stop_text}"
    if standing.stop is StopReason.MAX_TURNS:
        return prefix
    if standing.turns_used == 0:
        return f"{prefix} before playing a card"
    return (
        f"{prefix} {'in' if standing.stop is StopReason.SOLVED else 'after'} "
        f"{format_count(standing.turns_used, 'play')}"
    )
