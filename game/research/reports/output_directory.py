"""Replacing an earlier report without touching any other file in its directory.

A report's index page links to every file that it wrote, in all releases, and so serves as its manifest.
"""

import re
from collections.abc import Collection
from pathlib import Path

from game.research.runner.run_directory import RunError

INDEX_PAGE = "index.html"
INDEX_TITLE = "<title>Benchmark report · Eleusis</title>"
STATIC_FILES = ("report.css", "report.js")
GENERATED_LINK = re.compile(r'href="((?:episodes|figures|tables)/\d+-[a-z]+-[\w-]+\.(?:html|svg|csv))"')


def prepare_output_directory(directory: Path, new_files: Collection[str]) -> None:
    """Delete an earlier report's files, and create the parent directories of `new_files`.

    Raises `RunError`, having changed nothing, if one of `new_files` would overwrite a file that no report wrote.
    """
    old_files = _list_report_files(directory)
    if not old_files and directory.is_dir() and any(directory.iterdir()):
        raise RunError(f"{directory} is not empty, and holds no report. Choose another --out.")
    for name in new_files:
        if name not in old_files and (directory / name).exists(follow_symlinks=False):
            raise RunError(f"{directory / name} is not part of the earlier report. Move it, or choose another --out.")
    for name in old_files - {INDEX_PAGE}:
        (directory / name).unlink(missing_ok=True)
    for parent in {(directory / name).parent for name in new_files}:
        parent.mkdir(parents=True, exist_ok=True)


def _list_report_files(directory: Path) -> set[str]:
    index_path = directory / INDEX_PAGE
    html = index_path.read_text("utf-8", errors="replace") if index_path.is_file() else ""
    return {INDEX_PAGE, *STATIC_FILES, *GENERATED_LINK.findall(html)} if INDEX_TITLE in html else set()
