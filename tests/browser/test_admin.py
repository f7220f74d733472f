import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import play_now
from tests.site import PASSWORD

pytestmark = pytest.mark.slow


def test_the_first_admin_tries_an_economy_in_the_lab_and_the_next_table_uses_it(own_site, window):
    page = window(re.search(r"http\S+first-admin\S+", own_site.log.read_text())[0])
    page.get_by_label("Username").fill("boss")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create").click()
    page.get_by_role("link", name="Presets").first.click()
    page.get_by_role("link", name="quick").click()

    verdict = page.locator("#lab .verdict")
    page.get_by_label("citePot:").fill("8")
    expect(verdict).to_contain_text("rewards publishing, by", timeout=30_000)
    expect(page.locator("#lab polyline")).to_have_count(4)
    expect(page.locator("#lab")).to_contain_text("Publishing overtakes free-riding when citePot is above")
    games = page.locator("#lab progress").get_attribute("value")
    expect(page.locator("#lab progress")).not_to_have_attribute("value", games)
    page.get_by_label("testStrips:").fill("5")
    expect(page.locator("#lab")).to_contain_text("testStrips must be an even number")
    page.get_by_label("publicHypotheses").uncheck()
    page.get_by_role("button", name="Restore defaults").click()
    expect(page.get_by_label("publicHypotheses")).to_be_checked()
    expect(page.get_by_label("citePot:")).to_have_value("0.25")
    page.get_by_label("experimentCost:").fill("7")
    expect(verdict).to_contain_text("rewards free-riding", timeout=30_000)

    before = own_site.join(own_site.create_table(["open", *["freerider"] * 4], preset="quick"))
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()
    after = own_site.join(own_site.create_table(["open", *["freerider"] * 4], preset="quick"))
    assert [agent.observe()["config"]["experimentCost"] for agent in (before, after)] == [1, 7]

    player = play_now(window(own_site.url))
    page.get_by_role("link", name="Live tables").click()
    row = page.locator(f"#t-{player.url.split('/')[-2]}")
    expect(row.get_by_text(re.compile(r"Guest\s+connected"))).to_be_visible()
    row.get_by_role("button", name="Stop").click()
    expect(player.get_by_text("An admin stopped the game").first).to_be_visible()
