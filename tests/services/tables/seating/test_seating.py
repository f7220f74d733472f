from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from game.models import Episode, Event, Move
from game.services.tables import limits, listing
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import referee, submissions
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import creation, joining, rematch
from game.services.tables.storage import store
from tests.factories import ADA, BEN, CAT, create_guest, create_table, play_to_end, run_referee, submit_strips_move

pytestmark = pytest.mark.django_db


def run_concurrently(*attempts):
    """Run `attempts` in threads released by one barrier, and return each result or `RequestError.code`."""
    barrier = Barrier(len(attempts))

    def run_attempt(attempt):
        try:
            barrier.wait()
            return attempt()
        except RequestError as error:
            return error.code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(attempts)) as executor:
        return list(executor.map(run_attempt, attempts))


@pytest.mark.django_db(transaction=True)
def test_a_race_for_the_last_seat_has_one_winner():
    code = create_table(ADA, "open")
    outcomes = run_concurrently(
        *(lambda name=f"racer{index}": joining.join_table(code, create_guest(name)).name for index in range(8))
    )
    assert outcomes.count("table_full") == 7
    assert store.load_table(code).seats[1].name in outcomes
    assert Event.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_racing_moves_and_referees_have_one_effect():
    code = create_table(ADA)
    strips = ["RRRR", "BBBB", "GGGG", "YYYY"]
    outcomes = run_concurrently(
        *(
            lambda strip=strip: submissions.submit_reply(code, ADA, 1, {"experiment": strip}) and strip
            for strip in strips
        )
    )
    assert (outcomes.count("already_moved"), Move.objects.count()) == (3, 1)
    run_concurrently(*[lambda: referee.process_due_table(code)] * 4)
    view = store.load_table(code).match.get_seat_view(0)
    assert (view.turn, [result.strip in outcomes for result in view.desk.log]) == (2, [True])


@pytest.mark.django_db(transaction=True)
def test_a_double_click_makes_one_table():
    preset = creation.find_preset("strips")
    assert (
        len(set(run_concurrently(*[lambda: creation.create_practice_table(ADA, preset).code] * 2)))
        == Episode.objects.count()
        == 1
    )


def test_the_same_move_again_is_accepted_even_after_its_turn():
    code = create_table(ADA)
    submit_strips_move(code, ADA, experiment="RRRR")
    submissions.submit_reply(code, ADA, 1, {"experiment": "r r r r"})
    with pytest.raises(RequestError, match="for turn 1, but this is turn 2"):
        submissions.submit_reply(code, ADA, 1, {"experiment": "BBBB"})
    assert Move.objects.count() == 1


def test_joining_twice_keeps_one_seat():
    code = create_table("open", "open", "open")
    assert joining.join_table(code, BEN).pk == joining.join_table(code, BEN).pk
    assert [seat.kind for seat in store.load_table(code).seats].count("person") == 1


def test_only_the_host_frees_seats_or_starts():
    code = create_table(ADA, BEN, "open")
    ben_seat_id = store.load_table(code).seats[1].pk
    for attempt in (
        lambda: joining.start_with_bots(code, BEN),
        lambda: joining.clear_seat(code, CAT, ben_seat_id),
        lambda: joining.close_table(code, BEN),
    ):
        with pytest.raises(RequestError, match="Only the host"):
            attempt()
    joining.clear_seat(code, ADA, ben_seat_id)
    joining.start_with_bots(code, ADA)
    table = store.load_table(code)
    assert (table.live, sorted(table.names[1:3])) == (True, ["postdoc", "student"])


def test_leaving_hands_the_seat_over_and_the_last_to_leave_ends_the_game():
    code = create_table(ADA, BEN)
    joining.leave_table(code, BEN)
    assert submit_strips_move(code, ADA).match.get_seat_view(1).desk.missed == (1,)
    with pytest.raises(RequestError, match="You left"):
        submit_strips_move(code, BEN)
    joining.leave_table(code, ADA)
    assert store.load_table(code).episode.results["reason"] == "deadline"


