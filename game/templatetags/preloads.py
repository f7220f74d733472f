"""Tags that emit resource hints for the transitive imports of a page's styles and scripts.

Without them, a browser discovers each import only after downloading the file that contains it.
"""

import posixpath
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from django import template
from django.contrib.staticfiles import finders
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

register = template.Library()
IMPORT_PATTERN = re.compile(r'^(?:@import|import|(?:import|export) \{[^}]*\} from) "([^"]+)";', re.MULTILINE)


@register.simple_tag
@cache
def preload(*paths: str) -> SafeString:
    """Render preload links for the transitive imports of `paths`."""
    imported = [path for path in list_with_imports(paths) if path not in paths]
    style, script = '<link rel="preload" as="style" href="{}">', '<link rel="modulepreload" href="{}">'
    return mark_safe(
        "".join(format_html(style if path.endswith(".css") else script, static(path)) for path in imported)
    )


@register.simple_tag
@cache
def prefetch(*paths: str) -> SafeString:
    """Render prefetch links, for the next page, for `paths` and their transitive imports."""
    return mark_safe(
        "".join(format_html('<link rel="prefetch" href="{}">', static(path)) for path in list_with_imports(paths))
    )


def list_with_imports(paths: Iterable[str]) -> list[str]:
    """List `paths`, followed by their transitive imports."""
    all_paths = list(paths)
    for path in all_paths:  # The list grows during iteration.
        for name in IMPORT_PATTERN.findall(Path(str(finders.find(path))).read_text(encoding="utf-8")):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if imported not in all_paths:
                all_paths.append(imported)
    return all_paths
