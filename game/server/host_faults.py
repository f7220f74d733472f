"""Distinguishing a host fault, such as a full disk, from a fault of one table.

An exception's message may quote a secret, so the log and the pages use these fixed descriptions instead.
"""

import errno
import logging
import re
from contextlib import suppress

from django.core.cache import cache
from django.db import InterfaceError, OperationalError

from game.engines.core.match import SandboxError
from game.services.tables.errors import RequestError

FULL_DISK = "the disk is full"
NO_FILES = "the process may open no more files or sockets"
CAUSES_BY_ERRNO = {errno.ENOSPC: FULL_DISK, errno.EMFILE: NO_FILES, errno.ENFILE: NO_FILES}
CAUSES_BY_DATABASE_MESSAGE = {
    "disk is full": FULL_DISK,
    "No space left": FULL_DISK,
    "is locked": "another program has locked the database",
    "readonly database": "the database is read-only",
    "unable to open database": "the database file cannot be opened, perhaps as too many files are open",
    "disk I/O error": "the disk cannot be read or written",
    "too many clients": "the database allows no more connections",
}
CAUSE_KEY, FAILING_KEY, LOGGED_KEY = "host-fault", "host-failing", "host-fault-logged"
FAILING_SECONDS = 10
CAUSE_SECONDS = 30
"""A write waits twenty seconds for a locked database before it fails, so the cause must outlast that."""

logger = logging.getLogger(__name__)


def get_fault_cause(error: BaseException | None) -> str:
    """Return the description of the host fault that caused `error`, or "" if there is none."""
    while error is not None:
        if isinstance(error, SandboxError):
            return "the judge's worker processes keep failing"
        if cause := CAUSES_BY_ERRNO.get(_get_errno(error)):
            return cause
        if isinstance(error, OperationalError | InterfaceError):
            causes = (cause for substring, cause in CAUSES_BY_DATABASE_MESSAGE.items() if substring in str(error))
            return next(causes, "the database did not answer")
        error = error.__cause__
    return ""


def _get_errno(error: BaseException) -> int:
    """The sandbox is written in Rust, and gives the number only in its text when it cannot start a worker."""
    if isinstance(error, OSError):
        return error.errno or 0
    match = re.search(r"\(os error (\d+)\)$", str(error)) if isinstance(error, RuntimeError) else None
    return int(match[1]) if match else 0


def report_fault(error: BaseException) -> None:
    """Cache the cause for `/healthz`, and log it unless one was logged within `FAILING_SECONDS`."""
    cause, is_new = get_fault_cause(error), True
    with suppress(Exception):  # Redis may be down too.
        cache.set(CAUSE_KEY, cause, CAUSE_SECONDS)
        cache.set(FAILING_KEY, True, FAILING_SECONDS)
        is_new = cache.add(LOGGED_KEY, True, FAILING_SECONDS)
    if is_new:
        logger.warning("Work is failing because %s. Games wait until that is put right.", cause, exc_info=error)


def handle_host_fault(error: BaseException) -> RequestError | None:
    """If `error` is a host fault, report it and return a 503 `RequestError`. Otherwise return None."""
    if not (cause := get_fault_cause(error)):
        return None
    report_fault(error)
    detail = f"The site cannot do that now, because {cause}. Accepted moves are safe: try again shortly."
    return RequestError("unavailable", detail, 503)


def is_failing() -> bool:
    return bool(cache.get(FAILING_KEY))


def get_latest_cause() -> str:
    return str(cache.get(CAUSE_KEY, ""))
