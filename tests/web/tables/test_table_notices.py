"""Each notice about a viewer's seat must be accurate for the table state in which it is shown."""

import pytest
from msgspec.structs import replace

from game.models import Seat, User
from game.services.tables import access, listing
from game.services.tables.errors import RequestError
from game.services.tables.names.generated_names import generate_name
from game.services.tables.refereeing import moderation, submissions
from game.services.tables.seating import creation, devices, joining, occupants, ownership, rematch
from game.services.tables.storage import store
from tests.factories import (
    ADA,
    BEN,
    CAT,
    create_client,
    create_table,
    export_rows,
    get_page_text,
    join_as_agent,
    play_to_end,
)

ADA_PUBLIC_NAME = f"{generate_name(ADA.browser)} (guest)"
pytestmark = pytest.mark.django_db


def fetch_table_text(name, code, path="", user=None):
    return get_page_text(create_client(name, user).get(f"/t/{code}/{path}"))


def fetch_table_html(name, code):
    return create_client(name).get(f"/t/{code}/").text


def test_leave_offers_a_pause_only_where_nothing_runs_on():
    user = User.objects.create_user("ada")
    preset = creation.find_preset("strips")
    assert "To pause instead" in fetch_table_html("ben", creation.create_practice_table(BEN, preset).code)
    rated_code = creation.create_rated_table(ADA, preset, occupants.build_person_seat(ADA)).code
    for code, expected_text in {
        rated_code: "will count as a forfeit",
        create_table(ADA): "That ends the game.",
        create_table(ADA, CAT): "A bot will play your seat",
        create_table(ADA, CAT, game="cards"): "Your team will play on",
    }.items():
        text = create_client("ada", user).get(f"/t/{code}/").text
        assert (expected_text in text, "To pause" in text) == (True, False)


def test_a_player_on_the_watch_page_is_led_back_and_one_who_left_is_not():
    code = create_table(ADA, BEN)
    assert "Go back to your seat" in fetch_table_text("ben", code, "watch/")
    joining.leave_table(code, BEN)
    for path in ("", "watch/"):
        text = fetch_table_text("ben", code, path)
        assert "You left this game" in text
        assert not any(claim in text for claim in ("You hold a seat", "Go back to your seat"))


def test_a_player_who_signed_out_is_asked_to_sign_in():
    code = create_table(ADA)
    ownership.claim_guest_seats(ADA.browser, User.objects.create_user("ada"))
    assert "You are signed out of the account that has a seat here" in fetch_table_text("ada", code)
    with pytest.raises(RequestError, match="Sign in to play it"):
        submissions.submit_reply(code, ADA, 1, {})


def test_a_player_whose_seat_was_freed_is_notified_until_they_sit_again():
    code = create_table(ADA, BEN, "open", "open")
    agent = join_as_agent(code)
    for seat in Seat.objects.filter(name__in=["ben", "robot (guest)"]):
        joining.clear_seat(code, ADA, seat.pk)
    assert ["The host freed your seat" in fetch_table_text(name, code) for name in ("ben", "cat")] == [True, False]
    with pytest.raises(RequestError, match="The host freed your seat"):
        access.require_seat(store.load_table(code), agent)
    joining.join_table(code, BEN)
    joining.leave_table(code, BEN)
    assert "freed" not in fetch_table_text("ben", code)


def test_a_player_whom_an_admin_removed_is_notified():
    code = create_table(ADA, BEN)
    moderation.remove_player(code, store.load_table(code).seats[1].pk)
    assert ["An admin took you out" in fetch_table_text(name, code) for name in ("ben", "ada")] == [True, False]


def test_someone_who_follows_an_invitation_too_late_is_notified():
    code = create_table(ADA)
    assert ["already started" in fetch_table_text("cat", code, path) for path in ("", "watch/")] == [True, False]
    with pytest.raises(RequestError, match="already started"):
        joining.join_table(code, CAT)


def test_a_waiting_room_says_when_its_table_is_closed(site):
    table = site.create_table(["open"] * 5)
    with site.open_socket(f"/ws/pages/t/{table['id']}/") as socket:
        assert "Waiting room" in socket.recv(20)
        site.run_shell(f"Episode.objects.filter(code={table['id']!r}).delete()")
        assert "This table has closed" in socket.recv(20)


