from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


# These zones are 25 hours apart, so at any instant at least one has a date that differs from UTC's.
@pytest.mark.parametrize("time_zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
@pytest.mark.parametrize("path", ["/puzzle/", "/puzzle/{today}/"])
def test_a_first_visit_shows_the_puzzle_of_the_local_date(site, window, time_zone, path):
    today = datetime.now(ZoneInfo(time_zone)).date().isoformat()
    page = window(site.url + path.format(today=today), timezone_id=time_zone)
    expect(page.locator("#live")).to_have_attribute("data-today", today)
    expect(page.locator("#move-form")).to_have_attribute("hx-post", f"/puzzle/{today}/move/")
    expect(page.get_by_text("just for fun")).to_have_count(0)
