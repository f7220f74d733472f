import re

import pytest
from playwright.sync_api import expect

from game.engines.cards.bank.builder import FORMS, find_recipe
from game.engines.cards.levels import Difficulty
from game.engines.cards.table import TableConfig, draw_setup
from game.engines.core.contract import SetupParams
from tests.browser.actions import take_seat, wait_for_turn

pytestmark = pytest.mark.slow

PHONE = (390, 720)


def get_secret_rule(seed, difficulty):
    return draw_setup(SetupParams(TableConfig(difficulty=Difficulty(difficulty)), seed, 1)).rule


@pytest.fixture
def open_cards_page(site, window):
    def open_seated_page(difficulty, seed=11, size=PHONE):
        table = site.create_table(["open"], game="cards", difficulty=difficulty, seed=seed)
        page = take_seat(window(table["url"], size=size, reduced_motion="reduce"))
        wait_for_turn(page, 1)
        return page

    return open_seated_page


def play_card(page, turn):
    wait_for_turn(page, turn)
    page.locator(".hand input").first.check()
    page.locator("#run").click()


def find_chip(page, name):
    return page.locator(".palette").get_by_role("button", name=name, exact=True)


def type_code(page, code):
    page.get_by_role("radio", name="Code").check()
    page.locator("#rule").fill(code)


def choose_chips(page, recipe):
    """Fill an empty sentence, chip by chip."""
    if page.locator(".kinds").is_visible():
        page.get_by_role("radio", name=FORMS[recipe.form].title).check()
    for menu, value in zip(FORMS[recipe.form].menus, recipe.values, strict=True):
        palette = page.locator(f"#palette-{menu.palette}")
        if palette.locator(".headings").count():
            palette.get_by_role("button", name=menu.options[value].group, exact=True).click()
        palette.locator(f"[value='{value}']").click()


def open_review_hypotheses(page):
    """Give up, open the review, and return the locator of its hypothesis cells."""
    page.locator(".about summary").click()
    page.get_by_role("button", name="Give up").click()
    expect(page.locator("#end")).to_be_visible()
    expect(page.locator(".about[open]")).to_have_count(0)
    page.goto(page.get_by_role("link", name="Review").evaluate("link => link.href"))
    return page.locator(".plays tbody td:last-child")


def test_a_newcomer_is_playing_in_one_click_and_mistakes_are_explained_before_they_cost_a_turn(site, window):
    page = window(site.url, size=(360, 740))
    page.get_by_role("button", name="Play Cards").click()
    wait_for_turn(page, 1)
    page.locator("#run").click()
    expect(page.locator("#hint")).to_have_text("Pick a card from your hand first.")
    play_card(page, 1)
    wait_for_turn(page, 2)
    accepted = "accepted" in page.locator("#news").inner_text()
    type_code(page, "card.colour == 'red'")
    expect(page.locator("#preview")).to_contain_text("A card has rank")
    type_code(page, str(not accepted))
    expect(page.locator("#line .wrong")).to_have_count(1)
    type_code(page, str(accepted))
    expect(page.locator("#preview")).to_contain_text("It fits")
    expect(page.locator("#line .wrong")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("#rule")).to_have_css("font-size", "16px")


def test_no_card_looks_picked_after_a_play_on_a_touch_screen(site, window):
    page = window(site.url, size=PHONE, has_touch=True, is_mobile=True, reduced_motion="reduce")
    page.get_by_role("button", name="Play Cards").tap()
    play_card(page, 1)
    wait_for_turn(page, 2)
    page.locator(".hand label").first.hover()  # A touch screen goes on hovering where it was last tapped.
    expect(page.locator(".hand .card").first).to_have_css("translate", "none")


def test_the_last_level_is_solved_on_a_phone_with_only_chips(open_cards_page):
    rule, page = get_secret_rule(11, "memory"), open_cards_page("memory")
    choose_chips(page, find_recipe("card.rank == mainline[-2:][0].rank"))
    play_card(page, 1)
    expect(page.locator("#news")).to_contain_text("not the rule")
    page.get_by_role("button", name="Clear").click()
    choose_chips(page, find_recipe(rule.code))
    expect(page.locator("#preview .fit")).to_be_visible()
    play_card(page, 2)
    expect(page.locator("#end")).to_contain_text("You solved it in 2 plays")
    expect(page.locator("#end .reveal h2")).to_have_text(rule.label)
    expect(page.locator("#difference")).to_contain_text("has the same rank as the card 2 places back")
    expect(page.locator("#difference")).to_contain_text(re.compile("the rule (accepts|rejects)"))
    page.get_by_role("link", name="Replay", exact=True).click()
    page.wait_for_url("**/replay/")
    page.keyboard.press("End")
    expect(page.locator(".mainline .card")).to_have_count(3)
    page.goto(re.sub("replay/.*", "replay/1/?seat=0", page.url))
    expect(page.locator("#builder")).to_contain_text("has the same rank as the card 2 places back")
    expect(page.locator("#preview")).to_contain_text(re.compile("wrong|not the rule"))


def test_a_play_carries_the_chips_that_show_though_replies_are_lost_or_the_page_is_reloaded(open_cards_page):
    page = open_cards_page("two-conditions")
    choose_chips(page, find_recipe('card.color == "red" and card.color == "red"'))
    expect(page.locator("#preview .fit")).to_be_visible()
    page.route("**/aid/", lambda route: route.abort())
    page.locator(".slot").first.click()
    find_chip(page, "black").click()
    expect(page.locator("#preview")).to_be_empty()
    play_card(page, 1)
    wait_for_turn(page, 2)
    page.locator(".slot").last.click()
    find_chip(page, "♠ spades").click()
    page.reload()
    expect(page.locator(".slot")).to_have_text(["is black", "and", "is a spade"])
    play_card(page, 2)
    wait_for_turn(page, 3)
    page.evaluate("localStorage.clear()")  # As on another device.
    page.reload()
    expect(page.locator(".slot")).to_have_text(["is black", "and", "is a spade"])
    expect(open_review_hypotheses(page)).to_contain_text(["is black and is red.", "is black and is a spade."])


