import logging

import pytest

from eleusis_site.logs import RedactingFormatter

ERROR = ValueError("hush")


@pytest.mark.parametrize(
    ("message", "argument", "expected_text"),
    [
        ("Exception inside application: %s", ERROR, "application: ValueError"),
        ("Task exception was never retrieved\nfuture: %s", f"<Task finished exception={ERROR!r}>", "Task finished"),
        ("%s took too long to shut down", "<WebRequest uri=/t/abcdehush23456/?key=hush>", "/t/abcde…/?… took"),
        ("%s took too long to shut down", "<WebRequest uri=/c/abcdehush23456/>", "/c/abcde…/"),
        ("Internal Server Error: %s", "/t/abcdehush23456/device/hush/", "/t/abcde…/device/…"),
    ],
)
def test_library_log_messages_keep_their_context_and_redact_secrets(message, argument, expected_text):
    record = logging.makeLogRecord({"msg": message, "args": (argument,), "exc_info": (ValueError, ERROR, None)})
    line = RedactingFormatter().format(record)
    assert (expected_text in line, line.endswith("raised ValueError"), "hush" in line) == (True, True, False)
