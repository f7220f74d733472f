import re
from itertools import permutations, product

import pytest

from game.engines.core.screen import TableContext
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.review import build_seat_review
from game.engines.strips.screens import board
from game.engines.strips.screens.aids import build_aid_panel
from game.engines.strips.screens.chips import build_chip_palette
from game.engines.strips.screens.play import build_play_screen
from tests.engines.strips.scenarios import play_turn, start_game
from tests.engines.strips.screens.pages import PRESENCES, extract_text, render_play_page, start_race

TABLE_CONTEXT = TableContext(seats=PRESENCES, viewer_seat=0)


def test_the_board_has_one_card_for_each_verdict_that_the_seat_has_seen():
    engine = start_game(tests=["RRRG BBBB"])
    play_turn(engine, "RRRR", "GGGG", "YYYY", "GGGG")
    play_turn(engine, "+RBBB", "+", "", "+")
    play_turn(engine, "PF", "PF")
    view = engine.get_seat_view(0)
    assert [(card.strip, card.source, card.earned) for card in board.build_cards(view, TABLE_CONTEXT, view.desk)] == [
        ("RRRR", "You", 0.5),
        ("GGGG", "Bobbin +1", 0),
        ("RBBB", "private", 0),
        ("RRRG", "test", 0),
        ("BBBB", "test", 0),
    ]


def test_the_first_turn_gives_the_goal_and_the_seats_name():
    assert "You are Axle. The machine passes or fails strips by one secret rule." in extract_text(
        render_play_page(start_race())
    )


@pytest.mark.parametrize(
    ("notebook", "hints", "is_listed"),
    [("full", [], True), ("check", [], False), ("check", [1], True), ("none", [], False), ("none", [1], False)],
)
def test_only_the_full_notebook_or_a_hint_sends_the_rules_that_are_left(notebook, hints, is_listed):
    engine = start_race(notebook=notebook)
    play_turn(engine, "RRRR")
    html = render_play_page(engine, hint_turns=hints)
    for marker in ("data-passing", "rules left", "STARTS R", "rule out"):
        assert (marker in html) == (is_listed and (marker != "rule out" or notebook == "full"))
    panel = build_aid_panel(
        engine.get_seat_view(0), TableContext(seats=PRESENCES, viewer_seat=0, hint_turns=hints), {"q": ""}
    )
    assert ("groups" in panel.context) == is_listed


def test_a_hint_lasts_until_its_machine_ends():
    engine = start_race()
    play_turn(engine)
    play_turn(engine)
    assert "rules left" in render_play_page(engine, hint_turns=[1])
    play_turn(engine)
    assert "rules left" not in render_play_page(engine, hint_turns=[1])


def test_a_check_names_the_cards_against_a_rule_and_its_answers():
    engine = start_race()
    play_turn(engine, "RRRR")
    play_turn(engine, "GGGR")
    context = build_aid_panel(engine.get_seat_view(0), TABLE_CONTEXT, {"rule": "ENDS R OR CONTAINS B"}).context
    assert (context["against"], context["answers"]) == (["GGGR"], ["fail", "pass"])
    assert build_aid_panel(engine.get_seat_view(0), TABLE_CONTEXT, {"rule": "nonsense"}).context == {
        "detail": "That is not a rule's name."
    }


def test_with_no_notebook_the_chips_still_claim_but_check_nothing():
    engine = start_race(notebook="none")
    assert "+$24 if right, else −$4" in extract_text(render_play_page(engine))
    assert 'id="check"' not in render_play_page(engine)
    assert "against" not in build_aid_panel(engine.get_seat_view(0), TABLE_CONTEXT, {"rule": "STARTS R"}).context
    assert "rule-form" not in render_play_page(start_game(notebook="none"))


def play_first_machine(claim):
    engine = start_race()
    play_turn(engine, ("RRRR", {"claim": claim}), ("", {"claim": "ENDS G"}))
    play_turn(engine)
    play_turn(engine, "PP", "PF")
    return engine


def test_a_machines_reveal_gives_the_rule_and_each_payment():
    page_text = extract_text(render_play_page(play_first_machine("STARTS R")))
    assert "Machine 1: you got 1 of 2 right" in page_text
    assert "End of machine 1" in page_text
    assert "You named it! A strip passes if it starts with red" in page_text
    assert "You named it!" not in extract_text(render_play_page(play_first_machine("ENDS B")))
    assert "+$3.33 for 1 of the table's 6 right answers +$24.00 for naming the rule" in page_text
    assert "You 1 right, named the rule $26.33" in page_text
    assert "−$4.00 for claiming “ends with blue”" in extract_text(render_play_page(play_first_machine("ENDS B")))


