"""How soon a first visit can be played on a slow 4G link: python -m tests.benchmarks.first_visit"""

import statistics
import tempfile
import time

from playwright.sync_api import sync_playwright

from tests import chromium
from tests.site import Site

SLOW_4G = {"offline": False, "latency": 150, "downloadThroughput": 1_600_000 / 8, "uploadThroughput": 750_000 / 8}
"""Lighthouse's network profile: 150 ms round trips, 1.6 Mbit/s down and 750 kbit/s up."""
PLAYABLE = "() => document.documentElement.dataset.step === 'act' && !document.body.hasAttribute('hx-ignore')"
FIRST_PAINT = "() => performance.getEntriesByName('first-contentful-paint')[0]?.startTime"


def measure_visit(browser, url, reading_seconds):
    """Return the seconds until the front page shows, and those from pressing Play now until a move can be made."""
    with browser.new_context(viewport={"width": 390, "height": 720}) as context:
        page = context.new_page()
        cdp_session = context.new_cdp_session(page)
        cdp_session.send("Network.enable")
        cdp_session.send("Network.emulateNetworkConditions", SLOW_4G)
        page.goto(url, wait_until="commit")
        first_paint_seconds = page.wait_for_function(FIRST_PAINT).json_value() / 1000
        page.wait_for_timeout(1000 * reading_seconds)
        pressed_at = time.monotonic()
        page.evaluate("document.querySelector('.hero .primary').click()")
        page.wait_for_function(PLAYABLE)
        return first_paint_seconds, time.monotonic() - pressed_at


def main():
    with tempfile.TemporaryDirectory() as directory, Site(directory) as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium.find_chromium(), args=chromium.FLAGS)
        measure_visit(browser, site.url, 0)  # The server's first request loads its templates.
        for reading_seconds in (0, 3):
            first_paint_seconds, playable_seconds = zip(
                *(measure_visit(browser, site.url, reading_seconds) for _ in range(3)), strict=True
            )
            print(f"The front page shows in {statistics.median(first_paint_seconds):.2f} s.", end=" ")
            print(
                f"Pressed {reading_seconds} s later, "
                f"Play now is playable in {statistics.median(playable_seconds):.2f} s."
            )


if __name__ == "__main__":
    main()
