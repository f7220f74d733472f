from datetime import UTC, datetime, timedelta

import pytest
from django.core.cache import cache
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from game.server import jobs
from game.services.tables import clock as table_clock
from tests import chromium
from tests.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
expect.set_options(timeout=20_000)


class FakeClock:
    def __init__(self):
        self.time = datetime(2030, 1, 1, tzinfo=UTC)

    def __call__(self):
        return self.time

    def advance(self, seconds):
        self.time += timedelta(seconds=seconds)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(table_clock, "now", fake := FakeClock())
    return fake


@pytest.fixture(autouse=True)
def _clear_caches():
    cache.clear()
    jobs.clear_cache()


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    """An SQLite file with every migration applied. Copying it is much faster than migrating for each site."""
    directory = tmp_path_factory.mktemp("migrated")
    process = Site(directory).run_management_command("migrate")
    assert process.returncode == 0, process.stderr
    return directory / "eleusis.sqlite3"


@pytest.fixture(scope="session")
def site(tmp_path_factory, migrated_database):
    """One site for all tests that do not change its global state. It must never log an error."""
    directory = tmp_path_factory.mktemp("site")
    migrated_database.copy_into(directory)
    with Site(directory) as instance:
        yield instance
    assert "ERROR" not in instance.log.read_text(), instance.log.read_text()


@pytest.fixture
def own_site(tmp_path, migrated_database):
    migrated_database.copy_into(tmp_path)
    with Site(tmp_path) as instance:
        yield instance


@pytest.fixture(scope="module")
def playwright():
    """Module-scoped, because Playwright's event loop conflicts with tests that run their own."""
    with sync_playwright() as instance:
        yield instance


@pytest.fixture
def window(playwright):
    """Return a function that opens a page in a new browser context. Script errors and CSP violations fail the test."""
    browser = playwright.chromium.launch(executable_path=chromium.find_chromium(), args=chromium.FLAGS)
    errors = []

    def open_window(url=None, *, size=(1440, 900), beside=None, **options):
        viewport = {"width": size[0], "height": size[1]}
        context = beside.context if beside else browser.new_context(viewport=viewport, **options)
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())
        if url:
            page.goto(url)
        return page

    yield open_window
    # Closing a context can hang if its page is navigating, so each test closes a whole browser.
    browser.close()
    assert not errors
