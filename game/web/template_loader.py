"""Loading templates without the white space that is there only for their readers."""

import re
from typing import override

from django.template import Origin
from django.template.loaders.filesystem import Loader

# Each rule leaves the page looking the same. Values are put in later, so they keep their own white space.
WHITESPACE_RULES = [
    (r"\n\s+", "\n"),
    # The formatter ends a long tag with `>` on a line of its own.
    (r"\n>", ">"),
    # White space is invisible at the start and end of these elements.
    (r"(<(?:p|li|h\d|td|th|dt|dd|button|option|summary|legend)\b[^<>]*>)\n", r"\1"),
    (r"\n(</(?:p|li|h\d|td|th|dt|dd|button|option|summary|legend)>)", r"\1"),
    # A partial is stripped like a whole template, and its definition adds nothing to the template that holds it.
    (r"\n(\{% partialdef \w+ %\})\n", r"\1"),
    (r"\n(\{% endpartialdef %\})", r"\1"),
    # A template tag on a line of its own has a line break on each side, and one is enough.
    (r"(?<=\n)(\{% (?:if|with) [^%\n]*%\}|\{#[^#\n]*#\})\n", r"\1"),
    (r"\n(\{% (?:endif|endwith) %\})(?=\n)", r"\1"),
]


class UnindentingLoader(Loader):
    """Indentation alone would be a third of every frame."""

    @override
    def get_contents(self, origin: Origin) -> str:
        return strip_whitespace(super().get_contents(origin))


def strip_whitespace(source: str) -> str:
    for pattern, replacement in WHITESPACE_RULES:
        source = re.sub(pattern, replacement, source)
    return source.strip()
