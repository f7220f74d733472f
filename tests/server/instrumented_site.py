"""`manage.py` with faults that a test enables by creating a file in the site's working directory."""

import sys
from pathlib import Path

import django
from django.core.management import execute_from_command_line
from django.http import StreamingHttpResponse
from django.urls import path

from tests.site import Site

PADDING_BYTES = 1_000_000
DOWNLOAD_CHUNK_COUNT = 60


def build_site(directory):
    site = Site(directory)
    site.program = [sys.executable, "-m", __name__]
    site.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    return site


def install_faults():
    from eleusis_site.urls import urlpatterns
    from game.api.consumers import SpectatorFeed

    original_update = SpectatorFeed.update

    def update(feed, table):
        frame = original_update(feed, table)
        if Path("fail-rendering").exists():
            raise RuntimeError("The feed has advanced, but its frame is lost.")
        return frame + " " * PADDING_BYTES if frame and Path("pad-frames").exists() else frame

    def generate_chunks():
        for index in range(DOWNLOAD_CHUNK_COUNT):
            Path(f"chunk-{index}").touch()
            yield bytes(PADDING_BYTES)

    SpectatorFeed.update = update
    urlpatterns.insert(0, path("download/", lambda request: StreamingHttpResponse(generate_chunks())))


if __name__ == "__main__":
    django.setup()
    install_faults()
    execute_from_command_line(sys.argv)
