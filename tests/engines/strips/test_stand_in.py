from game.engines.strips.game import STRIPS
from game.engines.strips.strip import FAIL, PASS
from tests.engines.strips.scenarios import play_turn, start_game


def get_fallback_move(engine, draft):
    return STRIPS.build_fallback_move(engine.get_seat_view(0), 1, 0, draft)


def test_it_keeps_a_persons_strip_choice_and_notes_but_says_nothing_in_their_name():
    engine = start_game(claim_prize=10)
    play_turn(engine, "RRRR")
    draft = {"experiment": "ygbr", "publish": "false", "notes": "mine", "claim": "STARTS R", "hypothesis": "red"}
    move = get_fallback_move(engine, draft)
    assert (move.experiment, move.publish, move.notes, move.fallback) == ("YGBR", False, "mine", True)
    assert (move.claim, move.hypothesis) == ("", "")


def test_it_runs_its_own_strip_instead_of_an_incomplete_one():
    engine = start_game()
    assert get_fallback_move(engine, {"experiment": "YG"}) == get_fallback_move(engine, {})


def test_notes_that_were_emptied_are_cleared_and_those_not_sent_are_kept():
    engine = start_game()
    play_turn(engine, ("", {"notes": "old"}))
    assert [get_fallback_move(engine, draft).clear_notes for draft in ({"notes": ""}, {})] == [True, False]


def test_marked_answers_count_and_a_finished_test_is_the_persons_own():
    engine = start_game(tests=["RRRR YYYY"])
    play_turn(engine), play_turn(engine)
    bot_answers = get_fallback_move(engine, {}).answers
    assert bot_answers == (FAIL, FAIL)
    partial_move = get_fallback_move(engine, {"answer-2": "PASS", "experiment": "RRRR"})
    assert (partial_move.answers, partial_move.experiment, partial_move.fallback) == ((FAIL, PASS), "", True)
    complete_move = get_fallback_move(engine, {"answer-1": "pass", "answer-2": "fail"})
    assert (complete_move.answers, complete_move.fallback, complete_move.scripted) == ((PASS, FAIL), False, False)


def test_a_ticked_claim_goes_only_with_a_test_that_the_person_had_finished():
    def get_submitted_claim(draft, **constants):
        engine = start_game(tests=["RRRR YYYY"], **constants)
        play_turn(engine), play_turn(engine)
        return get_fallback_move(engine, {"answer-1": "pass", "claim": "starts r"} | draft).claim

    last_answer = {"answer-2": "fail"}
    assert get_submitted_claim(last_answer, claim_prize=10) == "STARTS R"
    assert get_submitted_claim({}, claim_prize=10) == ""
    assert get_submitted_claim(last_answer | {"claim": "nonsense"}, claim_prize=10) == ""
    assert get_submitted_claim(last_answer) == ""
