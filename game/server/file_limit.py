"""The limit on open files. Each socket is one, and a process usually starts with room for only 256 or 1,024."""

import codecs
import errno
import logging
import resource
import traceback
from contextlib import suppress
from typing import Any

from django.template.loader import render_to_string

from game.server import host_faults

MIN_RECOMMENDED_FILES = 1024
MACOS_MAX_FILES = 10_240

logger = logging.getLogger(__name__)


def raise_soft_limit() -> None:
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports an infinite hard limit, but enforces one.
    soft_limit = MACOS_MAX_FILES if hard_limit == resource.RLIM_INFINITY else hard_limit
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft_limit, hard_limit))
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit < MIN_RECOMMENDED_FILES:
        logger.warning("This process may open only %d files and sockets, too few for a class. Raise ulimit -n.", limit)


def load_error_pages() -> None:
    """Preload the templates and modules that error pages and the log need, since the error may be `EMFILE`."""
    context = {"title": "", "detail": ""}
    render_to_string("site/error.html", context)
    render_to_string("site/hint.html", context)
    codecs.lookup("unicode_escape")  # Django logs the error's address with it.
    traceback.format_exception(OSError())  # From Python 3.15, `traceback` imports its own dependencies lazily.


def report_dropped_connections(event: dict[str, Any]) -> None:
    """Twisted drops a connection for which it has no file, and says so only in its own log, which Daphne discards."""
    if event.get("acceptError") == "EMFILE" or "EMFILE encountered" in str(event.get("log_format")):
        host_faults.report_fault(OSError(errno.EMFILE, "Too many open files"))
