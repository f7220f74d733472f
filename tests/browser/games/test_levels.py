"""Levels on a phone, from a first visit to a return."""

import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.actions import fill_move, get_turn_step, play_now, wait_for_turn
from tests.browser.games.test_race import CONTROLS, OUT_OF_VIEW, PHONE

pytestmark = pytest.mark.slow

LONGEST_COLUMN = 16
"""Two opening facts, ten published cards, two results of the player's own and two strips of the test."""
COLUMN_FITS_SCRIPT = """([board, cards]) => {
    const column = document.querySelector(`${board} ul`);
    const [density, before] = [column.className, [...column.children]];
    column.replaceChildren(...Array.from({ length: cards }, () => before[0].cloneNode(true)));
    column.className = "crowded";
    const fits = column.scrollHeight <= column.clientHeight;
    column.replaceChildren(...before);
    column.className = density;
    return fits;
}"""


def load_secret_rules(site, page):
    """Look up the names of a table's rules in the database."""
    code = page.url.split("/")[-2]
    rules = f"[rule.name for rule in store.load_table({code!r}).match.rules]"
    return json.loads(
        site.run_shell(f"import json; from game.services.tables.storage import store; print(json.dumps({rules}))")
    )


def select_rule(page, name):
    kind, colour = name.split()
    page.locator("#rule-open").click()
    page.locator(f"[name=kind-1][value^={kind}]").check()
    page.locator(f"[name=colour-1-0][value={colour}]").check()
    expect(page.get_by_text("Pick a kind of rule and a colour.")).to_be_visible()
    assert page.evaluate(OUT_OF_VIEW, CONTROLS) == []
    page.get_by_role("button", name="Done").click()


def test_a_newcomer_is_taught_wins_and_comes_back_to_the_next_level(site, window):
    page = window(site.url, size=PHONE)
    for name in ("Play now Level 1: First steps", "Play with friends"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    assert page.locator(".masthead").bounding_box()["height"] == 48  # The navigation shares the logo's row.
    play_now(page)
    expect(page.get_by_text("Tap four colours")).to_be_visible()
    rules = load_secret_rules(site, page)
    for turn in range(1, 13):
        wait_for_turn(page, turn)
        if get_turn_step(page) == "reveal":
            page.get_by_role("button", name="Next machine").click()
        if turn % 4 == 1:
            select_rule(page, rules[turn // 4])
            page.get_by_label("Claim it").check()
        assert page.evaluate(OUT_OF_VIEW, f"#evidence .fact, {CONTROLS}") == []
        if turn % 4 == 0:
            if get_turn_step(page) == "disclose":
                page.locator("[data-publish=true]").click()
            page.get_by_role("button", name="Use my rule").click()
        else:
            fill_move(page, ["RBGY", "GGYB", "YRRB"][turn % 4 - 1])
        expect(page.locator(".coach .on-act")).to_be_visible()
        assert page.evaluate(OUT_OF_VIEW, f"#evidence .fact, {CONTROLS}") == []
        if turn % 4 == 0:
            assert page.evaluate(COLUMN_FITS_SCRIPT, [".desk > .evidence", LONGEST_COLUMN - 2])
        page.locator("#run").click()
    next_level_button = page.get_by_role("button", name="Level 2: All 68 rules")
    expect(next_level_button).to_be_in_viewport(ratio=1)
    assert page.evaluate(COLUMN_FITS_SCRIPT, ["#end .evidence", LONGEST_COLUMN])
    with page.expect_navigation():
        next_level_button.click()
    wait_for_turn(page, 1)
    expect(page.locator(".coach")).to_have_count(0)

    page.goto(site.url)
    expect(page.get_by_role("button", name="Play now Level 2")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile("level 2.*Resume"))).to_be_in_viewport()
    page.get_by_role("link", name="All levels of Strips").click()
    expect(page.get_by_role("button", name="First steps")).to_contain_text("WON")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]
    page.get_by_role("button", name="Cycles").click()
    expect(page).to_have_title(re.compile("Cards, level 4"))


@pytest.mark.parametrize("game", ["strips", "cards"])
def test_a_tables_page_names_every_file_that_it_loads(site, window, game):
    page, fetched_paths = window(size=PHONE), set()
    page.on("request", lambda request: fetched_paths.add(urlsplit(request.url).path))
    html = page.goto(site.create_table(["open"] * 5, game=game)["url"]).text()
    files = [path for path in fetched_paths if path.endswith((".css", ".js"))]
    assert len(files) > 15
    assert [path for path in files if path not in html] == []


def test_a_cards_replay_as_a_seat_fits_a_laptop(site, window):
    agent = site.join(site.create_table(["open"], game="cards", config={"maxTurns": 4}))
    agent.play_out()
    page = window(f"{site.url}/t/{agent.id}/replay/3/?seat=0", size=(1366, 768))
    expect(page.locator("#move-form")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight") == 768
