"""The daily puzzle follows the player's local date."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from game.models import Attempt
from game.server.identity import OPENED_PUZZLES_COOKIE, TIME_ZONE_COOKIE
from tests.factories import create_client, get_page_text
from tests.services.daily.test_daily import solve_puzzle, submit_experiment

pytestmark = pytest.mark.django_db

CALIFORNIA, TOKYO = "America/Los_Angeles", "Asia/Tokyo"


@pytest.fixture
def visit(clock):
    """Return a function that sets the local time and returns one guest's client in that time zone."""
    client = create_client("ada")

    def visit_at(local_time, time_zone):
        local = datetime.fromisoformat(local_time).replace(tzinfo=ZoneInfo(time_zone))
        clock.time = local.astimezone(ZoneInfo("UTC"))
        client.cookies[TIME_ZONE_COOKIE] = time_zone
        return client

    return visit_at


def solve_today(client):
    return solve_puzzle(client, day=client.get("/puzzle/").context["day"])


def get_streak(client):
    return client.get("/").context["daily"].streak


def test_monday_afternoon_and_tuesday_evening_in_california_are_consecutive(visit):
    solve_today(visit("2030-01-07 15:00", CALIFORNIA))
    end = solve_today(visit("2030-01-08 17:00", CALIFORNIA))
    assert "Streak 2 days" in get_page_text(end)
    assert f'data-seconds="{7 * 3600}"' in end.text


def test_the_countdown_allows_for_a_change_to_daylight_saving_time(visit):
    assert f'data-seconds="{22 * 3600}"' in solve_today(visit("2030-03-10 01:00", CALIFORNIA)).text


def test_a_date_is_playable_only_once_it_has_begun_locally(visit):
    day = date(2030, 1, 8)
    assert visit("2030-01-08 00:00", TOKYO).get(f"/puzzle/{day}/").status_code == 200
    client = visit("2030-01-07 23:59", CALIFORNIA)
    assert "Not out yet" in client.get(f"/puzzle/{day}/").text
    assert solve_puzzle(client, day=day).status_code == 404
    assert not Attempt.objects.exists()


@pytest.mark.parametrize(("first_move", "expected_streak"), [("00:01", 2), ("00:59", 2), ("01:00", 0)])
def test_a_puzzle_opened_before_midnight_counts_until_one(visit, first_move, expected_streak):
    solve_today(visit("2030-01-06 12:00", CALIFORNIA))
    visit("2030-01-07 23:58", CALIFORNIA).get("/puzzle/")
    client = visit(f"2030-01-08 {first_move}", CALIFORNIA)
    assert ("Finish yesterday's puzzle before 01:00" in get_page_text(client.get("/puzzle/"))) == bool(expected_streak)
    assert get_streak(client) == bool(expected_streak)
    solve_puzzle(client, day=date(2030, 1, 7))
    assert get_streak(client) == expected_streak


@pytest.mark.parametrize(
    ("time_zone", "local_time"),
    [(TOKYO, "08:00"), (TOKYO, "20:00"), (CALIFORNIA, "09:00"), (CALIFORNIA, "17:00"), ("Pacific/Auckland", "12:00")],
)
def test_a_streak_that_was_dated_in_utc_continues_in_the_local_time_zone(visit, time_zone, local_time):
    streaks = []
    for day in range(1, 7):
        client = visit(f"2030-01-0{day} {local_time}", time_zone)
        if day <= 3:
            del client.cookies[TIME_ZONE_COOKIE]
        streaks.append(get_streak(client))
        solve_today(client)
        streaks.append(get_streak(client))
    assert streaks == sorted(streaks)
    assert streaks[-1] == Attempt.objects.count() >= 5


@pytest.mark.parametrize(
    ("before", "after", "next_day"),
    [(TOKYO, TOKYO, 3), (TOKYO, CALIFORNIA, 3), (CALIFORNIA, TOKYO, 4), ("UTC", TOKYO, 4)],
)
def test_a_day_that_no_change_of_time_zone_skipped_ends_the_streak(visit, before, after, next_day):
    solve_today(visit("2030-01-01 12:00", before))
    assert get_streak(visit(f"2030-01-0{next_day} 12:00", after)) == 0


def test_an_attempt_keeps_its_deadline_when_the_time_zone_changes(visit):
    day = date(2030, 1, 7)
    submit_experiment(visit("2030-01-07 22:00", "UTC"), day=day)
    client = visit("2030-01-08 08:00", TOKYO)
    assert "Finish before 10:00" in get_page_text(client.get(f"/puzzle/{day}/"))
    assert "Streak 1 day" in get_page_text(solve_puzzle(client, 2, day))


@pytest.mark.parametrize("value", ["Mars/Olympus", "Asia", "../UTC", "", "x" * 3000, "9999-12-31_0001-01-01"])
def test_invalid_cookies_give_the_utc_date(visit, value):
    client = visit("2030-01-07 23:00", "UTC")
    client.cookies[TIME_ZONE_COOKIE] = client.cookies[OPENED_PUZZLES_COOKIE] = value
    assert client.get("/puzzle/").context["day"] == date(2030, 1, 7)
