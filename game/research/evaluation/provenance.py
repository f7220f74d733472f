"""The versions of the software that played a run."""

import platform
from collections.abc import Mapping
from importlib.metadata import version

PACKAGES = ("eleusis", "pydantic-ai-slim", "openai", "anthropic", "genai-prices")


def merge_package_versions(recorded: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Append the installed versions to `recorded`, since a run can be continued after an upgrade."""
    installed = {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    return {**recorded} | {
        name: list(dict.fromkeys([*recorded.get(name, ()), installed_version]))
        for name, installed_version in installed.items()
    }
