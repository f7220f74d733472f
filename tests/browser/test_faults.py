"""A page recovers from connection faults without a reload."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import play_now, play_turn, take_seat, wait_for_turn

pytestmark = pytest.mark.slow

BOTS = ["openbook", "hoarder", "freerider"]


@pytest.fixture
def table(site):
    """A table's URL, and the agent whose moves end its turns."""
    table = site.create_table(["open", "open", *BOTS], turnSeconds=600)
    return table["url"], site.join(table)


def test_offline_across_a_turn(table, window):
    url, rival = table
    page = take_seat(window(url))
    play_turn(page, 1)
    expect(page.get_by_text("Your move is in")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    rival.call("moves/", {"turn": 1})
    page.context.set_offline(False)
    wait_for_turn(page, 2)
    expect(page.get_by_text("Connection lost")).to_be_hidden()

    page.context.set_offline(True)
    play_turn(page, 2, "GGYY")
    expect(page.locator("#hint")).to_contain_text("The site did not answer")
    page.context.set_offline(False)
    expect(page.locator("#hint")).to_be_empty()
    page.locator("#run").click()
    expect(page.locator(".made")).to_contain_text("GGYY")


def test_a_socket_closed_with_any_code_comes_back(table, window):
    url, rival = table
    page, sockets = window(), []
    page.route_web_socket(re.compile("/ws/"), lambda socket: (socket.connect_to_server(), sockets.append(socket)))
    page.goto(url)
    take_seat(page)
    for turn, code in enumerate((1000, 1001, 1011), 1):
        play_turn(page, turn)
        expect(page.get_by_text("Your move is in")).to_be_visible()
        sockets[-1].close(code=code)
        rival.call("moves/", {"turn": turn, "answers": ["PASS"] * 6, "experiment": "RRRR"})
        wait_for_turn(page, turn + 1)


@pytest.mark.parametrize("minutes", [5, -5])
def test_a_wrong_clock_changes_no_countdown(table, window, minutes):
    page = window()
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 60 * minutes)
    page.goto(table[0])
    expect(take_seat(page).get_by_role("timer")).to_have_text(re.compile(r"^9:[3-5]\d$"))


def test_a_hidden_tab_keeps_up_and_says_when_it_is_your_move(table, window):
    url, rival = table
    page = take_seat(window(url))
    play_turn(page, 1)
    expect(page).not_to_have_title(re.compile("Your move"))
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    rival.call("moves/", {"turn": 1})
    expect(page).to_have_title(re.compile("Your move"))


def test_a_phone_that_wakes_with_a_silent_socket_catches_up(table, window):
    url, rival = table
    page, servers = window(), []
    page.route_web_socket(re.compile("/ws/"), lambda socket: servers.append(socket.connect_to_server()))
    page.goto(url)
    play_turn(take_seat(page), 1)
    expect(page.get_by_text("Your move is in")).to_be_visible()
    servers[-1].on_message(lambda frame: None)
    set_hidden_script = """hidden => {
      Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.evaluate(set_hidden_script, True)
    rival.call("moves/", {"turn": 1})
    page.evaluate("() => { const later = Date.now() + 60000; Date.now = () => later; }")
    page.evaluate(set_hidden_script, False)
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    wait_for_turn(page, 2)


def test_the_back_button_returns_to_a_live_page(table, window):
    url, rival = table
    page = take_seat(window(url))
    play_turn(page, 1)
    expect(page.get_by_text("Your move is in")).to_be_visible()
    page.get_by_role("link", name="Eleusis").click()
    rival.call("moves/", {"turn": 1})
    page.go_back()
    play_turn(page, 2)
    expect(page.get_by_text("Your move is in")).to_be_visible()


def test_a_whole_game_over_plain_http_under_a_lan_name(site, window):
    page = play_now(window(f"http://classroom.test:{site.port}/"))
    assert not page.evaluate("isSecureContext")
    for turn in range(1, 13):
        play_turn(page, turn)
    page.get_by_role("button", name="Copy the link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
