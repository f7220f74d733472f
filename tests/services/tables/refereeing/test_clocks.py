import pytest

from game.models import Episode, Event
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import faults, referee, submissions
from game.services.tables.seating import joining
from game.services.tables.storage import store
from tests.factories import ADA, BEN, advance_to_deadline, create_table, join_as_agent, run_referee, submit_strips_move

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


def skip_turn_by_timeout(code, clock):
    turn = store.load_table(code).episode.turn
    while (table := store.load_table(code)).live and table.episode.turn == turn:
        advance_to_deadline(code, clock)
    return table


def test_a_turn_resolves_as_soon_as_every_move_is_in():
    code = create_table(ADA, BEN)
    assert submit_strips_move(code, ADA).episode.turn == 1
    assert submit_strips_move(code, BEN).episode.turn == 2


def test_a_missing_seat_gets_a_last_call_and_then_the_stand_in_moves(clock):
    code, started_at = create_table(ADA, turn_seconds=60), clock.time
    clock.advance(59)
    assert not run_referee(code).episode.last_call
    assert advance_to_deadline(code, clock).episode.last_call
    table = advance_to_deadline(code, clock)
    assert ((clock.time - started_at).seconds, table.episode.turn, table.episode.last_call) == (70, 2, False)
    action = table.match.events[2]
    assert (action.seat, action.scripted, action.fallback) == (0, True, True)


def test_a_fallback_leaves_the_hypothesis_and_notes_alone(clock):
    code = create_table(ADA)
    submit_strips_move(code, ADA, hypothesis="a bluff", notes="mine")
    view = skip_turn_by_timeout(code, clock).match.get_seat_view(0)
    assert (view.scoreboard[0].hypothesis, view.desk.notes, view.desk.missed) == ("a bluff", "mine", (2,))


def test_the_table_stops_waiting_for_a_seat_that_missed_two_turns_until_it_is_back(clock):
    code = create_table(ADA, BEN)
    for _ in range(2):
        submit_strips_move(code, ADA)
        skip_turn_by_timeout(code, clock)
    assert submit_strips_move(code, ADA).episode.turn == 4
    joining.clear_away_status(code, BEN)
    assert submit_strips_move(code, ADA).episode.turn == 4


def test_a_move_brings_an_away_seat_back(clock):
    code = create_table(ADA)
    skip_turn_by_timeout(code, clock)
    assert skip_turn_by_timeout(code, clock).seats[0].away
    assert not submit_strips_move(code, ADA).seats[0].away


def test_with_everyone_away_each_turn_takes_its_full_clock_and_the_game_ends(clock):
    code, started_at = create_table(ADA, turn_seconds=60), clock.time
    while (table := skip_turn_by_timeout(code, clock)).live:
        pass
    assert (table.episode.results["reason"], (clock.time - started_at).seconds) == ("complete", 2 * 70 + 10 * 60)


def test_when_the_play_clock_runs_out_the_current_turn_finishes(clock):
    code = create_table(ADA, play_seconds=10)
    clock.advance(30)
    assert run_referee(code).live
    results = submit_strips_move(code, ADA, experiment="RRRR").episode.results
    assert (results["reason"], results["rounds"], results["hoarded"][0]) == ("deadline", 1, 1)


def test_with_no_turn_clock_the_current_turn_is_dropped(clock):
    episode = advance_to_deadline(create_table(ADA, turn_seconds=None), clock).episode
    assert (episode.ending, episode.results["rounds"]) == ("play-clock", 0)


def test_bots_alone_take_four_seconds_a_round_and_eight_a_test(clock):
    code, started_at = create_table(), clock.time
    assert run_referee(code).episode.turn == 1
    while advance_to_deadline(code, clock).live:
        pass
    assert (clock.time - started_at).seconds == 8 * 4 + 4 * 8


def test_a_table_that_has_not_started_in_a_day_is_removed(clock):
    code = create_table(ADA, "open")
    clock.advance(86_399)
    assert (referee.list_due_tables(0.5), referee.list_due_tables(1)) == ([], [(code, 1)])
    referee.process_due_table(code)
    assert Episode.objects.filter(code=code).exists()
    clock.advance(1)
    referee.process_due_table(code)
    assert not Episode.objects.filter(code=code).exists()


def test_an_agent_is_replaced_at_once_after_its_second_illegal_reply():
    code = create_table("open")
    agent = join_as_agent(code)
    for expected_message in ("exactly four", "a bot moves for you"):
        with pytest.raises(RequestError, match=expected_message):
            submissions.submit_reply(code, agent, 1, {"experiment": "nope"})
    assert run_referee(code).match.get_seat_view(0).desk.missed == (1,)


def test_a_person_may_correct_a_form_again_and_again():
    code = create_table(ADA)
    for _ in range(3):
        with pytest.raises(RequestError, match="exactly four"):
            submit_strips_move(code, ADA, experiment="nope")
    assert submit_strips_move(code, ADA, experiment="RRRR").match.get_seat_view(0).desk.missed == ()


def test_a_table_that_is_marked_failed_is_retried_later(clock):
    code = create_table(ADA)
    submissions.submit_reply(code, ADA, 1, {})
    faults.mark_table_failed(code, KeyError("the rule is STARTS R"))
    assert (run_referee(code).episode.fault, Event.objects.count()) == ("KeyError", 2)
    episode = advance_to_deadline(code, clock).episode
    assert (episode.fault, episode.turn) == ("", 2)


def test_only_one_referee_holds_a_table_until_its_lease_expires(clock):
    code = create_table(ADA)
    assert [referee.acquire_lease([code], name) for name in ("first", "second", "first")] == [True, False, True]
    clock.advance(7)
    assert referee.acquire_lease([code], "second")
