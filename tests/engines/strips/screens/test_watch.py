import re

import pytest
from django.utils.html import strip_tags

from game.engines.core.screen import Screen, SeatPresence, TableContext
from game.engines.strips.config import Config
from game.engines.strips.engine import Engine
from game.engines.strips.records.outcomes import compute_seat_outcomes
from game.engines.strips.rule_names import find_rule
from game.engines.strips.screens.watch import (
    build_miniature_panel,
    build_play_along_panel,
    build_review_panel,
    build_watch_screen,
    history,
    list_replay_steps,
)
from game.engines.strips.screens.watch.commentary import build_commentary
from game.engines.strips.state import Setup
from game.web.rendering import render_screen
from tests.engines.strips.scenarios import ALIASES, play_turn, start_game


def build_table_context(engine, *, left=(), **context_fields):
    seats = [SeatPresence(moved=True, away=False, player="someone")] * 5
    return TableContext(
        seats=seats, seat_outcomes=compute_seat_outcomes(engine, left) if engine.is_over else (), **context_fields
    )


def get_commentary(engine, **context_fields):
    return build_commentary(engine.get_gallery_view(), build_table_context(engine, **context_fields))


def render_panel_text(panel):
    html = render_screen(Screen(panel.template, {}, {**panel.context, "code": "abc"}))
    return re.sub(r"\s+", " ", strip_tags(html)).strip()


def with_claim(name, move=""):
    return move, {"claim": name}


def start_race():
    """Start two machines of three rounds and a test: STARTS R, and then ENDS Y."""
    config = Config(machines=2, rounds=3, test_every=3, test_strips=2, claim_prize=24, claim_penalty=4, cite_pot=0)
    engine = Engine(Setup(config, 1, find_rule("STARTS R").id, ALIASES, (find_rule("ENDS Y").id,)))
    engine.draw_test = lambda: (["RBBG", "BRRY"], False)
    engine.begin()
    return engine


def play_first_machine():
    """RBBB and GRRR are published, and leave 12 rules. Cam's RGRY would leave one."""
    engine = start_race()
    play_turn(engine, "RBBB", "GRRR", "RGRY")
    play_turn(engine, "+", "+", "", with_claim("ENDS B"))
    play_turn(engine, "", "", with_claim("starts with red"))
    play_turn(engine, "PF", with_claim("STARTS R", "PF"), "PF")
    return engine


def play_whole_race():
    engine = play_first_machine()
    play_turn(engine, with_claim("ENDS Y", "RRRY"))
    play_turn(engine, "+")
    play_turn(engine)
    play_turn(engine, "FP")
    return engine


def test_the_commentary_tells_what_each_turn_means():
    engine = start_race()
    assert get_commentary(engine).startswith("The machine hides one of 68 rules. Naming it now would pay $24.00")
    play_turn(engine, "RBBB", "GRRR", "RGRY")
    assert get_commentary(engine) == "The board still fits 68 rules."
    play_turn(engine, "+", "+", "", with_claim("ENDS B"))
    assert (
        get_commentary(engine)
        == "Dynamo makes a wrong claim, which will cost $4.00. Cam is hiding the clue that solves it."
    )
    assert build_commentary(engine.get_public_view(), build_table_context(engine)) == (
        "Dynamo claims to know the rule. Axle and Bobbin publish, cutting the board from 68 possible rules to 12."
    )
    play_turn(engine, "", "", with_claim("starts with red"))
    assert get_commentary(engine).startswith("Cam names the rule, which will pay $12.00.")
    play_turn(engine, "PF", with_claim("STARTS R", "PF"), "PF")
    assert (
        get_commentary(engine) == "Cam was first to name machine 1's rule, for $12.00. Cam takes the lead, with $16.00."
    )


def test_the_public_page_counts_no_rules_for_a_player_whose_notebook_would_not():
    engine = start_game(notebook="check")
    play_turn(engine, "RBBB")
    play_turn(engine, "+")
    assert build_commentary(engine.get_public_view(), build_table_context(engine)) == "Axle publishes."


def test_a_seat_that_left_never_wins_in_the_commentary_or_the_review():
    engine = play_whole_race()
    assert get_commentary(engine).startswith("Axle wins with $33.67.")
    assert get_commentary(engine, left=[0]) == "Cam wins with $19.33. Axle left the game, and so could not win."
    review_text = render_panel_text(
        build_review_panel(engine.get_gallery_view(), build_table_context(engine, left=[0]))
    )
    assert "Axle left the game, and so could not win." in review_text


def test_nobody_wins_a_game_that_is_cut_short():
    engine = play_first_machine()
    engine.stop()
    assert get_commentary(engine) == "The game was cut short, so nobody wins."
    assert len(list_replay_steps(engine.get_gallery_view())) == 4
    assert "Machine 2" in render_panel_text(build_review_panel(engine.get_gallery_view(), build_table_context(engine)))


def test_the_chart_ends_on_each_seats_score():
    view = play_whole_race().get_gallery_view()
    scores = history.compute_score_history(view)
    assert scores[2][:5] == [0, -1, -1, -1, 16]
    assert [seat_scores[-1] for seat_scores in scores] == pytest.approx(
        [standing.score for standing in view.scoreboard]
    )


