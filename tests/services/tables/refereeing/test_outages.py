"""Every running clock gains exactly the duration of an outage."""

import pytest

from game.models import Episode, Heartbeat, Move
from game.services.tables.refereeing import moderation, outages, submissions
from game.services.tables.storage import store
from tests.factories import ADA, BEN, advance_to_deadline, create_table, run_referee

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _send_first_heartbeat(clock, db):
    outages.record_heartbeat(referee=True, web=True)


def run_site(clock, seconds, *, referee=True, web=True):
    for _ in range(seconds):
        clock.advance(1)
        outages.record_heartbeat(referee=referee, web=web)


def restart_after(clock, seconds):
    clock.advance(seconds)
    outages.record_heartbeat(referee=True, web=True)


def get_seconds_left(code, clock):
    episode = store.load_table(code).episode
    return [
        deadline and (deadline - clock.time).total_seconds()
        for deadline in (episode.turn_deadline, episode.play_deadline)
    ]


@pytest.mark.parametrize("outage_seconds", [2, 5, 53, 100_000])
def test_every_clock_gains_the_whole_outage(clock, outage_seconds):
    strips = create_table(ADA, turn_seconds=60, play_seconds=100)
    cards = create_table(ADA, BEN, game="cards", play_seconds=1200)
    run_site(clock, 20)
    restart_after(clock, outage_seconds)
    assert (get_seconds_left(strips, clock), get_seconds_left(cards, clock)) == ([40, 80], [None, 1180])
    episode = run_referee(strips).episode
    assert (episode.last_call, episode.last_extended_turn, episode.due_at) == (False, 1, episode.turn_deadline)


def test_a_working_site_extends_nothing(clock):
    code = create_table(ADA, turn_seconds=10, play_seconds=100)
    run_site(clock, 10)
    episode = run_referee(code).episode
    assert (episode.last_call, episode.last_extended_turn, get_seconds_left(code, clock)[1]) == (True, 0, 90)


def test_an_outage_during_a_last_call_leaves_time_to_reconnect(clock):
    code = create_table(ADA, turn_seconds=18)
    run_site(clock, 18)
    assert run_referee(code).episode.last_call
    clock.advance(5)
    assert run_referee(code).episode.turn == 1
    restart_after(clock, 0)
    assert (run_referee(code).episode.turn, get_seconds_left(code, clock)[0]) == (1, 10)


@pytest.mark.parametrize("surviving_role", ["referee", "web"])
def test_losing_either_role_is_one_outage_and_times_nobody_out(clock, surviving_role):
    code = create_table(ADA, turn_seconds=20, play_seconds=100)
    run_site(clock, 30, referee=surviving_role == "referee", web=surviving_role == "web")
    assert not run_referee(code).episode.last_call
    for role in ("referee", "web", "referee", "web"):
        outages.record_heartbeat(referee=role == "referee", web=role == "web")
    assert get_seconds_left(code, clock) == [20, 100]


def test_a_table_that_starts_during_an_outage_gains_only_its_part(clock):
    run_site(clock, 30, referee=False)
    code = create_table(ADA, turn_seconds=60, play_seconds=100)
    restart_after(clock, 15)
    assert get_seconds_left(code, clock) == [60, 100]


def test_an_outage_during_a_pause_is_not_credited_twice(clock):
    code = create_table(ADA, turn_seconds=60, play_seconds=100)
    run_site(clock, 20)
    moderation.set_paused(code, paused=True)
    restart_after(clock, 300)
    moderation.set_paused(code, paused=False)
    assert get_seconds_left(code, clock) == [40, 80]


def test_a_moves_recorded_duration_excludes_the_outage(clock):
    code = create_table(ADA)
    run_site(clock, 3)
    restart_after(clock, 50)
    submissions.submit_reply(code, ADA, 1, {})
    assert Move.objects.get().seconds == 3


def test_a_table_of_bots_resumes_at_its_pace(clock):
    code = create_table()
    restart_after(clock, 50)
    assert (run_referee(code).episode.turn, advance_to_deadline(code, clock).episode.turn) == (1, 2)


def test_the_first_start_after_an_upgrade_credits_the_time_since_the_last_change(clock):
    code = create_table(ADA, turn_seconds=60, play_seconds=100)
    Heartbeat.objects.all().delete()
    restart_after(clock, 500)
    assert get_seconds_left(code, clock) == [60, 100]


def test_an_unreadable_table_does_not_block_the_credit(clock):
    unreadable_code, code = create_table(BEN), create_table(ADA, turn_seconds=60)
    Episode.objects.filter(code=unreadable_code).update(setup="{")
    restart_after(clock, 50)
    assert get_seconds_left(code, clock)[0] == 60
