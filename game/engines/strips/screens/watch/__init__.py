"""What spectators see: the live page, its miniature, playing along, a replay's steps and the review."""

from game.engines.strips.screens.watch.page import build_miniature_panel, build_watch_screen
from game.engines.strips.screens.watch.play_along import build_play_along_panel
from game.engines.strips.screens.watch.review_page import build_review_panel
from game.engines.strips.screens.watch.steps import list_replay_steps

__all__ = [
    "build_miniature_panel",
    "build_play_along_panel",
    "build_review_panel",
    "build_watch_screen",
    "list_replay_steps",
]
