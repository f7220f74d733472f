"""The screen of a seat while its game is in progress."""

from game.engines.cards.judge.equivalence import OVER_BUDGET_MESSAGE
from game.engines.cards.moves import MAX_MESSAGE_LENGTH
from game.engines.cards.screens import board, hypothesis
from game.engines.cards.screens.team import build_team_parts, describe_stop_reason
from game.engines.cards.views import Desk, SeatView
from game.engines.core.screen import ItemList, Panel, Screen, TableContext


def build_play_screen(view: SeatView, table_context: TableContext) -> Screen:
    desk, max_turns = view.desk, view.config.max_turns
    move_context = {
        "turn": view.turn,
        "hand": board.build_hand_display(desk),
        "judging": table_context.move is not None,
        "stopped": describe_stop_reason(view, table_context, view.seat),
    }
    parts: dict[str, Panel | ItemList] = {
        "progress": Panel("cards/play.html#progress", {"headline": f"Play {min(view.turn, max_turns)} of {max_turns}"}),
        "line": board.build_mainline_list(desk),
        "counterexamples": board.build_counterexample_list(desk),
        "news": _build_last_play_panel(desk),
        "move": Panel("cards/move.html", move_context),
        **_build_hypothesis_parts(view, table_context),
        **build_team_parts(view, table_context),
    }
    context = {
        "replay": table_context.is_replay,
        "alone": len(view.team) == 1,
        "seat": view.seat,
        "alias": view.team[view.seat].alias,
        "clue": hypothesis.get_rule_category(view).summary,
        "can_chat": view.team[view.seat].stop is None,
        "message_limit": MAX_MESSAGE_LENGTH,
    }
    return Screen("cards/play.html", parts, context)


def _build_hypothesis_parts(view: SeatView, table_context: TableContext) -> dict[str, Panel]:
    last_hypothesis = view.desk.plays[-1].rule if view.desk.plays else ""
    if table_context.is_replay:
        return {
            "builder": Panel(
                "cards/play.html#past_hypothesis", {"hypothesis": hypothesis.build_hypothesis_display(last_hypothesis)}
            )
        }
    return {
        "builder": hypothesis.build_editor_panel(
            view, table_context.move.rule if table_context.move else last_hypothesis
        ),
        "palettes": hypothesis.build_palettes_panel(view.coaching.difficulty),
    }


def _build_last_play_panel(desk: Desk) -> Panel:
    if not desk.plays:
        return Panel("cards/news.html", {})
    last_play = desk.plays[-1]
    context = {
        "last": last_play,
        "card": board.build_card_display(last_play.card),
        "drawn": board.build_card_display(last_play.drawn) if last_play.drawn else None,
        "over_budget": OVER_BUDGET_MESSAGE,
    }
    return Panel("cards/news.html", context)
