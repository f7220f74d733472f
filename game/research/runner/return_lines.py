"""Recording the line at which a user's function returns, for the message about an illegal move."""

import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial
from types import CodeType
from typing import Any

TOOL_IDS = (4, 3)
"""The `sys.monitoring` tool ids that Python does not reserve for debuggers, coverage, profilers or optimizers."""

_last_return = threading.local()
_registration_lock = threading.Lock()


def watch_returns(function: Callable[..., Any]) -> None:
    """Record this thread's next returns from `function`. No other code object is instrumented."""
    _last_return.location = None
    if (code := _find_code(function)) and (tool_id := _register_tool()):
        sys.monitoring.set_local_events(tool_id, code, sys.monitoring.events.PY_RETURN)


def format_last_return() -> str:
    """Return the traceback entry of this thread's last return since `watch_returns`, or "" if there was none."""
    if _last_return.location is None:
        return ""
    code, offset = _last_return.location
    line = next(line for start, end, line in code.co_lines() if start <= offset < end)
    return "".join(traceback.format_list([traceback.FrameSummary(code.co_filename, line, code.co_name)]))


def _find_code(function: Callable[..., Any]) -> CodeType | None:
    """Return the code that a call of `function` enters, or None for a built-in."""
    if isinstance(function, partial):
        return _find_code(function.func)
    return getattr(function if inspect.isroutine(function) else type(function).__call__, "__code__", None)


def _register_tool() -> int | None:
    """Return this module's tool id, or None if other tools hold every id in `TOOL_IDS`."""
    with _registration_lock:
        for tool_id in TOOL_IDS:
            if sys.monitoring.get_tool(tool_id) is None:
                sys.monitoring.use_tool_id(tool_id, __name__)
                sys.monitoring.register_callback(tool_id, sys.monitoring.events.PY_RETURN, _record_return)
            if sys.monitoring.get_tool(tool_id) == __name__:
                return tool_id
    return None


def _record_return(code: CodeType, offset: int, value: object) -> None:
    _last_return.location = code, offset
