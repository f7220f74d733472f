"""A host's page of tables."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import take_seat, wait_for_turn

pytestmark = pytest.mark.slow


def test_a_hosts_tables_have_their_links_on_one_page(site, window):
    teacher = window()
    for minutes in ("23", "24", "25"):
        teacher.goto(f"{site.url}/new/")
        teacher.get_by_label("Seat 1").select_option("open")
        for seat in (3, 4, 5):
            teacher.get_by_label(f"Seat {seat}").select_option("open")
        teacher.get_by_label("Minutes for the whole game").fill(minutes)
        teacher.get_by_label("By link").check()
        teacher.get_by_role("button", name="Open the table").click()
        expect(teacher.locator(".waiting")).to_be_visible()
    teacher.goto(f"{site.url}/hosting/")
    tables = teacher.locator(".hosted > section")
    expect(tables).to_have_count(3)
    expect(tables.filter(has_text="5 open seats")).to_have_count(3)
    third = tables.nth(2)
    assert third.locator(".qr").evaluate("image => image.decode().then(() => true)")

    pupil = window(third.get_by_label("Invite link").input_value())
    expect(pupil.locator(".waiting")).to_contain_text(third.locator("h2").inner_text())
    expect(pupil.locator(".waiting")).to_contain_text("25 minutes for the game")
    take_seat(pupil, "Ada")
    expect(third).to_contain_text("Ada (guest)")
    generated_name = pupil.locator("p", has_text="see you as").locator("strong").inner_text()
    third.get_by_role("button", name="Fill with bots and start").click()
    wait_for_turn(pupil, 1)
    gallery = window(third.get_by_label("Gallery link").input_value())
    expect(gallery.locator("#live")).to_contain_text(f"{generated_name} (guest)")

    expect(tables.first.get_by_role("button", name="Fill with bots")).to_have_count(0)
    tables.first.get_by_role("button", name="Close the table").click()
    expect(tables).to_have_count(2)

    pupil.goto(f"{site.url}/hosting/")
    expect(pupil.locator(".hosted")).to_have_text("None of your tables is waiting or being played.")
    teacher.goto(site.url)
    expect(teacher.get_by_role("link", name="You are hosting 2 tables")).to_be_visible()


def test_a_masked_link_is_copied_whole_on_a_network_with_no_clipboard_api(site, window):
    teacher = window(f"{site.url}/new/")
    teacher.get_by_label("By link").check()
    teacher.get_by_role("button", name="Open the table").click()
    teacher.get_by_role("button", name="Stand up").click()
    link = teacher.get_by_label("Gallery link").input_value()
    teacher.evaluate("delete Navigator.prototype.clipboard")
    teacher.locator("[data-copy=gallery-link]").click()
    teacher.goto(f"{site.url}/sign-in/")
    teacher.get_by_label("Username").press("ControlOrMeta+v")
    expect(teacher.get_by_label("Username")).to_have_value(link)


def test_a_bad_seed_is_shown_even_if_its_section_was_closed(site, window):
    host = window(f"{site.url}/new/")
    host.get_by_text("Choose the seed").click()
    host.get_by_label("Seed").fill("-1")
    host.get_by_text("Choose the seed").click()
    host.get_by_role("button", name="Open the table").click()
    expect(host.get_by_label("Seed")).to_be_focused()
