"""Cards' pages, rendered from real games."""

import dataclasses
import re
from html import unescape

import pytest
from django.template.loader import render_to_string
from django.utils.html import strip_tags
from msgspec.structs import replace

from game.engines.cards.config import Coaching
from game.engines.cards.events import Play
from game.engines.cards.records.outcomes import compute_seat_outcomes
from game.engines.cards.screens import PAGES
from game.engines.cards.table import TableEngine
from game.engines.core.replies import IllegalMoveError
from game.engines.core.screen import SeatPresence, TableContext
from game.engines.core.stop_reason import StopReason
from game.web.rendering import render_screen
from tests.table_context import TABLE_CONTEXT

CORRECT_HYPOTHESIS = "card.rank >= mainline[-1].rank"
NEAR_MISS_HYPOTHESIS = "card.rank > mainline[-1].rank"
CONFIG = {"maxTurns": 100, "handSize": 12, "bank": "built-in", "difficulty": "easy"}
TEMPLATE_CONTEXT = TABLE_CONTEXT | {"code": "abc", "game": "cards", "config": CONFIG}


def build_table_context(engine, viewer_seat=0, left=(), **overrides):
    seats = [SeatPresence(moved=False, away=False, player=None) for _ in engine.desks]
    return TableContext(
        seats=seats,
        viewer_seat=viewer_seat,
        seat_outcomes=compute_seat_outcomes(engine, left) if engine.is_over else (),
        **overrides,
    )


def get_page_text(html):
    return " ".join(unescape(strip_tags(html)).split())


def render_page(view, table_context):
    screen = PAGES.build_screen(view, table_context)
    return render_screen(dataclasses.replace(screen, context={**screen.context, **TEMPLATE_CONTEXT}))


def render_panel(panel):
    return render_to_string(panel.template, {**panel.context, **TEMPLATE_CONTEXT})


def render_preview(engine, rule):
    return render_panel(PAGES.build_aid(engine.get_seat_view(0), build_table_context(engine), {"rule": rule}))


def test_a_play_carries_the_hypothesis_of_the_mode_that_is_showing(table):
    engine = TableEngine(table().setup)
    form = {"card": "9D", "rule": "card.is_ace", "form": "joined", "slot-single-0": "black"}
    form |= {"slot-joined-0": "red", "slot-joined-1": "or", "slot-joined-2": "face"}
    assert engine.parse_form(0, form | {"mode": "chips"}).rule == 'card.color == "red" or card.is_face'
    assert engine.parse_form(0, form | {"mode": "code"}).rule == "card.is_ace"
    assert engine.parse_form(0, form | {"mode": "chips", "slot-joined-2": ""}).rule == ""


def test_code_that_is_too_long_is_refused_before_it_uses_a_play(table):
    with pytest.raises(IllegalMoveError, match="2,001 characters, and the limit is 2,000"):
        TableEngine(table().setup).parse_form(0, {"card": "9D", "rule": "#" * 2001})


def test_a_level_offers_only_its_own_chips(table):
    engine = table(coaching=Coaching(difficulty="colour-or-suit"))
    html = render_page(engine.get_seat_view(0), build_table_context(engine))
    chip_values = re.findall(r'<button\s+type="button"\s+value="([^"]+)"', html)
    assert (len(chip_values), chip_values[:3]) == (14, ["red", "black", "hearts"])
    assert re.findall(r'data-form="(\w+)"', html) == ["single"]


@pytest.mark.parametrize(
    "rule",
    ["def rule(card):\n    card.is_face", 'card.color == "Red"', 'card.suit == "H"', 'card.rank == "K"'],
)
def test_code_that_cannot_be_what_was_meant_is_never_green(table, rule):
    html = render_preview(table(), rule)
    assert 'class="fit"' not in html
    assert re.search('class="(doubt|hint)"', html)


def test_a_hypothesis_that_was_judged_wrong_is_not_offered_again_in_green(table, play):
    engine = table(coaching=Coaching(counterexample_after=3))
    assert 'class="fit"' in render_preview(engine, NEAR_MISS_HYPOTHESIS)
    play(engine, "9D", NEAR_MISS_HYPOTHESIS)
    assert 'class="fit"' not in render_preview(engine, NEAR_MISS_HYPOTHESIS)
    assert "it is not the rule. Stuck? If it still fits after 2 more plays" in get_page_text(
        render_preview(engine, f"\n{NEAR_MISS_HYPOTHESIS} ")
    )
    play(engine, "10S", NEAR_MISS_HYPOTHESIS)
    play(engine, "2C", NEAR_MISS_HYPOTHESIS)
    assert get_page_text(render_preview(engine, NEAR_MISS_HYPOTHESIS)) == "It gets the dealer's example wrong."
    assert "the rule accepts" in get_page_text(render_page(engine.get_seat_view(0), build_table_context(engine)))
    assert 'class="fit"' in render_preview(engine, CORRECT_HYPOTHESIS)


