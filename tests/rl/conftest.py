import sys
from typing import override

import pytest

from game.common.extras import FIRST_UNSUPPORTED_PYTHON


class UnsupportedModule(pytest.Module):
    @override
    def collect(self):
        pytest.skip("pettingzoo requires Python below 3.15", allow_module_level=True)


def pytest_pycollect_makemodule(module_path, parent):
    """Skip by version and not by ImportError, so that a missing library still fails on a supported Python."""
    if sys.version_info >= FIRST_UNSUPPORTED_PYTHON:
        return UnsupportedModule.from_parent(parent, path=module_path)
    return None
