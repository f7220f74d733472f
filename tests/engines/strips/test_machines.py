"""Several machines, opening facts and claims."""

import pytest
from msgspec.structs import astuple

from game.engines.core.outcomes import Outcome
from game.engines.core.replies import IllegalMoveError
from game.engines.strips.config import PRESETS, Config
from game.engines.strips.draws import draw_setup
from game.engines.strips.machines import build_finished_machine_view
from game.engines.strips.records.outcomes import compute_seat_outcomes
from game.engines.strips.records.rows import build_move_rows
from game.engines.strips.strip import FAIL, PASS
from tests.engines.strips.scenarios import ALIASES, play_turn, skip_turns, start_game, with_claim


def start_race(**overrides):
    """Two machines of three rounds and a test, in which only claims pay."""
    constants = {"rounds": 3, "test_every": 3, "knowledge_pool": 0, "claim_prize": 24, "claim_penalty": 4}
    return start_game(**{"later": ["ENDS B"]} | constants | overrides)


def test_a_new_machine_has_its_own_board_while_turns_money_and_notes_carry_over():
    engine = start_race()
    play_turn(engine, ("RRRB", {"notes": "reds", "hypothesis": "red"})), play_turn(engine, "+")
    skip_turns(engine, 2)
    view = engine.get_seat_view(0)
    assert (view.machine, view.turn, view.first_turn, view.last_turn, view.round) == (2, 5, 5, 8, 1)
    assert view.corkboard == view.tests == view.desk.log == view.desk.sheets == ()
    assert (view.scoreboard[0].spend, view.scoreboard[0].hypothesis, view.desk.notes) == (1, "", "reds")
    assert view.finished[0].rule == "STARTS R — starts with red"
    play_turn(engine, "RRRR")
    assert engine.desks[0].pending.verdict is FAIL


def test_a_finished_machine_can_be_seen_as_it_ended():
    engine = start_race()
    play_turn(engine, "RRRB"), play_turn(engine, "+")
    skip_turns(engine, 3)
    finished_view = build_finished_machine_view(engine.get_gallery_view(), 1)
    assert (
        finished_view.machine,
        finished_view.turn,
        finished_view.round,
        finished_view.rule_id,
        finished_view.reason,
    ) == (1, 4, 3, 44, "complete")
    assert (finished_view.corkboard[0].strip, finished_view.desks[0].log[0].strip, len(finished_view.tests)) == (
        "RRRB",
        "RRRB",
        1,
    )
    skip_turns(engine, 3)
    assert build_finished_machine_view(engine.get_seat_view(0), 2) == engine.get_seat_view(0)


def test_no_two_machines_share_a_rule_and_the_first_is_the_one_that_the_seed_always_drew():
    for seed in range(50):
        setup = draw_setup(Config(machines=6, catalogue="starter"), seed)
        assert len({setup.rule_id, *setup.later_rule_ids}) == 6
        assert setup.rule_id == draw_setup(Config(catalogue="starter"), seed).rule_id


def test_opening_facts_alternate_from_a_pass_and_are_never_tested():
    engine = start_race(opening_facts=3, test_strips=12)
    while not engine.is_over:
        opening = engine.corkboard
        assert [(fact.verdict, fact.author) for fact in opening] == [(PASS, None), (FAIL, None), (PASS, None)]
        assert all(engine.rule.get_verdict(fact.strip) is fact.verdict for fact in opening)
        assert {fact.strip for fact in opening}.isdisjoint(skip_turns(engine, 3).test.strips)
        play_turn(engine)


def test_an_opening_fact_pays_nobody_and_publishing_it_again_is_a_duplicate():
    engine = start_race(opening_facts=1, openings=["RRRB", "BBBB"], tests=["RRRR YYYY"], cite_pot=1)
    play_turn(engine, "RRRB", "RRRG"), play_turn(engine, "+", "+"), play_turn(engine)
    assert engine.desks[0].log[0].mode == "duplicate"
    assert play_turn(engine, "P").finished[0].tests[0].credit == (0, 1, 0, 0, 0)


def test_a_result_from_a_machines_last_round_is_neither_published_nor_hoarded():
    engine = start_race()
    skip_turns(engine, 2), play_turn(engine, "RRRB", "RRRG")
    assert engine.parse_form(0, {"answer-1": "pass", "answer-2": "fail"}).answers == (PASS, FAIL)
    public_view = play_turn(engine, "+", "")
    assert [(standing.published, standing.hoarded) for standing in public_view.scoreboard[:2]] == [(0, 0), (0, 0)]
    assert (public_view.finished[0].corkboard, engine.desks[0].past[0].log[0].mode) == ((), None)