def test_an_error_names_the_line_that_the_player_sees(table):
    assert "line 3" in get_page_text(render_preview(table(), "\r\n\r\ncard.rank >")).lower()


def test_code_that_ran_out_of_budget_is_not_called_wrong(table):
    engine = table()
    engine.apply(Play(0, 1, "9D", CORRECT_HYPOTHESIS, accepted=True, correct=False, drawn="KH", unrunnable=True))
    page_text = get_page_text(render_page(engine.get_seat_view(0), build_table_context(engine))) + get_page_text(
        render_preview(engine, CORRECT_HYPOTHESIS)
    )
    assert "ran out of time or memory" in page_text
    assert "not the rule" not in page_text
    engine.stop()
    assert "it may have been the rule" in get_page_text(
        render_panel(PAGES.build_review(engine.get_gallery_view(), build_table_context(engine)))
    )


@pytest.mark.parametrize(
    ("stop", "expected_text"),
    [
        (StopReason.LEFT, "You left the game after 1 play."),
        (StopReason.STOPPED, "You had to stop early after 1 play."),
        (StopReason.PROVIDER_ERROR, "You got no answer from the model's provider after 1 play."),
        (StopReason.ALLOWANCE, "You used up the day's allowance of model calls after 1 play."),
        (StopReason.CONTEXT_OVERFLOW, "You outgrew the model's context after 1 play."),
        (StopReason.DEADLINE, "The game was cut short, with the rule unsolved."),
        (StopReason.MAX_TURNS, "You ran out of plays."),
        (StopReason.SOLVED, "You solved it in 1 play."),
    ],
)
def test_the_end_card_and_review_say_how_a_solo_game_ended(table, play, stop, expected_text):
    engine = table(max_turns=1 if stop is StopReason.MAX_TURNS else 100)
    play(engine, "9D", CORRECT_HYPOTHESIS if stop is StopReason.SOLVED else "")
    if stop is StopReason.DEADLINE:
        engine.stop()
    elif not engine.is_over:
        engine.retire_seat(0, stop)
    view, alias = engine.get_gallery_view(), engine.setup.aliases[0]
    end_text = get_page_text(render_page(view, build_table_context(engine)))
    assert expected_text in end_text
    assert ("SOLVED" in end_text) == (stop is StopReason.SOLVED)
    assert expected_text.replace("You", alias) in get_page_text(
        render_page(view, build_table_context(engine, viewer_seat=None))
    )
    assert expected_text.replace("You", alias) in get_page_text(
        render_panel(PAGES.build_review(view, build_table_context(engine)))
    )


def test_someone_who_left_a_team_is_not_told_that_they_won(table, play):
    engine = table(seats=3)
    engine.retire_seat(0, StopReason.LEFT)
    play(engine, "9D", CORRECT_HYPOTHESIS, seat=1)
    solver = engine.setup.aliases[1]
    leaver_text, teammate_text = (
        get_page_text(render_page(engine.get_gallery_view(), build_table_context(engine, viewer_seat, left=[0])))
        for viewer_seat in (0, 2)
    )
    assert f"You left the game before playing a card. {solver} solved it in 1 play." in leaver_text
    assert "wins" not in leaver_text
    assert f"{solver} solved it in 1 play, so the team wins." in teammate_text


def test_giving_up_in_an_older_game_is_still_told_as_leaving(table):
    engine = table()
    engine.stop()
    assert "You left the game" in get_page_text(
        render_page(engine.get_gallery_view(), build_table_context(engine, left=[0]))
    )


def test_a_seat_that_an_admin_removed_is_told_so(table):
    engine = table()
    engine.retire_seat(0, StopReason.STOPPED)
    seat_outcomes = [replace(compute_seat_outcomes(engine, [0])[0], forfeit="was removed by an admin")]
    table_context = TableContext(seats=build_table_context(engine).seats, viewer_seat=0, seat_outcomes=seat_outcomes)
    assert "You were removed by an admin before playing a card." in get_page_text(
        render_page(engine.get_gallery_view(), table_context)
    )


def test_a_sealed_game_ends_without_the_rule_and_says_why(table, play):
    engine = table(seats=2)
    engine.send_message(1, "it only climbs")
    play(engine, "9D", CORRECT_HYPOTHESIS, seat=1)
    seat_html = render_page(engine.get_seat_view(0, sealed=True), build_table_context(engine, sealed=True))
    public_html = render_page(
        engine.get_public_view(sealed=True), build_table_context(engine, viewer_seat=None, sealed=True)
    )
    for html in (seat_html, public_html):
        assert "solved it in 1 play" in get_page_text(html)
        assert "Other tables are still playing it" in get_page_text(html)
        assert not re.search("Never go down|at least as high|mainline\\[|move-form", html)
    assert ("it only climbs" in seat_html, "it only climbs" in public_html) == (True, False)
