import json
import re

import pytest
from playwright.sync_api import expect

from game.engines.strips.records.replay import verify_replay
from tests.browser.actions import fill_move, play_now, play_turn, take_seat, wait_for_turn

pytestmark = pytest.mark.slow

BOTS = ["openbook", "hoarder", "freerider"]


def test_two_people_and_three_bots_play_a_whole_game_before_two_spectators(site, window):
    table = site.create_table(
        ["open", "open", *BOTS], preset="quick", config={"rounds": 4}, turnSeconds=18, gallery="link"
    )
    gallery, public = window(table["galleryUrl"]), window(table["url"])
    ben = take_seat(window(table["url"]), "Ben")
    ada = take_seat(window(table["url"]), "Ada")
    wait_for_turn(ada, 1)
    expect(ada).to_have_title(re.compile("Your move"))
    gallery.get_by_text("Lift it").click()
    rule = gallery.locator("#plate strong").inner_text()

    # Half-typed notes, and the caret, survive a rival's move.
    ada.get_by_label("Notes").press_sequentially("half a <b>thou")
    play_turn(ben, 1, "GGGG")
    expect(ada.locator("#standings .moved")).to_have_count(4)
    ada.keyboard.type("ght")
    expect(ada.get_by_label("Notes")).to_have_value("half a <b>thought")
    play_turn(ada, 1)
    expect(gallery.get_by_text("half a <b>thought")).to_be_visible()
    assert "half a" not in public.content() + ben.content()

    # A reload in mid-turn keeps the seat, the move that was sent, and text that was not.
    play_turn(ben, 2)
    expect(ben.get_by_text("Your move is in")).to_be_visible()
    ben.get_by_label("Notes").fill("not sent yet")
    ben.reload()
    expect(ben.get_by_text("Your move is in")).to_be_visible()
    expect(ben.get_by_label("Notes")).to_have_value("not sent yet")
    play_turn(ada, 2)

    # Ben misses the first test.
    play_turn(ada, 3)
    ben.get_by_text("Last call").wait_for()
    expect(ben.get_by_text("You missed 1 turn")).to_be_visible()
    expect(ben.get_by_label("Notes")).to_have_value("not sent yet")

    # Frames that were appended and patched leave the same board as a fresh page.
    wait_for_turn(ada, 4)
    board = ada.locator("#evidence").text_content()
    ada.reload()
    assert ada.locator("#evidence").text_content() == board

    for turn in range(4, 7):
        play_turn(ada, turn)
        play_turn(ben, turn, "YYRR")
    for page in (ada, ben, gallery, public):
        expect(page.locator("#end .opened strong")).to_have_text(rule)
        absentee_row = page.locator("#end tr", has_text="missed a test · a bot played 1 of 6 turns")
        expect(absentee_row).to_have_count(1)
        # Spectators of a listed table see a guest's generated name.
        assert ("Ben" in absentee_row.inner_text()) == (page in (ada, ben))
    with public.expect_download() as download:
        public.get_by_role("link", name="Download the replay").click()
    assert verify_replay(json.loads(download.value.path().read_bytes())).reason == "complete"

    ada.get_by_role("button", name="Play again").click()
    expect(ada.get_by_text("Waiting room")).to_be_visible()
    expect(ben.get_by_text("A table is open for another game")).to_be_visible()
    ben.get_by_role("button", name="Play again").click()
    wait_for_turn(ada, 1)


def test_a_double_click_and_a_second_tab_have_one_effect(site, window):
    page = window(site.url)
    page.get_by_role("button", name="Play now").dblclick()
    wait_for_turn(page, 1)
    second = window(site.url, beside=page)
    expect(second.get_by_role("link", name="Resume")).to_have_count(1)
    second.get_by_role("link", name="Resume").click()
    fill_move(page)
    page.locator("#run").dblclick()
    for tab in (page, second):
        wait_for_turn(tab, 2)
        expect(tab.locator("#evidence .private")).to_have_count(1)


