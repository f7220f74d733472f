"""Playwright actions on a table's page."""

from playwright.sync_api import expect

from tests.site import PASSWORD


def wait_for_turn(page, turn):
    expect(page.locator("#turn")).to_have_value(str(turn))
    page.wait_for_load_state()  # A new page shows its form before its scripts have run.


def wait_for_tap_guards(page):
    """Wait until the double-tap guards expire. A click waits for them automatically, but a key press does not."""
    expect(page.locator("[data-resting], .settling")).to_have_count(0)


def get_turn_step(page):
    """Return the `data-step` of a Strips page."""
    return page.locator("html[data-step]").get_attribute("data-step")


def fill_move(page, strip="RBGY"):
    """Fill in the Strips form by mouse."""
    if get_turn_step(page) == "reveal":
        page.locator("#carry-on").click()
    if get_turn_step(page) == "disclose":
        page.locator("[data-publish=true]").click()
    for question in page.locator(".questions > div").all():
        question.get_by_label("PASS").check()
    if page.locator("#slots").count():
        for colour in strip:
            page.locator(f"[data-token={colour}]").click()


def play_turn(page, turn, strip="RBGY"):
    wait_for_turn(page, turn)
    fill_move(page, strip)
    page.locator("#run").click()


def play_now(page):
    page.get_by_role("button", name="Play now").click()
    wait_for_turn(page, 1)
    return page


def take_seat(page, nickname=""):
    page.get_by_label("Nickname").fill(nickname)
    with page.expect_navigation():
        page.get_by_role("button", name="Take a seat").click()
    return page


def sign_in(page, site, name):
    page.goto(f"{site.url}/sign-in/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("link", name=name, exact=True)).to_be_visible()
    return page
