"""One seat's review of a finished game, and the game's steps in the replay viewer."""

from typing import NamedTuple

from game.engines.cards.screens import board
from game.engines.cards.screens.ending import describe_outcome
from game.engines.cards.screens.hypothesis import HypothesisDisplay, build_hypothesis_display
from game.engines.cards.screens.team import list_teammates
from game.engines.cards.views import GalleryView, Played
from game.engines.core.contract import ReplayStep
from game.engines.core.screen import Panel, TableContext


class CardsReviewRow(NamedTuple):
    play: Played
    card: board.CardDisplay
    hypothesis: HypothesisDisplay


def build_review_panel(view: GalleryView, table_context: TableContext) -> Panel:
    """The viewer's seat in `table_context` is the seat under review, which need not be the requester's."""
    seat = table_context.viewer_seat or 0
    desk = view.desks[seat]
    wrong_play, mismatch = desk.find_last_wrong_play(), view.find_last_mismatch(seat)
    context = {
        "rule": view.rule,
        "outcome": describe_outcome(view, table_context, viewer_seat=None),
        "teammates": list_teammates(view, table_context),
        "seat": seat,
        "rows": [
            CardsReviewRow(
                play=play, card=board.build_card_display(play.card), hypothesis=build_hypothesis_display(play.rule)
            )
            for play in desk.plays
        ],
        "wrong": wrong_play,
        "wrong_hypothesis": build_hypothesis_display(wrong_play.rule) if wrong_play else None,
        "difference": mismatch,
        "example": board.build_example_display(mismatch.mainline, mismatch.card, mismatch.accepted)
        if mismatch
        else None,
    }
    return Panel("cards/review.html", context)


def list_replay_steps(view: GalleryView) -> list[ReplayStep]:
    play_count = sum(standing.turns_used for standing in view.team)
    return [ReplayStep(f"Play {play_number} of {play_count}") for play_number in range(1, play_count + 1)]
