"""Pages must work in Safari on iOS 16.0, which no test can run. Search for common features that it lacks."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STYLES, SCRIPTS, TEMPLATES = "static/**/*.css", "static/**/*.js", "templates/**/*.html"
# Each value is a file glob, a regular expression, and an example that the expression must match.
UNSUPPORTED_FEATURES = {
    "popover attributes": (TEMPLATES, r"\b(popover|commandfor)", "<p popover>"),
    "popover styles": (STYLES, r":popover-open", "p:popover-open {"),
    "popover scripts": (SCRIPTS, r":popover-open|Popover\(", "sheet.hidePopover()"),
    "nesting": (STYLES, r"^ *[^@(\s][^{};\n]*\{[^{}]*\{", "p {\n  color: red;\n  & b {"),
    "colour functions": (STYLES, r"color-mix\(|light-dark\(|\(from ", "color: color-mix(in srgb, red, blue);"),
    "ranges in media queries": (STYLES, r"@media[^{]*[<>]", "@media (width < 600px) {"),
    "newer rules": (STYLES, r"@(scope|property|starting-style)|:user-(in)?valid|:nth-[a-z-]+\([^)]* of ", "@scope {"),
    "line units": (STYLES, r"\dr?lh\b", "height: 2lh;"),
    "text-wrap for white-space": (STYLES, r"text-wrap: nowrap", "text-wrap: nowrap;"),
    "alternative text with no fallback": (STYLES, r'(?<!";\n)^ *content: "[^"]*" /', 'b {\n  content: "x" / "";'),
    "lookbehind": (SCRIPTS, r"\(\?<[=!]", "/(?<=a)b/"),
    "newer methods": (
        SCRIPTS,
        r"\.(toSorted|toReversed|toSpliced|with|groupBy|fromAsync|withResolvers|union|intersection|difference"
        r"|isSubsetOf|checkVisibility|canParse|startViewTransition)\(|requestIdleCallback|AbortSignal\.any",
        "cards.toSorted()",
    ),
}


@pytest.mark.parametrize(("file_glob", "pattern", "example"), UNSUPPORTED_FEATURES.values(), ids=UNSUPPORTED_FEATURES)
def test_no_page_needs_what_ios_16_lacks(file_glob, pattern, example):
    regex = re.compile(pattern, re.MULTILINE)
    assert regex.search(example)
    matches_by_path = {path: regex.search(path.read_text(encoding="utf-8")) for path in ROOT.glob(file_glob)}
    assert matches_by_path
    assert not {str(path.relative_to(ROOT)): match[0] for path, match in matches_by_path.items() if match}
