"""Builds screens from views. Each is computed only from the view that is passed in."""

from game.engines.cards.screens.hypothesis import build_preview_panel
from game.engines.cards.screens.play import build_play_screen
from game.engines.cards.screens.review import build_review_panel, list_replay_steps
from game.engines.cards.screens.watch import build_watch_screen
from game.engines.cards.views import GalleryView, PublicView, SeatView
from game.engines.core.contract import GamePages
from game.engines.core.screen import Screen, TableContext


def build_screen(view: PublicView, table_context: TableContext) -> Screen:
    if isinstance(view, SeatView) and not view.reason:
        return build_play_screen(view, table_context)
    return build_watch_screen(view, table_context)


PAGES = GamePages(
    view_types=(PublicView, SeatView, GalleryView),
    build_screen=build_screen,
    build_review=build_review_panel,
    build_aid=build_preview_panel,
    list_steps=list_replay_steps,
)