def test_chips_never_replace_typed_code(open_cards_page):
    page = open_cards_page("colour-or-suit")
    find_chip(page, "red").click()
    expect(page.locator("#preview .fit")).to_be_visible()
    page.get_by_role("radio", name="Code").check()
    expect(page.locator("#rule")).to_have_value('card.color == "red"')
    page.locator("#rule").fill("\ncard.is_ace")
    page.get_by_role("radio", name="Chips").check()
    find_chip(page, "black").click()
    expect(page.locator("#preview .fit")).to_be_visible()
    page.get_by_role("radio", name="Code").check()
    page.reload()
    expect(page.locator("#rule")).to_have_value("\ncard.is_ace")


def test_a_long_paste_is_kept_whole_and_a_double_tap_makes_one_play(open_cards_page):
    page, long_code = open_cards_page("rank"), "card.is_ace  " + "#" * 2100
    type_code(page, "")
    page.keyboard.insert_text(long_code)
    play_card(page, 1)
    expect(page.locator("#hint")).to_contain_text("2,113 characters, and the limit is 2,000")
    expect(page.locator("#rule")).to_have_value(long_code)
    type_code(page, "card.is_ace")
    page.locator("#run").dblclick(delay=60)
    wait_for_turn(page, 2)
    expect(page.locator("#hint")).to_be_empty()
    expect(open_review_hypotheses(page)).to_have_count(1)


def test_a_phone_shows_every_card_of_a_long_history(site, window):
    """The rule is a suit, so most plays are rejected and some columns are deep."""
    seed = next(seed for seed in range(99) if get_secret_rule(seed, "colour-or-suit").code == 'card.suit == "clubs"')
    agent = site.join(
        site.create_table(["open"], game="cards", difficulty="colour-or-suit", seed=seed, config={"maxTurns": 60})
    )
    agent.play_out()
    page = window(f"{site.url}/t/{agent.id}/replay/59/?seat=0", size=PHONE)
    boxes = page.locator("#line .card").evaluate_all(
        "cards => cards.map(card => card.getBoundingClientRect().toJSON())"
    )
    board_box = page.locator(".history").bounding_box()
    assert len(boxes) >= 59
    assert all(box["left"] >= 0 and box["right"] <= 390 for box in boxes)
    assert max(box["bottom"] for box in boxes) <= board_box["y"] + board_box["height"]
    assert board_box["height"] < 720
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_team_notices_messages_and_all_win_when_one_solves(site, window):
    table = site.create_table(["open", "open"], game="cards", difficulty="easy", seed=5)
    ada = take_seat(window(table["url"]), "Ada")
    ben = take_seat(window(table["url"], size=PHONE, reduced_motion="reduce"), "Ben")
    wait_for_turn(ben, 1)
    ada.set_viewport_size({"width": 1366, "height": 700})
    news_box = ada.locator("#news").bounding_box()
    assert news_box["y"] + news_box["height"] < ada.locator("#move-form").bounding_box()["y"]
    ben.locator(".hand input").last.check()
    play_card(ada, 1)
    ada.route("**/say/", lambda route: (route.fetch(), route.abort()))  # The message arrives, and its reply is lost.
    ada.get_by_label("Message to the team").fill("try <i>reds</i>")
    ada.get_by_role("button", name="Send").dblclick(delay=60)
    expect(ben.locator("#unread")).to_contain_text("try <i>reds</i>")
    expect(ben.locator("#unread")).to_be_in_viewport(ratio=1)
    expect(ada.locator("#unread")).to_be_hidden()
    expect(ada.get_by_label("Message to the team")).to_be_empty()
    ben.locator("#unread").click()
    expect(ben.locator("#chat li")).to_be_in_viewport()
    expect(ben.locator(".hand input").last).to_be_checked()
    expect(ben.locator("#line .card")).to_have_count(1)
    type_code(ben, get_secret_rule(5, "easy").code)
    ben.locator("#run").click()
    expect(ada.locator("#end")).to_contain_text("so the team wins")
    expect(ada.locator("#chat li")).to_have_count(1)
    assert site.call_api(f"episodes/{table['id']}/")["results"]["scores"] == [1, 1]


def test_a_player_can_repeat_a_message_until_out_of_plays(site, window):
    table = site.create_table(["open", "open"], game="cards", config={"maxTurns": 2})
    teammate = site.join(table)
    page = take_seat(window(table["url"], size=PHONE, reduced_motion="reduce"))
    for message_count in (1, 2):
        page.get_by_label("Message to the team").fill("yes")
        page.get_by_role("button", name="Send").click()
        expect(page.locator("#chat li")).to_have_count(message_count)
        expect(page.get_by_label("Message to the team")).to_be_empty()
    type_code(page, "def rule(card, mainline):\n    return card.is_face\nprint(rule(card, mainline))")
    expect(page.locator("#preview")).to_contain_text("gives None for every card")
    play_card(page, 1)
    expect(page.locator("#news")).to_contain_text("gives None for every card")
    play_card(page, 2)
    expect(page.locator("#say")).to_have_count(0)
    teammate.call("messages/", {"message": "I will go on"})
    expect(page.locator("#chat li")).to_have_count(3)
