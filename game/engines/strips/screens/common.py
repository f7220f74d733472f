"""Helpers shared by the player's and spectator's screens: game progress and seat labels."""

from game.engines.core.screen import Panel, TableContext
from game.engines.strips.config import Phase
from game.engines.strips.review import count_turns_played
from game.engines.strips.views import PublicView, SettledTest


def build_progress_panel(view: PublicView, score_seat: int | None = None, *, ended: bool = False) -> Panel:
    """Build the panel of the current machine's turns and, if `score_seat` is given, its score and rank.

    With `ended`, there is a second heading for as long as the page shows the previous machine's reveal.
    """
    pips, turns_played = [], count_turns_played(view)
    for turn in range(view.first_turn, view.last_turn + 1):
        timing = "past" if turn <= turns_played else "now" if turn == view.turn and not view.reason else ""
        pips.append(f"{view.schedule[turn - 1]} {timing}".strip())
    context = {
        "headline": format_headline(view),
        "ended": f"End of machine {view.machine - 1}" if ended else "",
        "next": _format_next_test(view),
        "pips": pips,
        "turns": f"Turn {view.turn - view.first_turn + 1} of {len(pips)}",
        "score_panel": None if score_seat is None else _build_score_context(view, score_seat),
    }
    return Panel("strips/progress.html", context)


def _build_score_context(view: PublicView, seat: int) -> dict[str, object]:
    scores = [round(standing.score, 2) for standing in view.scoreboard]
    rank = 1 + sum(score > scores[seat] for score in scores)
    has_settled_test = view.scoreboard[seat].answered
    return {"score": view.scoreboard[seat].score, "place": format_ordinal(rank) if has_settled_test else ""}


def format_ordinal(rank: int) -> str:
    return ("1st", "2nd", "3rd", "4th", "5th")[rank - 1]


def get_seat_label(view: PublicView, table_context: TableContext, seat: int) -> str:
    return "You" if seat == table_context.viewer_seat and not table_context.is_replay else view.scoreboard[seat].alias


def format_headline(view: PublicView) -> str:
    if view.reason:
        return "Game over"
    if view.config.machines > 1:
        return f"Machine {view.machine} of {view.config.machines}"
    if view.test:
        return f"Test {view.test.number} of {view.schedule.count(Phase.TEST)}"
    return f"Round {view.round} of {view.config.rounds}"


def _format_next_test(view: PublicView) -> str:
    if view.phase is not Phase.RESEARCH:
        return ""
    rounds_ahead = view.schedule.index(Phase.TEST, view.turn) - view.turn
    return f"test after round {view.round + rounds_ahead}" if rounds_ahead else "test after this round"


def get_just_settled_test(view: PublicView) -> SettledTest | None:
    """Return the test that the last turn settled, if it was one."""
    return view.tests[-1] if view.tests and view.tests[-1].turn == count_turns_played(view) else None
