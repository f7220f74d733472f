import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.actions import play_now, play_turn, sign_in, take_seat, wait_for_turn
from tests.site import Agent

pytestmark = pytest.mark.slow

BOTS = ["openbook", "hoarder", "freerider", "strategist"]

SMALL_FIELDS = """() => [...document.querySelectorAll("input, select, textarea")]
  .filter((field) => !["hidden", "radio", "checkbox", "range", "file", "submit", "button"].includes(field.type))
  .filter((field) => parseFloat(getComputedStyle(field).fontSize) < 16)
  .map((field) => field.id || field.name)"""


def find_violations(page):
    """List what axe-core finds, sideways scrolling, and fields so small that an iPhone would zoom in on them."""
    page.wait_for_function("() => !document.querySelector('.htmx-request')")
    violations = [
        f"{page.url}: {violation['id']} at {node['target']}"
        for violation in Axe()
        .run(page, options={"preload": False, "resultTypes": ["violations"]})
        .response["violations"]
        for node in violation["nodes"][:2]
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        violations.append(f"{page.url}: scrolls sideways")
    violations += [f"{page.url}: {field} is under 16 px" for field in page.evaluate(SMALL_FIELDS)]
    return violations


@pytest.fixture(scope="module")
def auditor(site):
    token = site.create_account("auditor", staff=True)
    site.run_shell(
        "LanguageModel.objects.create(name='audited', provider='compatible', model='m', base_url='http://127.0.0.1:1')"
    )
    return token


@pytest.fixture(params=[(1440, 900), (360, 740)], ids=["laptop", "phone"])
def open_page(request, window):
    return lambda url: window(url, size=request.param, reduced_motion="reduce")


def test_pages_have_no_violation(site, auditor, open_page):
    rated = Agent(site, site.call_api("rated/", {"agent": "a"}, account=auditor))
    cards = site.join(site.create_table(["open"], game="cards", config={"maxTurns": 3}))
    rated.play_out(), cards.play_out()
    live = [
        site.join(site.create_table(**table)).id
        for table in ({"seats": ["open", *BOTS]}, {"game": "cards", "seats": ["open", "ceiling"]})
    ]
    public = [
        "",
        "house/",
        "new/",
        "new/?game=cards",
        "levels/",
        "rules/",
        "rules/cards/",
        "sign-in/",
        "sign-up/",
        "nowhere/",
        "api/v1/",
    ]
    public += [f"t/{code}/" for code in [*live, site.create_table(["open"] * 5)["id"]]]
    public += [
        f"t/{code}/{page}" for code in (rated.id, cards.id) for page in ("", "review/", "replay/3/", "replay/3/?seat=0")
    ]
    private = [
        "leaderboard/",
        "u/auditor/",
        "account/",
        "account/password/",
        "account/delete/",
        "account/policies/new/",
    ]
    private += [f"t/{rated.id}/calls/", "admin/", "admin/game/preset/1/change/", "admin/game/episode/live/"]
    private += [
        f"admin/game/{page}"
        for page in ("preset/", "episode/", "bank/add/", "languagemodel/add/", "user/", "user/1/change/")
    ]
    page, violations = open_page(site.url), []
    for path in [*public, None, *private]:
        page.goto(f"{site.url}/{path}") if path is not None else sign_in(page, site, "auditor")
        violations += find_violations(page)
    page.goto(f"{site.url}/new/")
    page.get_by_label("By link").check()
    page.get_by_role("button", name="Open the table").click()
    expect(page.locator(".waiting")).to_be_visible()
    page.goto(f"{site.url}/hosting/")
    expect(page.locator(".hosted > section").first).to_be_visible()
    violations += find_violations(page)
    assert not violations, "\n".join(violations)


def test_a_class_has_no_violation(site, open_page):
    teacher = open_page(f"{site.url}/classes/?game=cards")  # Its form waits for no simulation.
    violations = find_violations(teacher)
    teacher.get_by_role("button", name="Open the class").click()
    student = open_page(teacher.get_by_label("Link for students").input_value() + "?label=Ada")
    violations += find_violations(student)
    student.get_by_role("button", name="Join the class").click()
    teacher.get_by_role("button", name="Start game 1 with 1 student").click()
    expect(teacher.locator(".class-table")).to_be_visible()
    violations += find_violations(teacher)
    assert not violations, "\n".join(violations)


def test_every_step_of_play_has_no_violation(site, open_page):
    table = site.create_table(["open", *BOTS], preset="race", config={"machines": 2, "rounds": 2, "notebook": "full"})
    page, violations = take_seat(open_page(table["url"])), []
    wait_for_turn(page, 1)
    violations += find_violations(page)
    page.get_by_role("button", name="Your rule").click()
    page.get_by_role("radio", name="ends match").check()
    violations += find_violations(page)
    page.get_by_label("Claim it").check()
    for turn in range(1, 7):
        wait_for_turn(page, turn)
        if turn in (2, 3, 4):  # Publishing, a test, and a machine's reveal.
            violations += find_violations(page)
        play_turn(page, turn)
    expect(page.locator("#end")).to_be_visible()
    violations += find_violations(page)
    page.get_by_role("button", name="Rules", exact=True).click()
    expect(page.get_by_text("What the rule can be")).to_be_visible()
    violations += find_violations(page)
    table = site.create_table(["open", "ceiling"], game="cards")
    page = take_seat(open_page(table["url"]))
    expect(page.get_by_role("button", name="choose…")).to_be_visible()
    violations += find_violations(page)
    assert not violations, "\n".join(violations)


def test_a_phones_open_sheets_have_no_violation(site, window):
    page, violations = play_now(window(site.url, size=(390, 720), reduced_motion="reduce")), []
    for opener in (".purse", "button:text-is('Notes')", ".about summary", "button:text-is('Hint')"):
        page.keyboard.press("Escape")
        page.locator(opener).click()
        violations += find_violations(page)
    page.get_by_role("button", name="Show the rules that fit").click()
    expect(page.locator("#entries")).to_be_visible()
    violations += find_violations(page)
    assert not violations, "\n".join(violations)
