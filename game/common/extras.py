"""Errors for the optional extras whose libraries do not support every Python that the site does."""

import sys

FIRST_UNSUPPORTED_PYTHON = (3, 15)
"""`pettingzoo` and `verifiers` require an earlier version, so pyproject.toml's markers omit them from this one on."""


def build_missing_extra_error(extra: str, library: str) -> ModuleNotFoundError:
    """Return an error that says how to install `extra`, or which Python its `library` requires."""
    install_hint = f"In the project's directory, run: pip install '.[{extra}]'"
    if sys.version_info < FIRST_UNSUPPORTED_PYTHON:
        return ModuleNotFoundError(f"The {extra} extra is not installed. {install_hint}", name=library)
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    message = f"The {extra} extra needs Python 3.14, because {library} does not support Python {version}."
    return ModuleNotFoundError(f"{message} Activate a Python 3.14 environment. {install_hint}", name=library)
