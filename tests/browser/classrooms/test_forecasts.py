import pytest
from playwright.sync_api import expect

from tests.browser.classrooms.test_classes import LAPTOP, SIMULATION_MS
from tests.services.classrooms.http_users import HttpUser, create_classroom
from tests.site import wait_until

pytestmark = pytest.mark.slow


def test_a_teachers_earlier_edits_do_not_block_the_forecast_of_the_last(own_site, window):
    own_site.kill()
    own_site.environment["ELEUSIS_LIMITS"] = "on"
    teacher = window(f"{own_site.start().url}/classes/", size=LAPTOP)
    treatment = teacher.locator("#treatment-1")
    treatment.get_by_text("Change it").click()
    for rounds in (*range(60, 40, -1), 2):
        treatment.get_by_label("rounds", exact=True).fill(str(rounds))
        with teacher.expect_request("**/classes/forecast/1/**"):
            teacher.keyboard.press("Tab")
    expect(treatment.locator(".forecast")).to_contain_text("This economy rewards", timeout=SIMULATION_MS)
    expect(treatment.locator(".forecast .help")).to_contain_text("2 rounds")


def test_a_real_debrief_opens_without_the_forecast_and_then_adds_it(site, window):
    teacher, student = HttpUser(site, "forecast teacher"), HttpUser(site, "forecast student")
    link = create_classroom(teacher, turn_seconds=600, **{f"t{number}-citePot": 0.37 for number in (1, 2)})
    student.submit_user_form(link, label="Ada")
    teacher.submit_user_form(f"{link}teach/start/", game=1, everyone="on")
    student.submit_user_form(student.get(link).url.path + "move/", turn=1, experiment="RBGY")
    teacher.submit_user_form(f"{link}teach/end/", game=1)
    page, held_routes = window(size=LAPTOP), []
    name, _, value = teacher.headers["Cookie"].partition(";")[0].partition("=")
    page.context.add_cookies([{"name": name, "value": value, "url": site.url}])
    page.route("**/debrief/?forecast=1", lambda route: held_routes.append(route))
    page.goto(f"{site.url}{link}debrief/")
    expect(page.get_by_role("status").filter(has_text="not in these charts yet")).to_be_visible()
    expect(page.locator("figure svg").first).to_be_visible()
    wait_until(lambda: page.wait_for_timeout(10) or held_routes)
    held_routes[0].continue_()
    expect(page.locator(".figures")).to_contain_text("bots' forecast", timeout=SIMULATION_MS)
    expect(page.locator(".debrief")).not_to_contain_text("not in these charts yet")
