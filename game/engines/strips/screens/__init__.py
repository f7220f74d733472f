"""Strips' screens and panels. Each is computed only from the view that it is given."""

from game.engines.core.contract import GamePages
from game.engines.core.screen import Screen, TableContext
from game.engines.strips.screens.aids import build_aid_panel
from game.engines.strips.screens.play import build_play_screen
from game.engines.strips.screens.watch import (
    build_miniature_panel,
    build_play_along_panel,
    build_review_panel,
    build_watch_screen,
    list_replay_steps,
)
from game.engines.strips.views import GalleryView, PublicView, SeatView


def build_screen(view: PublicView, table_context: TableContext) -> Screen:
    return (
        build_play_screen(view, table_context)
        if isinstance(view, SeatView) and not view.reason
        else build_watch_screen(view, table_context)
    )


PAGES = GamePages(
    view_types=(PublicView, SeatView, GalleryView),
    build_screen=build_screen,
    build_review=build_review_panel,
    review_seconds=0.005,
    build_aid=build_aid_panel,
    build_miniature=build_miniature_panel,
    list_steps=list_replay_steps,
    build_play_along=build_play_along_panel,
)
