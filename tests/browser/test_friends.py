"""Friends' tables at a phone's viewport size."""

from playwright.sync_api import expect

PHONE = (390, 720)


def test_friends_meet_by_a_code_and_one_whose_phone_dies_gets_their_seat_back(site, window):
    host = window(site.url, size=PHONE)
    host.get_by_role("button", name="Play with friends").click()
    host.get_by_label("Nickname").fill("Ada")
    expect(host.locator(".chairs")).to_contain_text("Ada")
    code = host.locator(".short-code").inner_text()

    def join_by_code():
        page = window(site.url, size=PHONE)
        page.get_by_label("Have a code?").fill(code.lower())
        page.get_by_role("button", name="Join").click()
        return page

    phone = join_by_code()
    phone.get_by_label("Nickname").fill("Ben")
    phone.get_by_role("button", name="Take a seat").click()
    expect(host.locator(".chairs")).to_contain_text("Ben")
    host.get_by_label("Nickname").fill("Adele")
    host.get_by_role("button", name="Fill with bots and start").click()
    expect(phone.locator("#move-form")).to_be_visible()
    expect(host.locator("#live")).to_contain_text("Adele")

    phone.close()
    expect(host.locator("#notices")).to_contain_text("Ben is not here")
    laptop = join_by_code()
    laptop.get_by_role("button", name="Ask for my seat").click()
    host.get_by_role("button", name="Give them the seat").click()
    expect(laptop.locator("#move-form")).to_be_visible()
    expect(host.locator("#notices")).to_have_text("")
