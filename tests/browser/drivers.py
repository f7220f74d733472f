"""Firefox and WebKit at a phone's size, driven by Selenium.

The drivers are started here, and Selenium only connects to them. So it never looks for a program, downloads one or
sends statistics.
"""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import (
    ElementClickInterceptedException,
    StaleElementReferenceException,
    WebDriverException,
)
from selenium.webdriver.common.proxy import Proxy, ProxyType
from selenium.webdriver.common.utils import free_port, is_connectable
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.support.wait import WebDriverWait

from tests.site import wait_until

WIDTH, HEIGHT = 390, 720
TIMEOUT_SECONDS = 40
# With its usual buttons, WebKit's window cannot be as narrow as a phone.
NARROW_BUTTONS = "button { min-width: 0; padding: 0; }"
NO_GPU = {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "WEBKIT_SKIA_ENABLE_CPU_RENDERING": "1"}


def find_executable(name):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH. See .ci/run for how to install it."
    return path


@contextmanager
def start_driver(command, options, home, **variables):
    """Start a driver and its browser with `home` as `HOME`. On exit, terminate their process group."""
    port, log = free_port(), home / "driver.log"
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), **variables}
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, f"--port={port}"], env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        wait_until(lambda: is_connectable(port, "127.0.0.1") or process.poll() is not None, TIMEOUT_SECONDS)
        assert process.poll() is None, log.read_text()
        url = f"http://127.0.0.1:{port}"
        config = ClientConfig(url, proxy=Proxy({"proxyType": ProxyType.DIRECT}), timeout=3 * TIMEOUT_SECONDS)
        with webdriver.Remote(url, options=options, client_config=config) as driver:
            yield driver
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(TIMEOUT_SECONDS)


@contextmanager
def launch_firefox(home):
    options = webdriver.FirefoxOptions()
    options.binary_location = find_executable("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # It can reach the site's address, and nothing by name.
    options.enable_bidi = True
    with start_driver([find_executable("geckodriver"), "--websocket-port=0"], options, home) as driver:
        size = {"width": WIDTH, "height": HEIGHT}
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
        yield SeleniumPage(driver)


@contextmanager
def launch_webkit(home):
    """WebKit has no headless mode, so it gets a screen and a message bus of its own."""
    screen = [find_executable("xvfb-run"), "--auto-servernum", "--server-args=-screen 0 1100x900x24"]
    command = [*screen, find_executable("dbus-run-session"), find_executable("WebKitWebDriver")]
    (home / ".config/gtk-3.0").mkdir(parents=True)
    (home / ".config/gtk-3.0/gtk.css").write_text(NARROW_BUTTONS)
    with start_driver(command, webdriver.WebKitGTKOptions(), home, **NO_GPU) as driver:
        toolbar = driver.execute_script("return outerHeight - innerHeight")
        driver.set_window_size(WIDTH, HEIGHT + toolbar)
        yield SeleniumPage(driver)


class SeleniumPage:
    """A browser's window. Each action waits until it can be done, as Playwright's do."""

    def __init__(self, driver):
        self.driver = driver

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def wait(self, predicate, message):
        driver_wait = WebDriverWait(
            self.driver, TIMEOUT_SECONDS, poll_frequency=0.05, ignored_exceptions=[WebDriverException]
        )
        return driver_wait.until(lambda driver: predicate(), message)

    def get_element_text(self, selector):
        return self.run("return document.querySelector(arguments[0]).textContent", selector)

    def is_selector_visible(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].some(e => e.offsetHeight)", selector)

    def wait_until_visible(self, selector):
        self.wait(lambda: self.is_selector_visible(selector), f"{selector} never showed.")

    def pop_script_error(self):
        """Return and clear the last script error. Errors are recorded from the page's first tap onwards."""
        return self.run("const { error } = sessionStorage; delete sessionStorage.error; return error")

    def wait_until_clickable(self, selector):
        """Return an element once the page's scripts have run and a tap would land on it."""
        script = """
          window.onerror = (message) => { sessionStorage.error = message; };
          window.onunhandledrejection = ({ reason }) => { sessionStorage.error = reason; };
          if (document.querySelector("[hx-ignore], [data-resting], .settling")) return null;
          const element = document.querySelector(arguments[0]);
          element.scrollIntoView({ block: "center" });
          const { x, y, width, height } = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(x + width / 2, y + height / 2)) ? element : null;
        """
        return self.wait(lambda: self.run(script, selector), f"{selector} could not be tapped.")

    def tap(self, selector):
        """Click an element, retrying if an update replaces it or intercepts the click."""

        def click_element():
            self.wait_until_clickable(selector).click()
            return True

        retryable_errors = [StaleElementReferenceException, ElementClickInterceptedException]
        WebDriverWait(self.driver, TIMEOUT_SECONDS, poll_frequency=0.05, ignored_exceptions=retryable_errors).until(
            lambda _: click_element()
        )
