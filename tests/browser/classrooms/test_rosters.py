"""Choosing a roster, editing it, and joining from a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import find_violations

pytestmark = pytest.mark.slow

LAPTOP, PHONE = (1366, 768), (360, 640)
GRADEBOOK = (
    "Tutor,Pupil name,Number\nDr Ruiz,Inès Moreau,41\nDr Ruiz,Chen Jie,42\nDr Ruiz,Chen Jie,43\nDr Ruiz,Visitor,44"
)


def choose_file(page, content):
    page.get_by_label("A file").set_input_files({"name": "class.csv", "mimeType": "text/csv", "buffer": content})


def test_a_roster_is_previewed_survives_an_error_and_is_edited(site, window):
    teacher = window(f"{site.url}/classes/", size=LAPTOP)
    choose_file(teacher, b"PK\x03\x04")
    expect(teacher.locator("#roster-picker")).to_contain_text("cannot be read as a workbook")
    teacher.get_by_role("button", name="Discard this roster").click()
    expect(teacher.locator("#roster-picker .errorlist")).to_have_count(0)
    choose_file(teacher, GRADEBOOK.encode("cp1252"))
    expect(teacher.get_by_text("Check the roster.")).to_be_in_viewport()
    teacher.get_by_label("Name, or first name").select_option("Column 2")
    expect(teacher.get_by_role("checkbox", name="Chen Jie (43)")).to_be_checked()
    teacher.get_by_role("checkbox", name="Pupil name").uncheck()
    teacher.get_by_role("checkbox", name="Visitor").uncheck()
    teacher.get_by_label("Title").fill(" ")
    teacher.get_by_role("button", name="Open the class").click()
    expect(teacher.get_by_text("The class was not set up")).to_be_visible()
    expect(teacher.get_by_label("Title")).to_be_focused()
    teacher.get_by_label("Title").fill("Physics")
    teacher.get_by_label("Instructions or consent").fill("You may stop at any time.\n\n" * 40)
    teacher.get_by_role("button", name="Open the class").click()

    phone = window(teacher.get_by_label("Link for students").input_value(), size=PHONE)
    phone.get_by_label("I have read this").check()
    phone.get_by_label("Your name").fill("Visitor")
    phone.get_by_role("button", name="Join the class").click()
    expect(phone.get_by_text("is not on the roster")).to_be_in_viewport()
    phone.get_by_label("Your name").fill("chen jie")
    phone.get_by_role("button", name="Join the class").click()
    expect(phone.get_by_role("button", name="I am Chen Jie (43)")).to_be_in_viewport()
    phone.get_by_role("button", name="I am Chen Jie (43)").click()
    expect(phone.locator("#live")).to_contain_text("You are in, as Chen Jie (43)")

    teacher.get_by_role("link", name="Edit the roster").click()
    teacher.get_by_label("Or paste names").fill("Sam Lee\nInès Moreau")
    teacher.get_by_text("Rename (Chen Jie (43))").click()
    teacher.get_by_label("New name for Chen Jie (43)").fill("Jay Chen")
    teacher.get_by_role("button", name="Save").click()
    expect(phone.locator("#live")).to_contain_text("You are in, as Jay Chen")
    teacher.get_by_role("button", name="Preview the roster").click()
    expect(teacher.get_by_role("checkbox", name="Inès Moreau already in the class")).to_be_visible()
    assert find_violations(teacher) == []
    teacher.get_by_role("button", name="Add to the roster").click()
    teacher.get_by_role("button", name="Release (Jay Chen)").click()
    expect(phone.locator("#live")).to_contain_text("This device is not in the class")
    expect(teacher.locator(".roster-list li > span")).to_contain_text(
        ["Inès Moreau", "Chen Jie (42)", "Jay Chen", "Sam Lee"]
    )
