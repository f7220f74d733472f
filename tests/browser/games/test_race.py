"""Strips on a phone: viewport fit, the effect of each tap, and draft persistence."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    fill_move,
    get_turn_step,
    play_now,
    play_turn,
    take_seat,
    wait_for_tap_guards,
    wait_for_turn,
)

pytestmark = pytest.mark.slow

BOTS = ["openbook", "openbook", "openbook", "hoarder"]
PHONE = (390, 720)
OUT_OF_VIEW = """(selector) => {
    const page = document.documentElement;
    const hidden = [...document.querySelectorAll(selector)].filter((element) => {
        if (!element.offsetParent) return false;
        const box = element.getBoundingClientRect();
        const frame = element.closest('ul, .questions, body').getBoundingClientRect();
        return box.top < frame.top || box.bottom > Math.min(frame.bottom, innerHeight) + 1;
    });
    const scrolls = page.scrollHeight > innerHeight || page.scrollWidth > innerWidth;
    return [...hidden.map((element) => element.outerHTML), ...(scrolls ? ['the page scrolls'] : [])];
}"""
CONTROLS = ".desk button, .desk label"


@pytest.fixture
def open_seated_page(site, window):
    def open_page(preset="race", rivals=BOTS, size=PHONE, **settings):
        table = site.create_table(["open", *rivals], **{"preset": preset, "seed": 5, "turnSeconds": 600} | settings)
        page = take_seat(window(table["url"], size=size))
        wait_for_turn(page, 1)
        return page

    return open_page


def build_rule(page, kind, *colours):
    page.get_by_role("button", name="Your rule").click()
    page.get_by_role("radio", name=kind).check()
    for index, colour in enumerate(colours):
        page.get_by_role("radio", name=colour).nth(index).check()


def test_a_whole_race_fits_the_screen_and_takes_at_most_80_taps(open_seated_page):
    page = open_seated_page()
    page.evaluate("window.taps = 0; addEventListener('pointerdown', () => taps++)")

    def assert_all_in_view():
        assert page.evaluate(OUT_OF_VIEW, f"#evidence .fact, {CONTROLS}") == []

    for turn in range(1, 13):
        wait_for_turn(page, turn)
        assert_all_in_view()
        if get_turn_step(page) == "reveal":
            expect(page.get_by_role("heading", level=1)).to_have_accessible_name(f"End of machine {turn // 4}")
            page.get_by_role("button", name="Next machine").click()
        if turn % 4 == 0:
            build_rule(page, "more than", "yellow", "red")
            assert_all_in_view()
            page.get_by_label("Claim it").check()
            page.get_by_role("button", name="Use my rule").click()
        else:
            fill_move(page, ["RBGY", "GGYB", "YRRB"][turn % 4 - 1])
        expect(page.locator("#evidence")).to_be_visible()
        assert_all_in_view()
        page.locator("#run").click()
    expect(page.locator("#end")).to_contain_text("for 9 experiments")
    expect(page.get_by_role("button", name="Play again")).to_be_in_viewport()
    expect(page.locator(".drawers")).to_have_css("display", "grid")  # The spectator's styles now apply.
    assert page.evaluate("taps") <= 80


def test_a_game_on_one_machine_scrolls_only_its_board_and_shows_each_columns_newest_card(open_seated_page):
    page = open_seated_page("standard", config={"rounds": 8, "testEvery": 4})
    for turn in range(1, 11):
        wait_for_turn(page, turn)
        assert page.evaluate(OUT_OF_VIEW, CONTROLS) == []
        fill_move(page, f"RB{'RBGY'[turn % 4]}{'RBGY'[turn // 4]}")
        assert page.evaluate(OUT_OF_VIEW, f"#evidence .fact:last-child, {CONTROLS}") == []
        if turn < 10:
            page.locator("#run").click()
    assert page.evaluate(OUT_OF_VIEW, "#evidence .fact") != []


def test_a_newcomer_plays_a_race_by_keyboard_alone(open_seated_page):
    page = open_seated_page(size=(360, 740))
    for turn in range(1, 13):
        wait_for_turn(page, turn)
        wait_for_tap_guards(page)
        if get_turn_step(page) == "reveal":
            page.keyboard.press("Enter")
        if turn == 2:
            for key in ("n", "Tab", "ArrowRight", "Tab", "ArrowRight", "c"):
                page.keyboard.press(key)
        page.keyboard.type("pfpf" if turn % 4 == 0 else "2rbgg")
        page.keyboard.press("Backspace")
        page.keyboard.type("f" if turn % 4 == 0 else "y")
        page.keyboard.press("Enter")
        if turn == 2:
            expect(page.locator(".claimed")).to_contain_text("has at least two blues")
    expect(page.locator("#end")).to_be_focused()
    expect(page.locator("#end")).to_contain_text("−$9.00 for 9 experiments")


def test_the_board_marks_the_cards_against_a_rule_as_they_arrive(open_seated_page):
    page = open_seated_page()
    build_rule(page, "starts with", "green")
    page.get_by_role("button", name="Done").click()
    for turn in (1, 2, 3):
        play_turn(page, turn, ["GGGG", "RRRR", "GYRB"][turn - 1])
    wait_for_turn(page, 4)

    def get_strips(selector):
        return {card.get_attribute("data-strip") for card in page.locator(selector).all()}

    counterexamples = {strip for strip in get_strips("#passes li") if strip[0] != "G"}
    counterexamples |= {strip for strip in get_strips("#fails li") if strip[0] == "G"}
    expect(page.locator("#fit")).to_have_text(f"✗ {len(counterexamples)} cards say no")
    assert get_strips("#evidence .against") == counterexamples


def test_a_claim_is_of_the_rule_on_show_even_when_its_check_is_lost(open_seated_page):
    page = open_seated_page()
    build_rule(page, "starts with", "green")
    expect(page.locator("#fit")).not_to_be_empty()
    page.route("**/aid/**", lambda route: route.abort())
    page.get_by_role("radio", name="ends with").check()
    expect(page.locator("#fit")).to_be_empty()
    page.get_by_label("Claim it").check()
    page.get_by_role("button", name="Claim, and skip").click()
    expect(page.locator(".claimed")).to_contain_text("ends with green")
    page.unroute("**/aid/**")
    expect(page.locator("#fit")).not_to_be_empty()


def test_a_result_is_pinned_up_as_soon_as_the_player_chooses_to_publish_it(open_seated_page):
    page = open_seated_page()
    play_turn(page, 1, "RBGY")
    wait_for_turn(page, 2)
    label = page.locator("#evidence [data-strip=RBGY] small")
    page.get_by_role("button", name="Publish").click()
    expect(label).to_have_text("publishing")
    page.get_by_role("button", name="Change").click()
    expect(label).to_have_text("private")


def test_a_hint_lists_the_rules_and_one_of_them_can_be_taken_up(site, window):
    page = play_now(window(site.url, size=PHONE))
    page.get_by_role("button", name="Hint").click()
    page.get_by_role("button", name="Show the rules that fit").click()
    rule = page.locator("#entries [data-rule]").first
    name = rule.get_attribute("data-rule")
    rule.locator(".adopt").click()
    expect(page.locator("#fit")).to_have_text("✓ fits every card")
    expect(page.locator("[name=claim]")).to_have_attribute("value", name)


def test_a_tap_skips_to_the_end_of_a_reveal(open_seated_page):
    page = open_seated_page(config={"rounds": 2})
    for turn in (1, 2, 3):
        play_turn(page, turn)
    wait_for_turn(page, 4)
    wait_for_tap_guards(page)
    evaluate_reveal = page.locator("#reveal").evaluate
    evaluate_reveal(
        "reveal => reveal.getAnimations({subtree: true}).forEach(stage => { stage.currentTime = 0; stage.pause(); })"
    )
    page.mouse.click(200, 300)
    assert evaluate_reveal("reveal => reveal.getAnimations({subtree: true}).length") == 0
    expect(page.locator(".opened")).to_contain_text("A strip passes if it")


def test_a_reload_keeps_the_choice_the_strip_the_rule_the_claim_and_the_answers(open_seated_page):
    page = open_seated_page(config={"rounds": 2})
    play_turn(page, 1)
    wait_for_turn(page, 2)
    page.get_by_role("button", name="Hoard").click()
    page.keyboard.type("gyb")
    build_rule(page, "has a", "red")
    page.get_by_label("Claim it").check()
    page.reload()
    expect(page.get_by_text("Hoarding.")).to_be_visible()
    expect(page.locator("#slots")).to_have_text("GYB")
    page.locator("[data-token=B]").click()
    page.locator("#run").click()
    expect(page.locator(".claimed")).to_contain_text("has a red")
    expect(page.locator("#evidence .private")).to_have_count(2)

    page.keyboard.type("pf")
    page.reload()
    expect(page.locator("#tally")).to_have_text("marked: 1 pass, 1 fail")


def test_marked_answers_and_a_ticked_claim_count_when_the_clock_runs_out(open_seated_page):
    page = open_seated_page(config={"rounds": 2, "machines": 1}, turnSeconds=10)
    for turn in (1, 2):
        wait_for_turn(page, turn)
        page.locator("#skip").click()
    wait_for_turn(page, 3)
    page.keyboard.type("pppp")
    build_rule(page, "odd number", "yellow")
    page.get_by_label("Claim it").check()
    expect(page.locator("#end")).to_contain_text("you got 2 of 4 right")
    expect(page.locator("#end .sum")).to_contain_text("for claims")


def test_a_laptops_scoreboard_keeps_the_new_totals_until_the_reveal_has_paid_them(open_seated_page):
    page = open_seated_page(size=(1366, 768), config={"rounds": 2, "machines": 2})
    page.emulate_media(reduced_motion="no-preference")
    for turn in (1, 2, 3):
        play_turn(page, turn)
    page.locator("#reveal .payments").wait_for(state="attached")
    delays = "(all) => all.map((element) => getComputedStyle(element).animationDelay)"
    assert page.locator("#reveal .payments, #standings data").evaluate_all(delays) == ["2.5s"] * 6
    page.keyboard.press("Shift")
    assert page.locator("#standings").evaluate("(list) => list.getAnimations({ subtree: true }).length") == 0


def test_a_double_tap_has_one_effect(open_seated_page):
    page = open_seated_page()

    def tap_twice(selector):
        wait_for_tap_guards(page)
        box = page.locator(selector).bounding_box()
        page.mouse.click(box["x"] + 20, box["y"] + box["height"] - 20)
        page.wait_for_timeout(180)
        page.mouse.click(box["x"] + 20, box["y"] + box["height"] - 20)

    tap_twice("#skip")
    play_turn(page, 2)
    wait_for_turn(page, 3)
    tap_twice("[data-publish=true]")  # The Run it button appears at the same coordinates.
    wait_for_tap_guards(page)
    expect(page.locator("#hint")).to_be_empty()
    wait_for_turn(page, 3)


def test_keys_send_only_what_was_meant(open_seated_page):
    page = open_seated_page("quick", size=(1366, 768))
    page.keyboard.type("rbgy")
    page.get_by_label("Hypothesis").fill("reds")
    page.keyboard.press("Enter")

    page.get_by_role("button", name="Rules", exact=True).click()
    page.keyboard.press("Escape")
    page.keyboard.press("Backspace")
    expect(page.locator("#slots")).to_have_text("RBG")

    page.locator("#skip").focus()
    page.locator("#skip").dispatch_event("keydown", {"key": "п", "code": "KeyG"})
    page.keyboard.press("Enter")
    expect(page.locator(".window .ticket")).to_contain_text("RBGG")
    wait_for_turn(page, 2)
    sizes = page.locator("#notes, #hypothesis, #search").evaluate_all(
        "all => all.map(f => getComputedStyle(f).fontSize)"
    )
    assert sizes == ["16px"] * 3
