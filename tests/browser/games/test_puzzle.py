"""The daily puzzle and a practice one, on a phone."""

import re

from playwright.sync_api import expect

from tests.browser.actions import wait_for_tap_guards, wait_for_turn
from tests.browser.test_accessibility import find_violations

PHONE = (390, 720)
FIX_TODAY = """
from game.engines.core.contract import SetupParams
from game.common.structs import to_json
from game.services.daily import days
from game.engines.puzzle.config import WEEKDAY
from game.engines.puzzle.draws import draw_setup
from game.engines.puzzle.facts import Fact
from msgspec.structs import replace
examples = tuple(Fact(*fact) for fact in [("RGGR", "pass"), ("RYBR", "pass"), ("BYYB", "fail"), ("GBYG", "fail")])
setup = replace(draw_setup(SetupParams(WEEKDAY, 1, 1)), rule="STARTS R", examples=examples, par=4)
Daily.objects.update_or_create(day=days.get_today(), defaults={"setup": to_json(setup)})
"""


def is_within_viewport(page):
    return page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def select_guess(page, kind, colour):
    page.get_by_label("Guess the rule").check()
    page.get_by_label(kind).first.check()
    page.locator(f"[name=colour-1-0][value={colour}]").check()


def test_todays_puzzle_from_the_front_page_to_the_line_to_share(site, window):
    site.run_shell(FIX_TODAY)
    page = window(site.url, size=PHONE, reduced_motion="reduce", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Solve it").click()
    wait_for_turn(page, 1)
    other_tab = window(page.url, beside=page)
    page.bring_to_front()
    assert is_within_viewport(page)
    assert not find_violations(page)

    for colour in "RRBY":
        page.locator(f"[data-token={colour}]").click()
    page.get_by_role("button", name="Run it").click()
    expect(page.locator("#passes [data-strip=RRBY]")).to_be_visible()

    select_guess(page, "ends with", "R")
    expect(page.locator("#check")).to_have_text("✗ 1 card says no")
    expect(page.locator(".against")).to_have_attribute("data-strip", "RRBY")
    select_guess(page, "has a", "R")
    expect(page.locator("#check")).to_have_text("✓ fits every card")
    assert is_within_viewport(page)
    assert not find_violations(page)
    page.get_by_role("button", name="Guess", exact=True).click()
    expect(page.locator(".latest")).to_contain_text("Wrong guess, as this shows:")
    expect(page.locator("#fails .against")).to_have_count(1)

    other_tab.keyboard.type("gggg")
    other_tab.keyboard.press("Enter")
    expect(other_tab.locator("#hint")).to_contain_text("out of date")
    wait_for_turn(other_tab, 3)

    select_guess(page, "starts with", "R")
    page.reload()
    expect(page.locator(".sentence")).to_contain_text("starts with red")
    page.get_by_role("button", name="Guess", exact=True).click()
    expect(page.locator("#end")).to_contain_text("Solved in 3 moves")
    expect(page.locator("#streak")).to_have_text("1 day")
    expect(page.locator("#countdown")).to_have_text(re.compile(r"\d\d:\d\d:\d\d"))
    expect(page.locator(".histogram .own")).to_be_in_viewport()
    assert not find_violations(page)
    page.get_by_role("button", name="Copy to share").click()
    assert "3/8 🧪❌✅ (par 4)" in page.evaluate("navigator.clipboard.readText()")

    page.get_by_role("link", name="Eleusis").click()
    expect(page.get_by_text("Your streak is 1 day.")).to_be_visible()


def test_a_weekend_practice_puzzle_with_the_hint_and_a_challenge(site, window):
    page = window(f"{site.url}/puzzle/past/", size=PHONE, reduced_motion="reduce")
    assert not find_violations(page)
    page.get_by_role("button", name="Practise: weekend").click()
    wait_for_turn(page, 1)
    page.dispatch_event("body", "keydown", {"key": "п", "code": "KeyG"})
    expect(page.locator("#slots")).to_have_text("G")
    page.get_by_role("button", name="Hint").click()
    page.get_by_role("button", name="Show the hint").click()
    page.locator("[data-rule]").first.click()
    expect(page.locator("#check")).to_have_text("✓ fits every card")
    assert is_within_viewport(page)
    board = page.locator("#evidence kbd").all_text_contents()

    page.locator(".about summary").click()
    wait_for_tap_guards(page)
    page.get_by_role("button", name="Give up").click()
    expect(page.locator("#end")).to_contain_text("A strip passes if it")

    friend = window(page.locator("#share").input_value(), size=PHONE)
    friend.get_by_role("button", name="Play").click()
    wait_for_turn(friend, 1)
    assert friend.locator("#evidence kbd").all_text_contents() == board
