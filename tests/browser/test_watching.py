import re

import pytest
from playwright.sync_api import expect

from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.rule_names import find_rule
from tests.site import build_legal_move

pytestmark = pytest.mark.slow

BOTS = ["student", "postdoc", "professor", "openbook"]
PHONE = (390, 720)


@pytest.fixture(scope="module")
def finished_table_url(site):
    table = site.create_table(["open", *BOTS], preset="race", seed=7)
    site.join(table).play_out()
    return table["url"]


def test_a_spectator_plays_along_under_a_cover_that_gives_nothing_away(site, window):
    table = site.create_table(
        ["open", *BOTS], preset="race", gallery="open", seed=11, config={"publicHypotheses": True}
    )
    agent, page = site.join(table), window(table["url"], size=PHONE)
    gallery = site.call_api(f"episodes/{table['id']}/")["view"]
    rule = find_rule(gallery["rule"])
    for turn in (1, 2, 3):
        secrets = {"notes": "secret notes", "hypothesis": rule.name, "claim": rule.name if turn == 1 else ""}
        agent.choose_move(build_legal_move(agent.observe(turn - 1)) | secrets | {"publish": False})
    expect(page.locator("#exam li")).to_have_count(4)
    covered_text = page.title() + page.locator("body").aria_snapshot()
    assert "Right claim" in covered_text
    assert not [text for text in (rule.name, rule.words, rule.meaning, "secret notes") if text in covered_text]
    expect(page.locator(":is(#feed, #exam, .hoard) .stamp:visible")).to_have_count(0)

    page.get_by_role("link", name="A test is on").click()
    expect(page.locator("#evidence")).to_be_in_viewport()
    expect(page.locator("#exam li").last).to_be_in_viewport()
    for strip in agent.observe(3)["test"]["strips"]:
        page.get_by_role("radiogroup", name=strip).get_by_label(rule.get_verdict(strip).upper()).check()
    page.get_by_text("name the rule", exact=False).last.click()
    kind = get_catalogue("classic").templates[rule.template].name
    page.locator(f"#naming [value='{kind}']").check()
    for index, colour in enumerate(rule.colours):
        page.locator(f"#naming [name=colour-1-{index}][value={colour}]").check()
    page.get_by_role("button", name="That's the rule").click()
    expect(page.locator("#marking")).to_contain_text(re.compile(r"You got it!.*You beat [1-4] of the 5 seats to it"))
    page.reload()
    expect(page.locator("#exam :checked")).to_have_count(4)
    agent.choose_move(build_legal_move(agent.observe(3)))
    expect(page.locator("#marking")).to_contain_text("4 of 4 right")
    expect(page.locator("#feed")).to_contain_text(rule.words)

    expect(page.locator("#plate")).to_be_hidden()
    page.get_by_text("Lift it").click()
    expect(page.locator("#plate")).to_contain_text("A strip passes if it", use_inner_text=True)
    page.get_by_text("Put the cover back").click()
    expect(page.locator("#name-it")).to_be_hidden()
    page.get_by_role("button", name="Take a seat").click()
    expect(page.locator("#move-form")).to_be_visible()


def test_the_front_page_leads_to_the_house_game_which_updates_by_itself(site, window):
    page = window(site.url, size=(1366, 768))
    table = site.create_table(["open", "open", *BOTS[:3]], preset="closed-shop")
    expect(page.locator(f"#open a[href='/t/{table['id']}/']")).to_contain_text("2 open seats")
    page.get_by_role("link", name="The house game").click()
    commentary = page.locator("#commentary p")
    # Other tests have watched this site's house game, so it may be on its last turn, or resting before the next game.
    expect(commentary).not_to_have_text(commentary.text_content(), timeout=60_000)


def test_the_replay_viewer_steps_scrubs_plays_and_takes_a_seats_side(finished_table_url, window):
    page = window(finished_table_url + "replay/", size=(1366, 768))
    headline = page.locator("#progress h1")
    expect(headline).to_have_text("The start")
    page.keyboard.press("ArrowRight")
    expect(headline).to_have_text("Machine 1, round 1")
    expect(page.locator(".chest")).to_be_in_viewport(ratio=1)
    page.get_by_label("Next turn").click()
    expect(headline).to_have_text("Machine 1, round 2")
    page.get_by_text("Key moments").click()
    page.locator(".moments li", has_text="takes the lead").first.get_by_role("link").click()
    expect(page.locator("#progress")).to_contain_text("takes the lead")
    page.get_by_label("Turn", exact=True).fill("7")
    page.get_by_label("See it as").select_option("2")
    expect(page).to_have_url(re.compile(r"/replay/7/\?seat=2$"))
    page.reload()
    expect(headline).to_have_text("Machine 2, round 3")
    expect(page.locator("#cover")).to_have_count(0)
    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Replay round 2").last.click()
    expect(headline).to_have_text("Machine 3, round 2")


def test_a_replay_plays_at_reading_speed(finished_table_url, window):
    page = window()
    page.clock.install()
    page.goto(finished_table_url + "replay/10/")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.keyboard.press("Space")
    expect(page).to_have_url(re.compile("/replay/11/$"))
    word_count = len(page.locator("#commentary").inner_text().split())
    page.clock.run_for(250 * word_count)
    expect(page.get_by_label("Turn", exact=True)).to_have_value("11")
    page.clock.run_for(10_000)
    expect(page).to_have_url(re.compile("/replay/12/$"))


@pytest.mark.parametrize("fail", [lambda route: route.abort(), lambda route: route.fulfill(status=502)])
def test_a_step_that_fails_to_load_says_so_and_moves_nothing(finished_table_url, window, fail):
    page = window(finished_table_url + "replay/2/")
    page.route("**/replay/3/", fail, times=1)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#trouble")).to_contain_text("could not be loaded")
    expect(page).to_have_url(re.compile("/replay/2/$"))
    expect(page.get_by_label("Turn", exact=True)).to_have_value("2")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#progress h1")).to_have_text("Machine 1, round 3")
    expect(page.locator("#trouble")).to_be_empty()


def test_a_browser_that_refuses_to_change_the_address_does_not_freeze_the_viewer(finished_table_url, window):
    page = window(finished_table_url + "replay/1/")
    page.evaluate("() => { history.replaceState = () => { throw new DOMException('Too often', 'SecurityError'); }; }")
    for number in (2, 3):
        page.keyboard.press("ArrowRight")
        expect(page.locator("#progress h1")).to_have_text(f"Machine 1, round {number}")
    page.evaluate("delete history.replaceState")
    expect(page).to_have_url(re.compile("/replay/3/$"))