def test_an_illegal_or_stale_move_gets_a_hint_and_keeps_what_was_typed(site, window):
    page = play_now(window(site.url))
    stale = window(beside=page)
    stale.route_web_socket(re.compile("/ws/"), lambda socket: None)
    stale.goto(page.url)
    page.keyboard.type("rb")
    page.get_by_label("Notes").fill("keep me")
    page.locator("#run").click()
    expect(page.locator("#hint")).to_contain_text("'RB' is not a strip")
    expect(page.locator("#slots")).to_have_text("RB")
    expect(page.get_by_label("Notes")).to_have_value("keep me")
    play_turn(page, 1, "GY")
    wait_for_turn(page, 2)
    expect(page.locator("#hint")).to_be_empty()

    stale.get_by_label("Notes").fill("mine too")
    play_turn(stale, 1, "YYYY")
    expect(stale.locator("#hint")).to_contain_text("this is turn 2")
    expect(stale.get_by_label("Notes")).to_have_value("mine too")


def test_the_notebook_handles_the_large_catalogue_and_can_be_turned_off(site, window):
    table = site.create_table(["open", *BOTS, "freerider"], preset="frontier", turnSeconds=None)
    page = take_seat(window(table["url"]))
    expect(page.locator("#remaining")).to_have_text("2,984 of 2,984 rules left")
    expect(page.locator("#entries [data-rule]")).to_have_count(80)
    page.get_by_text("More rules").scroll_into_view_if_needed()
    expect(page.locator("#entries [data-rule]")).to_have_count(160)
    fill_move(page, "RRRR")
    passing, failing = re.search(r"(\d+) for PASS, (\d+) for FAIL", page.locator("#split").inner_text()).groups()
    page.locator("#run").click()
    wait_for_turn(page, 2)
    remaining_count = passing if page.locator(".ticket .pass").count() else failing
    expect(page.locator("#remaining strong")).to_have_text(f"{int(remaining_count):,}")

    page.get_by_label("Search the rules").fill("ends-")
    pair = page.locator("#found [data-rule*='ENDS-'][data-rule*=' OR ']").first
    pair.locator(".adopt").click()
    expect(page.locator("#rule-words")).to_have_text(pair.locator(".adopt").inner_text().splitlines()[0])
    expect(page.locator("#fit")).to_have_text("✓ fits every card")
    pair.get_by_role("button", name="State").click()
    expect(page.get_by_label("Hypothesis")).to_have_value(re.compile("ENDS-"))
    page.get_by_label("Search the rules").fill("contains r or" if remaining_count == failing else "starts b and")
    expect(page.locator("#found .clue:has(+ .refuted)").first).to_contain_text("RRRR")
    expect(page.locator("#entries")).to_be_hidden()
    fill_move(page, "GGGG")
    with page.expect_response(re.compile("/aid/.*q=")):  # An open search follows the game.
        page.locator("#run").click()
    page.get_by_label("Search the rules").fill("")
    expect(page.locator("#entries")).to_be_visible()

    page.get_by_role("button", name="Turn off").click()
    page.reload()
    fill_move(page, "BBBB")
    expect(page.locator("#entries")).to_be_hidden()
    expect(page.locator("#split")).to_be_empty()


def test_a_player_must_use_a_private_window_to_see_inside_their_own_game(site, window):
    page = play_now(window(site.url))
    expect(window(page.url + "watch/", beside=page).get_by_text("The rule is sealed.")).to_be_visible()
    expect(window(page.url).get_by_text("Lift it")).to_be_visible()
    page.get_by_role("button", name="Rules", exact=True).click()
    expect(page.get_by_role("heading", name="What the rule can be")).to_be_visible()
    page.keyboard.press("Escape")
    page.locator(".about summary").click()
    page.get_by_role("button", name="Leave").click()
    expect(page.get_by_text("You forfeited this game.")).to_be_visible()


def test_a_restart_loses_no_move_and_open_pages_catch_up(own_site, window):
    table = own_site.create_table(["open", "open", *BOTS], gallery="open")
    rival, page = own_site.join(table), take_seat(window(table["url"]))
    spectator = window(table["url"])
    play_turn(page, 1, "GYGY")
    expect(page.get_by_text("Your move is in")).to_be_visible()
    page.get_by_label("Notes").fill("still here")
    own_site.kill()
    expect(page.get_by_text("Connection lost")).to_be_visible()
    own_site.start()
    rival.call("moves/", {"turn": 1})
    wait_for_turn(page, 2)
    expect(page.locator(".window .ticket")).to_contain_text("GYGY")
    expect(page.get_by_label("Notes")).to_have_value("still here")
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    expect(spectator.locator("#feed")).to_contain_text("GYGY")
