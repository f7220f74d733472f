"""The templates from which every rule is made, such as "starts with …"."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, permutations, product

from game.engines.strips.strip import COLOURS, Strip

NO_COLOUR = ((),)
ONE_COLOUR = tuple(product(COLOURS))
ANY_TWO_COLOURS = tuple(product(COLOURS, repeat=2))
TWO_DISTINCT_COLOURS = tuple(permutations(COLOURS, 2))


@dataclass(frozen=True)
class RuleTemplate:
    """A rule parameterized by colours. `{0}` and `{1}` stand for them: letters in `name`, and words elsewhere."""

    name: str
    meaning: str
    """The wording that replays and prompts hold, which must not change."""
    words: str
    """The wording for pages. Like `meaning`, it follows "A strip passes if it"."""
    colour_choices: tuple[tuple[str, ...], ...]
    """Every valid tuple of colour arguments."""
    predicate: Callable[..., bool]
    """Takes a strip and the colours, and returns whether the strip passes."""


def _has_adjacent_repeat(strip: Strip) -> bool:
    return any(left == right for left, right in pairwise(strip))


TEMPLATES = {
    "contains": RuleTemplate(
        name="CONTAINS {0}",
        meaning="has a {0}",
        words="has a {0}",
        colour_choices=ONE_COLOUR,
        predicate=lambda strip, colour: colour in strip,
    ),
    "at-least-2": RuleTemplate(
        name="AT-LEAST-2 {0}",
        meaning="has at least two {0}s",
        words="has at least two {0}s",
        colour_choices=ONE_COLOUR,
        predicate=lambda strip, colour: strip.count(colour) >= 2,
    ),
    "even": RuleTemplate(
        name="PARITY {0} EVEN",
        meaning="has 0, 2 or 4 {0}s",
        words="has an even number of {0}s (0, 2 or 4)",
        colour_choices=ONE_COLOUR,
        predicate=lambda strip, colour: strip.count(colour) % 2 == 0,
    ),
    "odd": RuleTemplate(
        name="PARITY {0} ODD",
        meaning="has 1 or 3 {0}s",
        words="has an odd number of {0}s",
        colour_choices=ONE_COLOUR,
        predicate=lambda strip, colour: strip.count(colour) % 2 == 1,
    ),
    "adjacent": RuleTemplate(
        name="ADJACENT {0} {1}",
        meaning="has a {1} right after a {0}",
        words="has a {0} right before a {1}",
        colour_choices=ANY_TWO_COLOURS,
        predicate=lambda strip, first, second: first + second in strip,
    ),
    "before": RuleTemplate(
        name="BEFORE {0} {1}",
        meaning="has {0} and {1}, with {0} appearing first",
        words="has its first {0} before its first {1}",
        colour_choices=TWO_DISTINCT_COLOURS,
        predicate=lambda strip, first, second: 0 <= strip.find(first) < strip.find(second),
    ),
    "starts": RuleTemplate(
        name="STARTS {0}",
        meaning="starts with {0}",
        words="starts with {0}",
        colour_choices=ONE_COLOUR,
        predicate=str.startswith,
    ),
    "ends": RuleTemplate(
        name="ENDS {0}",
        meaning="ends with {0}",
        words="ends with {0}",
        colour_choices=ONE_COLOUR,
        predicate=str.endswith,
    ),
    "ends-same": RuleTemplate(
        name="ENDS-SAME",
        meaning="starts and ends with the same colour",
        words="starts and ends with the same colour",
        colour_choices=NO_COLOUR,
        predicate=lambda strip: strip[0] == strip[-1],
    ),
    "ends-differ": RuleTemplate(
        name="ENDS-DIFFER",
        meaning="starts and ends with different colours",
        words="starts and ends with different colours",
        colour_choices=NO_COLOUR,
        predicate=lambda strip: strip[0] != strip[-1],
    ),
    "no-repeat": RuleTemplate(
        name="NO-REPEAT",
        meaning="never has a colour twice in a row",
        words="never has a colour twice in a row",
        colour_choices=NO_COLOUR,
        predicate=lambda strip: not _has_adjacent_repeat(strip),
    ),
    "has-repeat": RuleTemplate(
        name="HAS-REPEAT",
        meaning="has a colour twice in a row",
        words="has a colour twice in a row",
        colour_choices=NO_COLOUR,
        predicate=_has_adjacent_repeat,
    ),
    "more": RuleTemplate(
        name="MORE {0} THAN {1}",
        meaning="has more {0}s than {1}s",
        words="has more {0}s than {1}s",
        colour_choices=TWO_DISTINCT_COLOURS,
        predicate=lambda strip, more, fewer: strip.count(more) > strip.count(fewer),
    ),
}
