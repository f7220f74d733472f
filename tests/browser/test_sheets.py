"""The sheets that open over a table."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import take_seat, wait_for_turn

pytestmark = pytest.mark.slow

BOTS = ["openbook", "hoarder", "freerider"]


def test_one_sheet_is_open_at_a_time_and_outlives_an_update(site, window):
    table = site.create_table(["open", "open", *BOTS], preset="race", turnSeconds=600)
    rival = site.join(table)
    page = take_seat(window(table["url"], size=(390, 720)))
    wait_for_turn(page, 1)
    scores, notes, purse = page.locator("#scoreboard"), page.locator("#jotter"), page.locator(".purse")
    expect(scores).to_be_hidden()

    page.get_by_role("button", name="Notes").click()
    expect(notes).to_be_focused()
    purse.click()
    expect(notes).to_be_hidden()
    rival.choose_move({"turn": 1})
    expect(scores.locator(".moved")).to_have_count(4)
    expect(scores).to_be_in_viewport(ratio=1)

    page.keyboard.press("G")
    page.keyboard.press("Escape")
    expect(scores).to_be_hidden()
    expect(purse).to_be_focused()
    expect(page.locator("#slots")).to_have_text("")

    for closer in (purse, scores.get_by_role("button", name="Close"), page.locator("#progress h1")):
        purse.click()
        expect(scores).to_be_visible()
        closer.click()
        expect(scores).to_be_hidden()
