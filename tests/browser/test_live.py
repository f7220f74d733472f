"""The shared `live.js`, tested on a fixture form."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.actions import sign_in

FORM = """<form id="form" method="post" hx-post="/sent/" hx-target="#hint">
<input type="hidden" name="turn" value="{turn}">
<input type="hidden" id="strip" name="strip" data-draft="{turn}">
<input type="radio" name="answer" value="pass" data-draft="{turn}">
<input type="radio" name="answer" value="fail" data-draft="{turn}">
<input type="checkbox" id="publish" name="publish" data-draft="{turn}">
<textarea id="notes" name="notes" maxlength="20" data-draft>{notes}</textarea>
<button>Send</button><p id="hint" hx-morph-skip></p></form>"""
FILLED = {"strip": "RB", "answer": "fail", "publish": "on", "notes": "mine"}


def swap_form(page, turn=1, notes=""):
    """Change the page as a frame from the socket does."""
    swap = "text => htmx.swap({text, target: '#main', swap: 'innerMorph', sourceElement: document.body})"
    page.wait_for_selector("body:not([hx-ignore])")
    page.evaluate(swap, FORM.format(turn=turn, notes=notes))
    return page


def type_by_script(page, selector, text):
    script = """async ([selector, text]) => {
      const live = await import(document.querySelector('script[src$="site/live.js"]').src);
      live.type(live.$(selector), text);
    }"""
    page.evaluate(script, [selector, text])


def fill_form(page):
    type_by_script(page, "#strip", "RB")
    page.check("[value=fail]")
    page.check("#publish")
    page.fill("#notes", "mine")


def get_form_values(page):
    values = page.evaluate("Object.fromEntries(new FormData(document.getElementById('form')))")
    return {name: values[name] for name in FILLED if values.get(name)}


@pytest.fixture
def page(site, window):
    return swap_form(window(f"{site.url}/rules/"))


def test_drafts_outlive_an_update_and_a_closed_page(page, window):
    fill_form(page)
    page.evaluate("notes.setSelectionRange(1, 1)")
    assert get_form_values(swap_form(page, notes="older")) == FILLED
    assert page.evaluate("notes.selectionStart") == 1
    url = page.url
    page.close()
    assert get_form_values(swap_form(window(url, beside=page))) == FILLED


def test_an_old_turns_draft_does_not_return(page):
    fill_form(page)
    assert get_form_values(swap_form(page, turn=2)) == {"notes": "mine"}


def test_another_persons_draft_does_not_return(page, site):
    fill_form(page)
    site.create_account("drafter")
    sign_in(page, site, "drafter").goto(f"{site.url}/rules/")
    assert get_form_values(swap_form(page)) == {}


@pytest.mark.parametrize(("status", "expected_values"), [(204, {}), (400, FILLED)])
def test_drafts_are_kept_until_the_site_accepts_them(page, status, expected_values):
    page.route("**/sent/", lambda route: route.fulfill(status=status))
    fill_form(page)
    page.get_by_role("button", name="Send").click()
    expect(page.locator("[data-resting]")).to_have_count(0)
    page.reload()
    assert get_form_values(swap_form(page)) == expected_values


def test_a_second_tap_does_not_land_on_the_next_turn(page):
    turns = []

    def accept_request(route):
        turns.append(route.request.post_data_json["turn"])
        route.fulfill(status=204)

    page.route("**/sent/", accept_request)
    page.clock.install()
    page.clock.pause_at(time.time() + 3600)
    send = page.get_by_role("button", name="Send")
    with page.expect_response("**/sent/"):
        send.click()
    swap_form(page, turn=2)
    page.clock.run_for(250)
    expect(send).to_have_attribute("aria-disabled", "true")
    send.click(force=True)
    page.clock.run_for(150)
    swap_form(page, turn=3)
    with page.expect_response("**/sent/"):
        send.click()
    assert turns == ["1", "3"]


def test_long_text_is_kept_whole_and_cannot_be_sent(page):
    type_by_script(page, "#notes", "x" * 21)
    assert "21 characters, and the limit is 20" in page.evaluate("notes.validationMessage")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('y'.repeat(30))")
    page.fill("#notes", "")
    page.press("#notes", "ControlOrMeta+V")
    expect(page.locator("#notes")).to_have_value("y" * 30)
    assert not page.evaluate("form.checkValidity()")
    page.fill("#notes", "short")
    assert page.evaluate("form.checkValidity()")


def test_the_socket_opens_however_late_its_script_comes(site, window):
    def delay_request(route):
        time.sleep(1.5)
        route.continue_()

    page = window()
    page.route("**/hx-ws-4.min.js", delay_request)
    with page.expect_websocket():
        page.goto(site.create_table(["open"] * 5)["url"])


def test_play_now_works_in_a_tab_opened_before_signing_in(site, window):
    site.create_account("two-tabs")
    old_tab = window(site.url)
    sign_in(window(beside=old_tab), site, "two-tabs")
    old_tab.get_by_role("button", name="Play now").first.click()
    expect(old_tab).to_have_url(re.compile("/t/"))


def test_a_date_is_shown_in_the_readers_time_zone(site, window):
    page = window(f"{site.url}/rules/", timezone_id="Asia/Tokyo", locale="en-GB")
    page.evaluate("main.innerHTML = '<time datetime=2030-01-01T20:00:00+00:00 data-local></time>'")
    page.dispatch_event("body", "htmx:finally:swap")
    expect(page.locator("time")).to_have_text("2 Jan 2030, 05:00")
