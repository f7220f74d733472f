import re
from decimal import Decimal

from msgspec.structs import replace

from game.common.formatting import format_money
from game.engines.registry import GAMES
from game.engines.strips.config import PRESETS
from game.engines.strips.draws import draw_setup
from game.engines.strips.engine import Engine
from tests.engines.strips.scenarios import play_turn, start_game
from tests.engines.strips.screens.pages import extract_text, render_end_card, start_race


def play_short_game(*answers):
    engine = start_game(rounds=2, tests=["RRRG BBBB"])
    play_turn(engine)
    play_turn(engine)
    play_turn(engine, *answers)
    return engine


def test_each_rows_parts_add_up_to_its_score():
    for seed in range(20):
        engine = Engine(draw_setup(PRESETS["quick"].config, seed))
        engine.begin()
        bots = [GAMES["strips"].create_bot("openbook", seed, seat) for seat in range(5)]
        while not engine.is_over:
            engine.resolve([bot.choose_move(engine.get_seat_view(seat)) for seat, bot in enumerate(bots)])
        html = render_end_card(engine)
        rows = re.findall("<tr [^>]*data-rose.*?</tr>", html, re.DOTALL)
        assert len(rows) == 5
        for row in rows:
            answers, credit, spent, score = map(Decimal, re.findall(r"\$(\d+\.\d\d)", row))
            assert answers + credit - spent == score
        payments_html = re.search('<section class="sum">.*?</section>', html, re.DOTALL)[0].replace("−", "-")
        total = sum(Decimal(sign + amount) for sign, amount in re.findall(r"([+-])\$(\d+\.\d\d)", payments_html))
        assert f"with {format_money(total)}." in html


def test_a_win_a_tie_and_a_loss():
    assert "You won, with $6.67. You got every test strip right." in extract_text(
        render_end_card(play_short_game("PF"))
    )
    assert "You tied for 1st, with $5.71." in extract_text(render_end_card(play_short_game("PF", "PF")))
    assert "You came 5th, with $0.00." in extract_text(render_end_card(play_short_game("FP")))
    assert "Axle and Bobbin tied, with $5.71." in extract_text(
        render_end_card(play_short_game("PF", "PF"), viewer_seat=None)
    )


def test_the_most_right_answers_are_credited_only_without_a_tie():
    assert "Axle had the most right answers." in extract_text(render_end_card(play_short_game("PF")))
    assert "most right answers" not in extract_text(render_end_card(play_short_game("PF", "PF")))


def test_a_seat_that_left_has_no_rank_whatever_its_score():
    page_text = extract_text(render_end_card(play_short_game("PF"), left=[0]))
    assert "You forfeited this game. Your seat left the game." in page_text
    assert "– Axle you · left the game" in page_text


def test_a_bots_share_of_a_seat_is_shown():
    engine = start_game(rounds=2, tests=["RRRG BBBB"])
    play_turn(engine)
    play_turn(engine)
    moves = [engine.parse_reply(seat, {"answers": ["PASS", "FAIL"]}) for seat in range(5)]
    engine.resolve([replace(moves[0], fallback=True), *moves[1:]])
    page_text = extract_text(render_end_card(engine))
    assert "a bot got 2 of 2 right" in page_text
    assert "Axle you · missed a test · a bot played 1 of 3 turns" in page_text


def test_nobody_wins_a_game_that_is_stopped():
    engine = start_race()
    play_turn(engine, ("", {"claim": "STARTS R"}))
    engine.stop()
    page_text = extract_text(render_end_card(engine))
    assert "Nobody won. You had $0.00." in page_text
    assert "A strip passes if it starts with red" in page_text
    assert "named" not in page_text


def test_a_race_counts_claims_and_lists_every_rule():
    engine = start_race()
    for claim in ("STARTS R", "STARTS R", "CONTAINS Y"):
        play_turn(engine, ("", {"claim": claim}))
        play_turn(engine)
        play_turn(engine)
    page_text = extract_text(render_end_card(engine))
    assert "You named 2 of the 3 rules." in page_text
    assert "+$44.00 for claims" in page_text
    assert "Machine 1: starts with red Machine 2: ends with blue" in page_text
    assert "A strip passes if it has a yellow" in page_text


def test_a_sealed_game_says_why_its_rule_is_not_shown():
    for you in (0, None):
        page_text = extract_text(render_end_card(play_short_game("PF"), viewer_seat=you, sealed=True))
        assert "Another table is playing the same rules." in page_text
        assert "won, with $6.67" in page_text
        assert "starts with red" not in page_text
