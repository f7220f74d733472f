from game.engines.strips.prompts import build_prompt
from tests.engines.strips.scenarios import play_turn, skip_turns, start_game, with_claim


def test_the_rules_list_the_tables_own_catalogue():
    starter, classic, frontier = (
        build_prompt(start_game(catalogue=name).get_seat_view(0), "").system
        for name in ("starter", "classic", "frontier")
    )
    assert ["PARITY R ODD" in text for text in (starter, classic, frontier)] == [False, True, True]
    assert ["joined by AND" in text for text in (starter, classic, frontier)] == [False, False, True]


def test_a_game_without_claims_or_more_machines_does_not_mention_them():
    prompt = build_prompt(start_game().get_seat_view(0), "")
    assert [word for word in ("claim", "machines", "opening") if word in prompt.system + prompt.user] == []


def test_a_model_is_told_the_prize_its_claim_and_how_the_last_machine_ended():
    engine = start_game(
        later=["ENDS B"], rounds=3, test_every=3, opening_facts=1, claim_prize=24, public_hypotheses=False
    )
    first_prompt = build_prompt(engine.get_seat_view(0), "")
    assert "pays $24.00 times the share of its 4 turns" in first_prompt.system
    assert "hypothes" not in first_prompt.system
    assert "PASS (opening fact)" in first_prompt.user
    play_turn(engine, with_claim("STARTS R"))
    assert "You have claimed STARTS R" in build_prompt(engine.get_seat_view(0), "").user
    assert "it pays $18.00" in build_prompt(engine.get_seat_view(1), "").user
    skip_turns(engine, 3)
    later_prompt = build_prompt(engine.get_seat_view(0), "")
    assert later_prompt.system == first_prompt.system
    assert "Its rule was STARTS R — starts with red. Claims paid: Axle $24.00." in later_prompt.user
    assert "Machine 2 of 2. Round 1 of 3." in later_prompt.user