def test_a_seated_host_has_no_gallery_link_and_one_who_had_it_is_announced():
    code = create_table(ADA, BEN, "open", "open", gallery="link")
    key, notice_text = access.derive_gallery_key(store.load_table(code).episode), "was given the gallery link"
    assert key not in fetch_table_html("ada", code) + create_client("ada").get("/hosting/").text
    joining.leave_table(code, ADA)
    assert (key in fetch_table_html("ada", code), notice_text in fetch_table_text("ben", code)) == (True, False)
    joining.join_table(code, ADA)
    assert (key in fetch_table_html("ada", code), notice_text in fetch_table_text("ben", code)) == (False, True)


def create_client_with_gallery_link(code):
    client = create_client("cat")
    client.get(access.build_gallery_url(store.load_table(code).episode, "http://testserver"))
    return client


def test_someone_who_opened_the_gallery_link_is_announced_even_if_they_join_by_the_invitation():
    code = create_table(BEN, "open", gallery="link")
    client = create_client_with_gallery_link(code)
    client.get(f"/t/{code}/")
    client.post(f"/t/{code}/join/")
    assert "was given the gallery link" in fetch_table_text("ben", code)


def test_someone_who_opened_the_gallery_link_cannot_take_over_a_seat_unannounced():
    code = create_table(BEN, gallery="link")
    table, client = store.load_table(code), create_client_with_gallery_link(code)
    assert "You have the gallery link" in client.post(f"/t/{code}/ask/", {"seat": table.seats[0].pk}).text
    client.post(f"/t/{code}/device/{devices.derive_transfer_key(table.episode, table.seats[0])}/")
    assert "was given the gallery link" in fetch_table_text("cat", code)


def test_only_others_are_notified_that_the_last_player_left():
    code = create_table(ADA, game="cards")
    joining.leave_table(code, ADA)
    assert ["The last player left" in fetch_table_text(name, code) for name in ("ada", "ben")] == [False, True]


def test_play_again_shows_the_next_tables_status():
    code = create_table(ADA, BEN, CAT)
    moderation.stop_table(code)
    closed_code = rematch.join_or_create_rematch(code, ADA)
    assert "A table is open" in fetch_table_text("ben", code)
    joining.close_table(closed_code, ADA)
    assert "A table is open" not in fetch_table_text("ben", code)

    started_code = rematch.join_or_create_rematch(code, ADA)
    assert rematch.join_or_create_rematch(code, BEN) == started_code
    joining.start_with_bots(started_code, ADA)
    assert "The next game has already started" in fetch_table_text("cat", code)
    assert rematch.join_or_create_rematch(code, BEN) == started_code
    assert store.load_table(rematch.join_or_create_rematch(code, CAT)).waiting


def test_play_again_is_exported_with_the_revision_whose_constants_it_keeps(admin_client):
    preset = creation.find_preset("strips", "quick")
    first = create_table(ADA, preset="quick")
    custom_code = create_table(BEN, host=BEN, preset="quick", config=replace(preset.config, rounds=5))
    preset.save_revision(replace(preset.config, rounds=6))
    for code, player in ((first, ADA), (custom_code, BEN)):
        joining.leave_table(code, player)
        joining.leave_table(rematch.join_or_create_rematch(code, player), player)
    rows = [(row["preset"], row["revision"], row["rounds"]) for row in export_rows(admin_client, "episodes", "jsonl")]
    assert rows == [("quick", 1, 8), ("own constants", None, 5)] * 2


def test_resume_rows_differ_by_game_kind_and_table():
    creation.create_practice_table(ADA, creation.find_preset("cards"))
    code = create_table(ADA, BEN, preset="quick")
    text = get_page_text(create_client("ada").get("/"))
    assert "Cards · novice · turn 1 Practice game · opened 0 minutes ago" in text
    assert f"Strips · quick · turn 1 Table {listing.format_short_name(code)}: ada and ben" in text


def test_the_lobby_never_names_a_forfeit_as_the_winner():
    code = create_table(ADA, BEN, preset="quick", seed=3)
    joining.leave_table(code, BEN)
    table = play_to_end(code, ADA)
    assert max(table.seats, key=lambda seat: seat.score).name == "ben", "The stand-in outscored everyone."
    assert "ben" not in listing.list_recent_results()[0].progress
    Seat.objects.update(finish="lost")
    Seat.objects.filter(name="ada").update(finish="won", bot_turns=1)
    assert listing.list_recent_results()[0].progress == f"won by {ADA_PUBLIC_NAME} (a bot played 1 of 12 turns)"


def test_the_lobby_counts_bots_of_one_name_that_tie():
    play_to_end(create_table(ADA, "student", "student"), ADA)
    Seat.objects.update(finish="lost")
    Seat.objects.filter(name__in=["ada", "student"]).update(finish="tied")
    assert listing.list_recent_results()[0].progress == f"tied between {ADA_PUBLIC_NAME} and student ×2"
