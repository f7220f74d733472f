"""Finding Chromium for the browser tests. Run as a program, it fetches Playwright's if none is on PATH."""

import shutil
import subprocess
import sys

# The headless shell comes first. It draws no toolbar or tabs, so it opens a window several times faster.
EXECUTABLE_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# `classroom.test` simulates a LAN host, and resolves to loopback.
FLAGS = [
    "--host-resolver-rules=MAP classroom.test 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def find_chromium():
    return next(filter(None, map(shutil.which, EXECUTABLE_NAMES)), None)


if __name__ == "__main__" and not find_chromium():
    sys.exit(subprocess.call([sys.executable, "-m", "playwright", "install", "chromium"]))