def test_each_seat_shows_how_close_it_is_and_whether_it_is_right():
    engine = start_race()
    play_turn(engine, "RBBB", "GRRR", "RGRY")
    notes = ("+", {"notes": "Maybe a strip passes if it starts with red?"})
    play_turn(
        engine,
        notes,
        ("+", {"hypothesis": "ENDS B"}),
        with_claim("STARTS R"),
        with_claim("ENDS B"),
        ("", {"hypothesis": "hm"}),
    )
    parts = build_watch_screen(engine.get_gallery_view(), build_table_context(engine)).parts
    assert [render_panel_text(parts[f"thinking{seat}"]) for seat in range(5)] == [
        "12 rules left Right idea Maybe a strip passes if it starts with red?",
        "12 rules left Wrong idea ends with blue",
        "1 rule left Right claim starts with red",
        "12 rules left Wrong claim ends with blue",
        "12 rules left Has an idea hm",
    ]
    play_turn(engine)
    play_turn(engine)
    parts = build_watch_screen(engine.get_gallery_view(), build_table_context(engine)).parts
    assert render_panel_text(parts["thinking0"]) == "67 rules left", (
        "Notes from the previous machine must not count as a hypothesis."
    )
    assert "Machine 1 has ended Its rule: a strip passes if it starts with red." in render_panel_text(parts["feed"])


def test_the_miniature_holds_nothing_private():
    engine = start_race()
    play_turn(
        engine, "RBBB", ("GRRR", {"notes": "red first", "hypothesis": "STARTS R"}), with_claim("STARTS R", "RGRY")
    )
    play_turn(engine, "+")
    text = render_panel_text(build_miniature_panel(engine.get_gallery_view(), build_table_context(engine)))
    assert "RBBB" in text
    assert not re.search("starts|red first|GRRR|RGRY", text, re.IGNORECASE)


def get_mark_texts(view, **entries):
    return [f"{mark.headline} {mark.detail}" for mark in build_play_along_panel(view, entries).context["marks"]]


@pytest.mark.parametrize(("named", "beaten_count"), [("3", 5), ("4", 4)])
def test_a_spectator_who_names_the_rule_is_shown_how_many_seats_they_beat(named, beaten_count):
    engine = play_first_machine()
    expected = "You got it! You said of machine 1 that a strip passes if it starts with red."
    for view in (engine.get_gallery_view(), engine.get_public_view()):
        assert get_mark_texts(view, rule="STARTS R", named=named) == [
            f"{expected} You beat {beaten_count} of the 5 seats to it."
        ]
        assert get_mark_texts(view, rule="ENDS Y", named=named)[0].startswith("Not the rule.")


def test_a_guess_at_a_sealed_rule_is_not_marked():
    engine = play_first_machine()
    for view, named in ((engine.get_public_view(), "5"), (engine.get_public_view(sealed=True), "2")):
        for rule in ("STARTS R", "ENDS Y"):
            assert get_mark_texts(view, rule=rule, named=named)[0].startswith("Your guess is in.")


def test_a_spectators_answers_are_marked_once_the_test_has_settled():
    engine = start_race()
    for _ in range(3):
        play_turn(engine)
    assert get_mark_texts(engine.get_gallery_view(), answers="PF", test="4") == []
    play_turn(engine, "PF", "FP")
    view = engine.get_gallery_view()
    assert get_mark_texts(view, answers="PF", test="4") == [
        "2 of 2 right in the last test. You beat 4 of the 5 seats, and tied with 1."
    ]
    assert get_mark_texts(view, answers="P-", test="4")[0].startswith("1 of 2 right in the last test. You beat 1 of")


@pytest.mark.parametrize("turn_text", ["", "-1", "0", "99", "²", "9" * 5000])
def test_entries_for_no_turn_are_ignored(turn_text):
    assert (
        get_mark_texts(
            play_first_machine().get_gallery_view(), rule="STARTS R", named=turn_text, answers="PF", test=turn_text
        )
        == []
    )


def test_a_replay_marks_the_decisive_clue_claims_and_changes_of_lead():
    replay_steps = list_replay_steps(play_whole_race().get_gallery_view())
    assert [step.title for step in replay_steps[2:5]] == [
        "Machine 1, round 3",
        "Machine 1, the test",
        "Machine 2, round 1",
    ]
    assert {number: dict(step.highlights) for number, step in enumerate(replay_steps, 1) if step.highlights} == {
        2: {"clue": "Cam gets the decisive clue", "claim": "Dynamo makes a claim"},
        3: {"claim": "Cam makes a claim"},
        4: {"claim": "Bobbin makes a claim", "overtaking": "Cam takes the lead"},
        5: {"claim": "Axle makes a claim"},
        8: {"overtaking": "Axle takes the lead"},
    }


def test_the_review_covers_every_machine():
    engine = play_whole_race()
    text = render_panel_text(build_review_panel(engine.get_gallery_view(), build_table_context(engine, viewer_seat=2)))
    first, second = text.split("Machine 2: a strip passes if it ends with yellow")
    assert "Could have known the rule after round 2" in first
    assert "Claim right, $12.00 In round 3: it starts with red." in first
    assert "Could have known the rule never" in second
    assert "Claim none" in second


def test_the_review_says_when_it_took_a_test_to_know_the_rule():
    engine = start_game("STARTS R", ["RGRY GRRR", "RGGG YYYY"])
    play_turn(engine, "RBBB")
    for _ in range(5):
        play_turn(engine)
    assert "Could have known the rule after test 1" in render_panel_text(
        build_review_panel(engine.get_gallery_view(), build_table_context(engine))
    )


def test_an_ended_game_that_shares_its_rule_says_nothing_of_it():
    engine = play_whole_race()
    for view, you in ((engine.get_public_view(sealed=True), None), (engine.get_seat_view(4, sealed=True), 4)):
        screen = build_watch_screen(view, build_table_context(engine, sealed=True, viewer_seat=you))
        text = render_panel_text(screen.parts["commentary"]) + "".join(
            render_panel_text(screen.parts[f"thinking{n}"]) for n in range(5)
        )
        assert "Axle wins" in text
        assert "Has claimed" in text
        assert not re.search("yellow|ENDS Y", text)
        assert "chart" not in screen.parts
