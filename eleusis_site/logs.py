"""Keeping secrets out of the log."""

import logging
import re
import traceback
from copy import copy
from typing import Any, override

from game.server import host_faults

# Most of a table's or class's code, a device link's key, a URL's query, and the exception in asyncio's repr of a task.
SECRET_PATTERN = re.compile(r"(/(?:t|c|episodes)/\w{5})\w+|(/\?|/device/)\S+|( exception=).*")


class RedactingFormatter(logging.Formatter):
    """Omits exception messages, which may quote a live game or a key, and redacts the secret parts of URLs."""

    @override
    def formatException(self, exc_info: Any) -> str:
        _, error, error_traceback = exc_info
        text = f"{''.join(traceback.format_tb(error_traceback))}raised {type(error).__name__}"
        cause = host_faults.get_fault_cause(error)
        return f"{text}, because {cause}" if cause else text

    @override
    def format(self, record: logging.LogRecord) -> str:
        record = copy(record)
        record.exc_text = None
        if isinstance(record.args, tuple):
            record.args = tuple(type(arg).__name__ if isinstance(arg, BaseException) else arg for arg in record.args)
        return super().format(record)

    @override
    def formatMessage(self, record: logging.LogRecord) -> str:
        return SECRET_PATTERN.sub(r"\1\2\3…", super().formatMessage(record))
