"""Helpers that start games of Strips and render their pages."""

import re
from html import unescape

from django.template.loader import render_to_string
from msgspec import to_builtins

from game.engines.core.screen import SeatPresence, TableContext
from game.engines.strips import screens
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import Config
from game.engines.strips.engine import Engine
from game.engines.strips.records.outcomes import compute_seat_outcomes
from game.engines.strips.screens.end import build_end_card
from game.engines.strips.state import Setup
from game.web.rendering import render_screen
from tests.engines.strips.scenarios import ALIASES
from tests.table_context import TABLE_CONTEXT

RACE_CONSTANTS = {
    "machines": 3,
    "rounds": 2,
    "test_strips": 2,
    "claim_prize": 24,
    "claim_penalty": 4,
    "notebook": "check",
}
PRESENCES = [SeatPresence(moved=False, away=False, player=None)] * 5


def start_race(**constants):
    """Start a race whose first rule is STARTS R, and whose first test is RRRG and BBBB."""
    rule_ids = {rule.name: rule.id for rule in get_catalogue("classic").rules}
    tests = iter(["RRRG BBBB", "GGGB GGGG", "YGGG GGGR"])
    setup = Setup(
        Config(**RACE_CONSTANTS | constants),
        1,
        rule_ids["STARTS R"],
        ALIASES,
        (rule_ids["ENDS B"], rule_ids["CONTAINS Y"]),
    )
    engine = Engine(setup)
    engine.draw_test = lambda: (next(tests).split(), False)
    engine.begin()
    return engine


def extract_text(html):
    return " ".join(unescape(re.sub("<[^>]+>", "", html)).split())


def render_play_page(engine, **context_fields):
    """Return the first seat's page as HTML."""
    view = engine.get_seat_view(0, sealed=context_fields.get("sealed", False))
    screen = screens.build_screen(view, TableContext(seats=PRESENCES, viewer_seat=0, **context_fields))
    screen.context.update(TABLE_CONTEXT, code="table", game="strips", config=to_builtins(view.config))
    return render_screen(screen)


def render_end_card(engine, *, viewer_seat=0, left=(), sealed=False):
    """Return the end card as HTML."""
    if not sealed:
        view = engine.get_gallery_view()
    else:
        view = (
            engine.get_public_view(sealed=True)
            if viewer_seat is None
            else engine.get_seat_view(viewer_seat, sealed=True)
        )
    card = build_end_card(
        view,
        TableContext(
            seats=PRESENCES, viewer_seat=viewer_seat, seat_outcomes=compute_seat_outcomes(engine, left), sealed=sealed
        ),
    )
    return render_to_string(card.template, {**TABLE_CONTEXT, **card.context, "code": "table", "game": "strips"})