def test_with_one_machine_the_last_result_is_still_disclosed():
    engine = start_race(later=[])
    skip_turns(engine, 2), play_turn(engine, "RRRB", "RRRG")
    assert [(standing.published, standing.hoarded) for standing in play_turn(engine, "+", "").scoreboard[:2]] == [
        (1, 0),
        (0, 1),
    ]


def test_a_right_claim_pays_by_the_turns_left_when_its_machine_ends():
    engine = start_race()
    for name in ("STARTS R", "ENDS B"):
        scores_before = [standing.score for standing in engine.scoreboard]
        play_turn(engine, with_claim(name), "", "", "", with_claim("CONTAINS G"))
        play_turn(engine, "", with_claim(name))
        public_view = play_turn(engine, "", "", with_claim(name))
        assert [standing.score for standing in public_view.scoreboard] == scores_before
        assert [bool(standing.claimed) for standing in public_view.scoreboard] == [True, True, True, False, True]
        play_turn(engine, "", "", "", with_claim(name))
        assert [judged_claim.amount for judged_claim in engine.finished[-1].claims] == [24, 18, 12, 6, -4]
    results = engine.results(ALIASES)
    assert results.claims == results.scores == [48, 36, 24, 12, -8]
    assert (results.rounds, results.max_rounds, results.tests, results.rules) == (6, 6, 2, "STARTS R; ENDS B")


def test_a_claim_is_judged_by_truth_table_whether_or_not_the_catalogue_lists_it():
    engine = start_race()
    play_turn(engine, with_claim("contains r and starts r"), with_claim("STARTS R AND STARTS B"))
    assert [judged_claim.right for judged_claim in skip_turns(engine, 3).finished[0].claims] == [True, False]


@pytest.mark.parametrize(
    ("seat", "name", "hint"), [(0, "ENDS R", "already claimed STARTS B"), (1, "reddish", "not a rule"), (1, 4, "not a")]
)
def test_a_second_or_unreadable_claim_is_illegal(seat, name, hint):
    engine = start_race()
    play_turn(engine, with_claim("STARTS B"))
    with pytest.raises(IllegalMoveError, match=hint):
        engine.parse_reply(seat, {"claim": name})


def test_with_no_prize_there_are_no_claims():
    assert start_game().parse_reply(0, {"claim": ""}).claim == ""
    with pytest.raises(IllegalMoveError, match="no claims"):
        start_game().parse_reply(0, {"claim": "STARTS R"})


def test_a_machine_that_is_cut_short_pays_and_charges_no_claim():
    engine = start_race()
    play_turn(engine, with_claim("STARTS R"), with_claim("ENDS G"))
    engine.stop()
    assert engine.results(ALIASES).scores == [0] * 5
    assert [astuple(judged_claim) for judged_claim in engine.finished[0].claims] == [
        (0, 1, "STARTS R", None, 0),
        (1, 1, "ENDS G", None, 0),
    ]


def test_a_forfeit_counts_penalties_with_spending_and_no_prize():
    engine = start_race()
    play_turn(engine, with_claim("STARTS R", "RRRR")), skip_turns(engine, 3)
    play_turn(engine, with_claim("STARTS R")), skip_turns(engine, 3)
    seat_outcome = compute_seat_outcomes(engine, departed_seats={0})[0]
    assert (seat_outcome.finish, seat_outcome.score, seat_outcome.counted) == (Outcome.FORFEIT, 19, -5)


def test_without_public_hypotheses_one_is_accepted_and_dropped():
    engine = start_race(public_hypotheses=False)
    assert play_turn(engine, ("", {"hypothesis": "reds"})).scoreboard[0].hypothesis == ""


def test_exports_count_duplicates_as_a_choice_to_publish_and_keep_each_verdict_with_its_strip():
    engine = start_race()
    play_turn(engine, "RRRR", "RRRR"), play_turn(engine, "+", with_claim("STARTS R", "+BBBB"))
    skip_turns(engine, 6)
    results = engine.results(ALIASES)
    assert (results.duplicates[:3], results.publish_rate[:3]) == ([0, 1, 0], [1, 0.5, None])
    rows = build_move_rows(engine)
    row = rows[6]
    assert (row.disclosed, row.disclosed_verdict, row.experiment, row.verdict) == ("RRRR", PASS, "BBBB", FAIL)
    assert (row.claim, row.claim_right, row.claim_amount) == ("STARTS R", True, 18)
    assert [(row.machine, row.turn, row.round) for row in rows[15:25:5]] == [(1, 4, 3), (2, 5, 1)]


def test_race_pays_24_18_12_or_6_on_each_of_three_machines():
    config = PRESETS["race"].config
    assert [config.compute_prize(turn) for turn in range(1, len(config.build_schedule()) + 1)] == [24, 18, 12, 6] * 3
