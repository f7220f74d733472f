"""The page of a spectator, and of everyone once the game is over."""

from typing import NamedTuple

from game.engines.cards.screens import board
from game.engines.cards.screens.ending import build_end_card
from game.engines.cards.screens.hypothesis import build_hypothesis_display
from game.engines.cards.screens.team import build_team_parts
from game.engines.cards.views import Desk, GalleryView, PublicView, SeatView
from game.engines.core.screen import ItemList, Panel, Screen, TableContext


class SeatBoard(NamedTuple):
    """A seat's region of the page. `line` and `desk` are the names of its screen parts."""

    seat: int
    alias: str
    line: str
    desk: str


def build_watch_screen(view: PublicView, table_context: TableContext) -> Screen:
    play_count = sum(standing.turns_used for standing in view.team)
    parts: dict[str, Panel | ItemList] = {
        "progress": Panel(
            "cards/play.html#progress", {"headline": "Game over" if view.reason else f"Play {play_count + 1}"}
        ),
        **build_team_parts(view, table_context),
    }
    if view.reason and not table_context.is_replay:
        parts["end"] = build_end_card(view, table_context)

    seat_boards, desks = [], _get_visible_desks(view)
    for seat in sorted(desks, key=lambda seat: seat != table_context.viewer_seat):  # The viewer's seat sorts first.
        desk = desks[seat]
        seat_board = SeatBoard(seat=seat, alias=view.team[seat].alias, line=f"line{seat}", desk=f"desk{seat}")
        last_hypothesis = desk.plays[-1].rule if desk.plays else ""
        parts[seat_board.line] = board.build_mainline_list(desk)
        parts[seat_board.desk] = Panel(
            "cards/watch.html#desk",
            {"hand": board.build_hand_display(desk), "hypothesis": build_hypothesis_display(last_hypothesis)},
        )
        seat_boards.append(seat_board)

    context: dict[str, object] = {
        "replay": table_context.is_replay,
        "closed": table_context.gallery_denial_reason,
        "alone": len(view.team) == 1,
        "chat_hidden": table_context.sealed and not isinstance(view, SeatView),
        "starter": board.build_card_display(view.starter),
        "felts": seat_boards,
    }
    if isinstance(view, GalleryView):
        context |= {"rule": view.rule, "seed": view.seed}
    return Screen("cards/watch.html", parts, context)


def _get_visible_desks(view: PublicView) -> dict[int, Desk]:
    if isinstance(view, GalleryView):
        return dict(enumerate(view.desks))
    return {view.seat: view.desk} if isinstance(view, SeatView) else {}
