"""Tables for friends: short codes, names, the running score, and disconnected players."""

import re
from dataclasses import replace

import pytest
from msgspec import to_builtins

from game.models import Episode, Seat, User
from game.services.tables import access, listing, series
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import moderation, submissions
from game.services.tables.seating import attendance, devices, joining, rematch
from game.services.tables.storage import store
from tests.factories import (
    ADA,
    BEN,
    CAT,
    create_client,
    create_guest,
    create_table,
    export_rows,
    get_page_text,
    play_to_end,
    run_referee,
    submit_strips_move,
)

pytestmark = pytest.mark.django_db


def create_friends_table(*seats, **settings):
    return create_table(*seats, **{"own_names": True, "turn_seconds": None, "listed": False} | settings)


def record_attendance(code, clock, *connected_seats, seconds=6):
    """Record attendance twice with only `connected_seats` connected, and return the absent players' names."""
    for _ in range(2):
        attendance.update_attendance([store.load_table(code)], {code: (set(connected_seats), 0)})
        clock.advance(seconds)
    return [seat.name for seat in store.load_table(code).seats if seat.absent]


def test_one_tap_opens_an_unlisted_race_that_its_short_code_finds():
    url = create_client("ada").post("/friends/").url
    episode = Episode.objects.get()
    assert (episode.preset_name, episode.listed, episode.own_names, episode.status) == ("race", False, True, "lobby")
    code = listing.format_short_code(episode.code)
    assert code in get_page_text(create_client("ada").get(url))
    for entered_code in (code, f" {code[:3].lower()}-{code[3:].replace('I', '1')} "):
        assert create_client("ben").get("/join/", {"code": entered_code}).url == url
    for entered_code in ("", code[:5], "é" * 6):
        assert create_client("ben").get("/join/", {"code": entered_code}).status_code == 404


def test_codes_cannot_be_tried_in_bulk(clock):
    code, client = listing.format_short_code(create_friends_table(ADA, "open")), create_client("ben")
    assert {client.get("/join/", {"code": "000000"}).status_code for _ in range(30)} == {404}
    assert client.get("/join/", {"code": code}).status_code == 429
    clock.advance(60)
    assert client.get("/join/", {"code": code}).status_code == 302


@pytest.mark.parametrize("game", ["strips", "cards"])
def test_friends_play_under_their_names_which_are_stored_only_on_their_seats(game, admin_client):
    bot = {"strips": "student", "cards": "ceiling"}[game]
    code = create_friends_table(replace(ADA, name="Guest"), replace(BEN, name="Guest"), "open", bot, bot, game=game)
    joining.rename_guest(code, replace(ADA, name="Zoë (guest)"))
    joining.join_table(code, replace(CAT, name="Guest"))
    names = ["Zoë", "Guest", "Guest 2", f"{bot.capitalize()} bot", f"{bot.capitalize()} bot 2"]
    assert list(store.load_table(code).match.aliases) == names
    moderation.stop_table(code)
    table = store.load_table(code)
    assert list(table.match.aliases) == names
    assert table.game.records.verify(to_builtins(table.build_replay()))
    assert "Zoë" not in str([*Episode.objects.values(), *table.episode.events.values()])
    assert export_rows(admin_client, "seats", "jsonl")[0]["alias"] != "Zoë"


def test_play_again_keeps_a_running_score_to_which_a_forfeit_adds_nothing():
    first = create_friends_table(ADA, BEN, seed=3)
    play_to_end(first, ADA, BEN)
    second = rematch.join_or_create_rematch(first, ADA)
    assert "Running score" in get_page_text(create_client("ben").get(f"/t/{second}/"))
    rematch.join_or_create_rematch(first, BEN)
    joining.leave_table(second, BEN)
    play_to_end(second, ADA)
    scores = {name: Seat.objects.filter(name=name).order_by("pk") for name in ("ada", "ben")}
    totals = {total.name: total for total in series.compute_series_totals(store.load_table(second).episode)}
    assert totals["ada"].score == pytest.approx(sum(seat.score for seat in scores["ada"]))
    assert (totals["ben"].score, totals["ben"].games) == (scores["ben"][0].score, 2)
    assert "Running score" in get_page_text(create_client("ben").get(f"/t/{second}/"))


def test_someone_who_closes_the_waiting_room_is_shown_absent_and_blocks_nothing(clock):
    code = create_friends_table(ADA, BEN, "open")
    assert record_attendance(code, clock, 0, seconds=2) == [], "A reload is not an absence."
    assert record_attendance(code, clock, 0) == ["ben"]
    assert "ben not here" in get_page_text(create_client("ada").get(f"/t/{code}/"))
    joining.start_with_bots(code, ADA)
    assert submit_strips_move(code, ADA).episode.turn == 2
    assert record_attendance(code, clock, 0, 1) == []


def test_a_player_stands_in_for_an_absent_host_until_they_are_back(clock):
    code = create_friends_table(ADA, BEN, CAT, "open")

    def list_acting_hosts():
        return [
            identity.name for identity in (ADA, BEN, CAT) if access.has_host_rights(store.load_table(code), identity)
        ]

    record_attendance(code, clock, 1, 2)
    assert list_acting_hosts() == ["ada", "ben"]
    with pytest.raises(RequestError, match="Only the host can close"):
        joining.close_table(code, BEN)
    record_attendance(code, clock, 0, 1, 2)
    assert list_acting_hosts() == ["ada"]
    joining.leave_table(code, ADA)
    assert list_acting_hosts() == ["ben"]


