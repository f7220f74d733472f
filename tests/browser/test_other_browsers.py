"""Whole games on a phone's screen, in Firefox and in WebKit, which is the engine of every browser on an iPhone."""

import signal

import pytest
from selenium.webdriver import ActionChains

from tests.browser import drivers
from tests.site import Site

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]
BOTS = ["openbook", "hoarder", "freerider"]
COUNT_MOVES = """
  let moves = 0;
  document.querySelector("#move-form").addEventListener("htmx:config:request", () => {
    document.body.dataset.moves = ++moves;
  });
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A separate site, because these tests stop it."""
    with Site(tmp_path_factory.mktemp("site")) as running:
        yield running


@pytest.fixture(scope="module", params=[drivers.launch_firefox, drivers.launch_webkit], ids=["firefox", "webkit"])
def phone(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("home")) as page:
        assert page.run("return innerWidth") == drivers.WIDTH
        yield page


@pytest.fixture
def page(phone):
    yield phone
    assert not phone.pop_script_error()


def wait_for_turn(page, turn):
    page.wait(lambda: page.run("return document.querySelector('#turn').value") == str(turn), f"No turn {turn}.")


def take_seat(page, table):
    page.driver.get(table["url"])
    page.run("document.body.dataset.before = 'sitting'")
    page.tap("form:has(#nickname) button")
    page.wait_until_visible(
        "body:not([data-before])"
    )  # The socket may show the game before the form has led to its new page.
    wait_for_turn(page, 1)


def take_seat_with_rival(page, site):
    """Return the agent whose moves end the turns."""
    table = site.create_table(["open", "open", *BOTS], turnSeconds=600)
    rival = site.join(table)
    take_seat(page, table)
    return rival


def build_strip(page, strip):
    for colour in strip:
        page.tap(f"[data-token={colour}]")


def play_turn(page, turn):
    wait_for_turn(page, turn)
    page.wait_until_clickable(".about summary")  # The step is settled once anything can be tapped.
    for button in ("#carry-on", "[data-publish=true]"):
        if page.is_selector_visible(button):
            page.tap(button)
    questions = page.run("return document.querySelectorAll('.questions > div').length")
    for number in range(1, questions + 1):
        page.tap(f"#pass-{turn}-{number}")
    if not questions:
        build_strip(page, "RBGY")
    page.tap("#run")


def test_a_race_is_played_to_its_end(site, page):
    config = {"machines": 2, "rounds": 2}
    take_seat(page, site.create_table(["open", "strategist", *BOTS], preset="race", config=config, turnSeconds=600))
    page.tap("[data-toggles=rules]")
    page.wait_until_visible("#rules-text h2")
    page.tap("#rules .close")
    for turn in range(1, 7):
        play_turn(page, turn)
    page.wait_until_visible("#end .opened strong")
    drawers = "return getComputedStyle(document.querySelector('.drawers')).display"
    page.wait(lambda: page.run(drawers) == "grid", "The spectator's styles never applied.")
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")


def test_a_reload_keeps_the_seat_and_a_half_built_strip(site, page):
    take_seat_with_rival(page, site)
    build_strip(page, "GY")
    page.driver.refresh()
    build_strip(page, "YR")
    page.tap("#run")
    page.wait_until_visible(".made")
    page.driver.refresh()
    assert "GYYR" in page.get_element_text(".made")


def test_a_double_tap_on_a_slow_link_sends_one_move(site, page):
    rival = take_seat_with_rival(page, site)
    build_strip(page, "RBGY")
    page.run(COUNT_MOVES)
    send = page.wait_until_clickable("#run")
    site.process.send_signal(signal.SIGSTOP)
    try:
        ActionChains(page.driver, duration=0).click(send).pause(0.1).click().perform()
    finally:
        site.process.send_signal(signal.SIGCONT)
    page.wait_until_visible(".made")
    rival.choose_move({"turn": 1})
    wait_for_turn(page, 2)
    assert page.run("return document.body.dataset.moves") == "1"
    assert not page.is_selector_visible(".hint")


def test_a_page_reconnects_after_the_site_is_killed(site, page):
    rival = take_seat_with_rival(page, site)
    play_turn(page, 1)
    page.wait_until_visible(".made")
    site.kill()
    try:
        page.wait_until_visible("#offline")
    finally:
        site.start()
    rival.choose_move({"turn": 1})
    wait_for_turn(page, 2)
    assert not page.is_selector_visible("#offline")
    play_turn(page, 2)
    page.wait_until_visible(".made")


def test_cards_is_played_to_its_end(site, page):
    take_seat(page, site.create_table(["open"], game="cards", difficulty="easy", seed=11, config={"maxTurns": 2}))
    for turn in (1, 2):
        wait_for_turn(page, turn)
        page.tap(".hand input")
        page.tap("#run")
    page.wait_until_visible("#end")
