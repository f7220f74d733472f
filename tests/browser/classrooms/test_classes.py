"""A class, with the teacher on a laptop and three students on phones."""

import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.actions import play_turn, wait_for_turn

pytestmark = pytest.mark.slow

LAPTOP, PHONE = (1366, 768), (390, 720)
SIMULATION_MS = 120_000
"""Forecasts run at the lowest priority, so a busy machine can starve them."""


def join_class(phone, name=None):
    if name:
        phone.get_by_label("Your name").fill(name)
    phone.get_by_role("button", name="Join the class").click()
    return phone


def test_a_class_is_under_way_in_three_clicks(site, window):
    teacher = window(site.url, size=LAPTOP)
    teacher.get_by_role("link", name="Run a class").click()
    expect(teacher.locator("#treatment-1")).to_contain_text("This economy rewards publishing", timeout=SIMULATION_MS)
    teacher.get_by_role("button", name="Open the class").click()

    phone = window(site.url, size=PHONE)
    phone.get_by_label("Have a code?").fill(teacher.locator(".class-code").inner_text().lower())
    phone.get_by_role("button", name="Join").click()
    join_class(phone, "Ada")
    teacher.get_by_role("button", name="Remove (Ada)").click()
    expect(phone.locator("#live")).to_contain_text("The teacher has removed you")
    teacher.get_by_role("button", name="Let back in (Ada)").click()
    teacher.get_by_role("button", name="Start game 1 with 1 student").click()
    wait_for_turn(phone, 1)
    assert "/t/" in phone.url


def test_three_students_play_two_games_and_the_teacher_ends_on_the_debrief(site, window):
    teacher = window(f"{site.url}/classes/", size=LAPTOP)
    for number in (1, 2):
        treatment = teacher.locator(f"#treatment-{number}")
        treatment.get_by_text("Change it").click()
        treatment.get_by_label("rounds", exact=True).fill("2")
    teacher.get_by_label("Seconds a turn").fill("600")
    teacher.get_by_role("button", name="Open the class").click()
    link = teacher.get_by_label("Link for students").input_value()
    ada, sam = join_class(window(f"{link}?label=Ada", size=PHONE)), join_class(window(link, size=PHONE), "Sam")
    other_sam = join_class(window(link, size=PHONE), "sam")
    other_sam.get_by_role("button", name="I am someone else").click()
    expect(other_sam.locator("#live")).to_contain_text("You are in, as sam 2")
    expect(teacher.locator("#monitor")).to_contain_text("3 students here")
    teacher.get_by_role("button", name="Start game 1 with 3 students").dblclick()
    for phone in (ada, sam, other_sam):
        wait_for_turn(phone, 1)

    teacher.get_by_role("button", name="Pause every clock").click()
    expect(ada.locator("#notices")).to_contain_text("The teacher has paused the class")
    teacher.get_by_role("button", name="Resume").click()
    expect(ada.locator("#notices")).not_to_contain_text("paused")

    sam.close()
    sam = join_class(window(link, size=PHONE), "Sam")
    sam.get_by_role("button", name="That was me").click()
    expect(teacher.locator("#requests")).to_contain_text(sam.locator("#live strong").inner_text())
    teacher.get_by_role("button", name="Move them there").click()

    for turn in (1, 2, 3):
        for phone in (ada, sam, other_sam):
            play_turn(phone, turn)
    expect(ada.locator("#class-progress")).to_contain_text("Every table has finished")
    expect(ada.get_by_role("button", name="Play again")).to_have_count(0)
    teacher.get_by_role("button", name="Start game 2").click()
    for phone in (ada, sam, other_sam):
        wait_for_turn(phone, 1)
    expect(teacher.locator("[data-doing=waiting]")).to_have_count(3)
    teacher.get_by_role("button", name="End this game").click()
    expect(ada.locator("#notices")).to_contain_text("The teacher stopped the table")

    teacher.get_by_role("link", name="Debrief").click(timeout=SIMULATION_MS)
    expect(teacher.locator("#ownPublishRate svg text")).to_contain_text(["closed-shop, rounds 2", "100%"])
    expect(teacher.locator(".ranking tbody tr")).to_have_count(3)
    with teacher.expect_download() as download:
        teacher.get_by_role("link", name="Download the data").click()
    assert b"sam 2" in zipfile.ZipFile(download.value.path()).read("participants.csv")