def test_an_earlier_machines_rule_is_no_longer_possible_unless_it_is_sealed():
    engine = play_first_machine("STARTS R")
    view = engine.get_seat_view(0)
    page_text = extract_text(render_play_page(engine, hint_turns=[4]))
    assert "67 of 68 rules left" in page_text
    assert "Already used by machine 1 starts with red" in page_text
    assert build_aid_panel(view, TABLE_CONTEXT, {"rule": "STARTS R"}).context["used_by"] == 1
    assert build_aid_panel(view, TABLE_CONTEXT, {"rule": "ENDS B"}).context["used_by"] is None
    assert "68 of 68 rules left" in extract_text(render_play_page(engine, hint_turns=[4], sealed=True))
    engine.stop()
    assert build_seat_review(engine.get_gallery_view(), 0).rules_left == [67]


def test_the_news_puts_claims_first_and_the_viewer_before_rivals():
    engine = start_race(rounds=3)
    play_turn(engine, "RRRR", "GGGG")
    play_turn(engine, ("", {"claim": "ENDS G"}), "", ("+", {"claim": "ENDS B"}))
    news = build_play_screen(engine.get_seat_view(2), TableContext(seats=PRESENCES, viewer_seat=2)).parts["news"]
    assert news.context["changes"] == "You and Axle made a claim. Nobody published."


@pytest.mark.parametrize(
    ("hypothesis", "expected_text"), [("PARITY Y ODD", "has an odd number of yellows"), ("STARTS R — trust me",) * 2]
)
def test_the_scoreboard_says_a_rules_name_in_plain_words(hypothesis, expected_text):
    engine = start_game()
    play_turn(engine, "", ("", {"hypothesis": hypothesis}))
    assert f"<q>{expected_text}</q>" in render_play_page(engine)


def test_a_sealed_machines_reveal_pays_but_hides_the_rule():
    html = render_play_page(play_first_machine("ENDS B"), sealed=True)
    assert "The rule stays sealed for now" in html
    assert "starts with red" not in html
    assert "data-lit" not in html


def test_a_card_pinned_during_a_test_is_not_said_to_have_helped_nobody():
    engine = start_game(tests=["RRRG BBBB"])
    play_turn(engine)
    play_turn(engine, "RRRR")
    play_turn(engine, "+PF", "PF")
    payments = re.search('<ul class="payments".*?</ul>', render_play_page(engine), re.DOTALL)[0]
    assert extract_text(payments) == "+$5.71 for 2 of the table's 7 right answers"


def test_tokens_and_verdicts_are_excluded_from_browser_translation():
    engine = start_race(opening_facts=1)
    html = render_play_page(engine)
    play_turn(engine)
    play_turn(engine)
    tags = re.findall(r'<kbd[^>]*>|<[^>]*class="(?:stamp|toggle|palette)[^>]*>', html + render_play_page(engine))
    assert len(tags) > 20
    assert [tag for tag in tags if "translate=" not in tag] == []


def test_publishing_says_when_it_can_earn_nothing():
    engine = start_game(rounds=2)
    play_turn(engine, "RRRR", "GGGG")
    assert "Publish about +$" in extract_text(render_play_page(engine))
    play_turn(engine, "GGGG", "+")
    assert "Publish earns nothing Rivals have seen it" in extract_text(render_play_page(engine))


@pytest.mark.parametrize(
    ("rule", "strip", "expected_positions"),
    [
        ("PARITY Y ODD", "YRYY", (0, 2, 3)),
        ("ADJACENT R B", "RRBB", (1, 2)),
        ("ADJACENT R B", "BGRG", (2,)),
        ("BEFORE G R", "RGGR", (0, 1)),
        ("HAS-REPEAT", "RGGR", (1, 2)),
        ("STARTS R OR ENDS B", "GGGG", (0, 3)),
    ],
)
def test_a_reveal_highlights_the_tokens_that_decide_a_verdict(rule, strip, expected_positions):
    assert (
        board.with_highlights(rule, [board.EvidenceCard(strip, "pass", "")])[0].highlighted_positions
        == expected_positions
    )


@pytest.mark.parametrize("name", ["starter", "classic"])
def test_the_chips_build_exactly_the_catalogues_single_rules(name):
    built_names = set()
    for chip in build_chip_palette(name).kinds:
        choices = permutations("RBGY", 2) if chip.distinct else product("RBGY", repeat=chip.colours)
        built_names |= {chip.name.format(*colours) for colours in choices}
    assert built_names == {rule.name for rule in get_catalogue(name).single_rules}