def test_play_again_brings_the_same_players_to_one_table():
    code = create_table(ADA, BEN, "hoarder", turn_seconds=30)
    play_to_end(code, ADA, BEN)
    rematch_code = rematch.join_or_create_rematch(code, BEN)
    assert rematch.join_or_create_rematch(code, ADA) == rematch_code != code
    table = store.load_table(rematch_code)
    assert (table.live, table.episode.turn_seconds, sorted(table.names)) == (
        True,
        30,
        sorted(store.load_table(code).names),
    )


@pytest.mark.parametrize(("requester", "gallery"), [(ADA, "link"), (BEN, "sealed")])
def test_play_again_gives_a_gallery_link_only_to_the_last_host(requester, gallery):
    code = create_table(ADA, BEN, gallery="link")
    play_to_end(code, ADA, BEN)
    assert store.load_table(rematch.join_or_create_rematch(code, requester)).episode.gallery == gallery


def test_the_lobby_hides_unlisted_and_idle_tables_but_their_player_can_resume(clock):
    practice_code = creation.create_practice_table(ADA, creation.find_preset("strips")).code
    unlisted_code = create_table(ADA, "open", listed=False)
    assert ([row.code for row in listing.list_live_tables()], listing.list_open_tables()) == ([practice_code], [])
    clock.advance(121)
    assert listing.list_live_tables() == []
    assert {row.code for row in listing.list_resumable_tables(ADA)} == {practice_code, unlisted_code}
    assert listing.list_resumable_tables(BEN) == []


def test_a_browser_may_have_twenty_unfinished_tables(clock, settings):
    for _ in range(20):
        clock.advance(3)
        code = create_table(ADA)
    clock.advance(3)
    with pytest.raises(RequestError, match="20 unfinished tables for one account or browser"):
        create_table(ADA)
    joining.leave_table(code, ADA)
    create_table(ADA)
    settings.LIMITS = False
    assert run_referee(create_table(ADA, BEN)).live


@pytest.mark.parametrize(
    ("limit", "expected_message"),
    [("MAX_UNFINISHED_PER_ADDRESS", "one address"), ("MAX_UNFINISHED_TABLES", "whole site")],
)
def test_addresses_and_the_site_have_limits_too(monkeypatch, limit, expected_message):
    monkeypatch.setattr(limits, limit, 2)
    create_table(host=ADA), create_table(host=BEN)
    with pytest.raises(RequestError, match=expected_message):
        create_table(host=CAT)


def test_practice_games_that_were_left_block_nobody(monkeypatch, clock):
    monkeypatch.setattr(limits, "MAX_UNFINISHED_PER_HOST", 1)
    monkeypatch.setattr(limits, "MAX_UNFINISHED_PER_ADDRESS", 1)
    monkeypatch.setattr(limits, "MAX_UNFINISHED_TABLES", 3)
    preset = creation.find_preset("strips")
    codes = []
    for identity in (ADA, BEN, ADA):
        clock.advance(3)
        codes.append(creation.create_practice_table(identity, preset).code)
    with pytest.raises(RequestError, match="whole site"):
        creation.create_practice_table(CAT, preset)
    clock.advance(121)
    codes += [creation.create_practice_table(CAT, preset).code, create_table(ADA)]
    assert [store.load_table(code).live for code in set(codes)] == [True] * 5


def test_an_address_may_join_two_hundred_times_a_minute(clock):
    code = create_table(ADA, "open", "open")
    for _ in range(200):
        joining.join_table(code, BEN)
    with pytest.raises(RequestError, match="200 joins from one address a minute"):
        joining.join_table(code, BEN)
    assert joining.join_table(code, RequestIdentity(address="127.0.0.2", browser=BEN.browser)).name == "ben"
    clock.advance(60)
    assert joining.join_table(code, BEN).name == "ben"