def test_hosting_passes_on_from_a_deleted_account_but_not_from_a_teacher_with_no_seat(clock):
    teacher = User.objects.create_user("teacher")
    code = create_table(BEN, "open", host=replace(ADA, user_id=teacher.pk))
    record_attendance(code, clock, 0)
    with pytest.raises(RequestError, match="Only the host"):
        joining.start_with_bots(code, BEN)
    teacher.delete()
    joining.start_with_bots(code, BEN)
    assert store.load_table(code).live


def test_the_host_hands_a_stalling_seat_to_a_bot_and_its_player_takes_it_back(clock):
    code = create_friends_table(ADA, BEN, CAT)
    submit_strips_move(code, ADA)
    submit_strips_move(code, CAT)
    for identity, expected_message in ((ADA, "Give them a minute"), (CAT, "not for you to decide")):
        with pytest.raises(RequestError, match=expected_message):
            attendance.mark_player_away(code, identity, 1)
    clock.advance(60)
    attendance.mark_player_away(code, ADA, 1)
    assert run_referee(code).episode.turn == 2
    joining.clear_away_status(code, BEN)
    submit_strips_move(code, ADA)
    assert submit_strips_move(code, CAT).episode.turn == 2
    assert submit_strips_move(code, BEN).seats[1].fallbacks == 1


def test_a_guests_link_moves_their_seat_and_hosting_once():
    code = create_friends_table(ADA, BEN)
    link = re.search(r'value="http://testserver(\S+)"', create_client("ada").get(f"/t/{code}/device/").text)[1]
    assert "Move my seat here" in get_page_text(create_client("laptop").get(link))
    assert access.find_seat(store.load_table(code), ADA), "A preview of the link moves nothing."
    assert [create_client("laptop").post(link).status_code for _ in range(2)] == [302, 302]
    table, laptop = store.load_table(code), create_guest("laptop")
    assert (access.find_seat(table, laptop).name, access.is_host(table.episode, laptop)) == ("ada", True)
    assert (access.find_seat(table, ADA), create_client("cat").post(link).status_code) == (None, 404)


@pytest.mark.parametrize("granted", [True, False])
def test_a_guest_whose_phone_died_asks_the_host_for_their_seat(clock, granted):
    code, laptop = create_friends_table(ADA, BEN, CAT), create_guest("laptop")
    ben_seat_id = store.load_table(code).seats[1].pk
    with pytest.raises(RequestError, match="player is here"):
        devices.request_seat(code, laptop, ben_seat_id)
    record_attendance(code, clock)
    assert devices.list_requestable_seats(store.load_table(code)) == [], "No connected player can answer the request."
    record_attendance(code, clock, 0, 2)
    devices.request_seat(code, laptop, ben_seat_id)
    for non_host in (laptop, CAT):
        with pytest.raises(RequestError, match="Only the host"):
            devices.resolve_seat_request(code, non_host, ben_seat_id, granted=True)
    devices.resolve_seat_request(code, ADA, ben_seat_id, granted=granted)
    assert [bool(access.find_seat(store.load_table(code), identity)) for identity in (laptop, BEN)] == [
        granted,
        not granted,
    ]


def test_a_nickname_is_saved_until_the_game_starts_and_the_start_button_carries_it():
    code, ben = create_friends_table(ADA, BEN, "open"), create_client("ben")
    ben.post(f"/t/{code}/name/", {"nickname": "Benny"})
    assert "ada host" in get_page_text(ben.get(f"/t/{code}/"))
    create_client("ada").post(f"/t/{code}/start/", {"nickname": "Addy"})
    ben.post(f"/t/{code}/name/", {"nickname": "Too late"})
    assert list(store.load_table(code).match.aliases[:2]) == ["Addy", "Benny"]


def test_a_guest_who_changed_device_keeps_their_name_in_the_next_game():
    code, laptop = create_friends_table(ADA, BEN), replace(create_guest("laptop"), name="")
    table = store.load_table(code)
    devices.transfer_seat_by_key(code, laptop, devices.derive_transfer_key(table.episode, table.seats[1]))
    moderation.stop_table(code)
    assert access.find_seat(store.load_table(rematch.join_or_create_rematch(code, laptop)), laptop).name == "ben"


def test_namesakes_can_find_their_own_running_score_and_their_own_cards():
    first = create_friends_table(replace(ADA, name="Guest"), replace(BEN, name="Guest"), game="cards")
    joining.leave_table(first, BEN)
    setup = store.load_table(first).setup
    submissions.submit_reply(first, ADA, 1, {"card": setup.deal.hand[0], "rule": setup.rule.code})
    run_referee(first)
    page = create_client("ben").get(f"/t/{first}/").text
    assert page.index('id="line1"') < page.index('id="line0"')
    second = rematch.join_or_create_rematch(first, replace(BEN, name="Guest"))
    assert "Guest 1 of 1 1.00 Guest 2 you 0 of 1 0.00" in get_page_text(create_client("ben").get(f"/t/{second}/"))
