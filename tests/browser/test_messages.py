"""Connection and classroom notices appear with their cause and clear when it ends."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import play_now, play_turn, sign_in, take_seat, wait_for_turn
from tests.services.classrooms.http_users import HttpUser, create_classroom

pytestmark = pytest.mark.slow

PHONE = (360, 640)
NO_ANSWER = "The site did not answer"


@pytest.fixture
def running_class(site, window, request):
    """A teacher, the class's link, and the page of its one student at turn 1 of 3."""
    teacher = HttpUser(site, "teacher")
    link = create_classroom(teacher, title=request.node.name[-60:], games=3, **{"t1-rounds": 2, "t2-rounds": 2})
    page = window(f"{site.url}{link}?label=Ada", size=PHONE)
    page.get_by_role("button", name="Join the class").click()
    expect(page.locator("#live")).to_contain_text("You are in")
    teacher.submit_user_form(f"{link}teach/start/", game=1)
    wait_for_turn(page, 1)
    return teacher, link, page


@pytest.mark.parametrize("link_name", ["Review", "Replay"])
def test_a_student_who_is_studying_the_last_game_is_taken_to_the_next(running_class, link_name):
    teacher, link, page = running_class
    teacher.submit_user_form(f"{link}teach/end/", game=1)
    page.get_by_role("link", name=link_name, exact=True).click()
    page.wait_for_url(re.compile(link_name.lower()))
    study_url = page.url
    teacher.submit_user_form(f"{link}teach/start/", game=2)
    expect(page.locator("#notices")).to_contain_text("Your table's terms")
    table_url = page.url

    page.goto(study_url)
    expect(page.locator("#next-game")).to_contain_text("You are playing in game 2")
    assert page.url == study_url
    page.get_by_role("link", name="Go to your table").click()
    expect(page).to_have_url(table_url)


def test_a_student_who_is_looking_back_at_an_older_result_is_taken_to_the_next_game(running_class):
    teacher, link, page = running_class
    first_table_url = page.url
    teacher.submit_user_form(f"{link}teach/end/", game=1)
    teacher.submit_user_form(f"{link}teach/start/", game=2)
    expect(page).not_to_have_url(first_table_url)
    teacher.submit_user_form(f"{link}teach/end/", game=2)
    page.goto(first_table_url)
    expect(page.get_by_role("link", name="Go on to game 2")).to_be_visible()
    teacher.submit_user_form(f"{link}teach/start/", game=3)
    expect(page.locator("#notices")).to_contain_text("Your table's terms")


def test_a_stranger_who_reads_a_class_replay_is_sent_neither_the_class_nor_a_table(site, running_class):
    teacher, link, page = running_class
    table_path = page.url.removeprefix(site.url)
    teacher.submit_user_form(f"{link}teach/end/", game=1)
    teacher.submit_user_form(f"{link}teach/start/", game=2)
    assert link.split("/")[2] not in site.http.get(f"{table_path}replay/").text
    with site.open_socket(f"/ws/pages{table_path}class/?game=1") as socket:
        assert "href" not in socket.recv(10)


def test_the_refusal_of_a_move_in_a_pause_goes_when_the_class_resumes(running_class):
    teacher, link, page = running_class
    teacher.submit_user_form(f"{link}teach/pause/")
    play_turn(page, 1)
    expect(page.locator("#hint")).to_contain_text("The teacher has paused the class")
    teacher.submit_user_form(f"{link}teach/resume/")
    expect(page.get_by_text("The teacher has paused the class")).to_have_count(0)


@pytest.fixture
def seated_page(site, window):
    table = site.create_table(["open", "open", "openbook", "hoarder", "freerider"], turnSeconds=600)
    rival = site.join(table)
    page = take_seat(window(table["url"], size=PHONE))
    return page, rival


def test_a_move_whose_response_was_lost_is_not_reported_as_unsent(seated_page):
    page, _ = seated_page
    routes = []
    page.route("**/move/", lambda route: (route.fetch(), routes.append(route)))
    play_turn(page, 1)
    expect(page.get_by_text("Your move is in")).to_be_visible()
    with page.expect_console_message(lambda message: "htmx:error" in message.text):
        routes[0].abort()
    assert page.get_by_text(NO_ANSWER).count() == 0


def test_the_warning_for_an_unsent_move_outlasts_a_rivals_move_but_not_the_moves_arrival(seated_page):
    page, rival = seated_page
    requests = []
    page.route("**/move/", lambda route: (requests.append(route.request), route.abort()))
    play_turn(page, 1)
    expect(page.locator("#hint")).to_contain_text(NO_ANSWER)
    page.evaluate("document.addEventListener('htmx:finally:swap', () => { window.hasUpdated = true; })")
    rival.call("moves/", {"turn": 1})
    page.wait_for_function("() => window.hasUpdated")
    expect(page.locator("#hint")).to_contain_text(NO_ANSWER)
    assert page.request.fetch(requests[0]).status == 204
    expect(page.get_by_text(NO_ANSWER)).to_have_count(0)


def test_the_rules_load_after_a_failed_fetch_and_then_only_once(site, window):
    page = play_now(window(site.url, size=PHONE))
    page.route("**/rules/**", lambda route: route.abort())
    page.get_by_role("button", name="Rules", exact=True).click()
    expect(page.locator("#rules-text")).to_contain_text("could not be loaded")
    page.unroute("**/rules/**")
    expect(page.locator("#rules-text")).to_contain_text("share a sealed machine")
    page.route("**/rules/**", lambda route: route.abort())
    page.get_by_role("button", name="Close").first.click()
    page.get_by_role("button", name="Rules", exact=True).click()
    expect(page.locator("#rules-text")).to_contain_text("share a sealed machine")


def test_the_teachers_monitor_says_when_it_is_offline(site, window):
    page = window(f"{site.url}/classes/")
    page.get_by_role("button", name="Open the class").click()
    expect(page.locator("#monitor")).to_contain_text("0 students here")
    page.context.set_offline(True)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_text("Connection lost")).to_be_hidden()


def test_live_tables_and_the_lab_say_when_their_requests_fail(site, window):
    site.create_account("messages-admin", staff=True)
    page = sign_in(window(), site, "messages-admin")
    page.goto(f"{site.url}/admin/")
    page.get_by_role("link", name="Live tables").first.click()
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    page.route(page.url, lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    expect(page.get_by_text("Connection lost")).to_be_visible()
    expect(page.get_by_text("Bad Gateway")).to_have_count(0)
    page.unroute(page.url)
    expect(page.get_by_text("Connection lost")).to_be_hidden()

    page.get_by_role("link", name="Presets").first.click()
    page.get_by_role("link", name="quick").click()
    expect(page.locator("#lab .verdict")).to_be_visible(timeout=120_000)
    page.context.set_offline(True)
    page.get_by_label("citePot:").fill("8")
    expect(page.locator("#lab")).to_have_text(re.compile("^The figures for these constants could not be loaded"))
    page.context.set_offline(False)
    expect(page.locator("#lab .verdict")).to_contain_text("rewards publishing", timeout=120_000)
