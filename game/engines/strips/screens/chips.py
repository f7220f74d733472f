"""The chips from which a person builds a rule, and the token positions that decide a rule's verdict."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from game.engines.strips.catalogue import CatalogueName, Rule, get_catalogue
from game.engines.strips.rule_names import find_rule, parse_rule
from game.engines.strips.strip import COLOURS, Strip


def _find_colour_positions(strip: Strip, colours: Sequence[str]) -> list[int]:
    return [index for index, colour in enumerate(strip) if colour in colours]


def _find_first_positions(strip: Strip, colours: Sequence[str]) -> list[int]:
    return [strip.index(colour) for colour in colours if colour in strip]


def _find_adjacent_positions(strip: Strip, colours: Sequence[str]) -> list[int]:
    starts = [index for index in range(len(strip) - 1) if strip[index : index + 2] == "".join(colours)]
    return starts + [index + 1 for index in starts]


def _find_pair_positions(strip: Strip, colours: Sequence[str]) -> list[int]:
    """Return the positions of the adjacent pair `colours` or, if there is none, those of its first colour."""
    return _find_adjacent_positions(strip, colours) or _find_colour_positions(strip, colours[:1])


def _find_repeat_positions(strip: Strip, colours: Sequence[str]) -> list[int]:
    return [index for colour in COLOURS for index in _find_adjacent_positions(strip, [colour, colour])]


class TemplateDisplay(NamedTuple):
    """How one of the catalogue's templates appears on a page."""

    label: str
    find_positions: Callable[[Strip, Sequence[str]], Iterable[int]]
    """Given a strip and the rule's colours, the positions that explain its verdict."""


TEMPLATE_DISPLAYS = {
    "contains": TemplateDisplay("has a", _find_colour_positions),
    "at-least-2": TemplateDisplay("two or more", _find_colour_positions),
    "starts": TemplateDisplay("starts with", lambda strip, colours: [0]),
    "ends": TemplateDisplay("ends with", lambda strip, colours: [3]),
    "odd": TemplateDisplay("odd number", _find_colour_positions),
    "even": TemplateDisplay("even number", _find_colour_positions),
    "more": TemplateDisplay("more than", _find_colour_positions),
    "adjacent": TemplateDisplay("right before", _find_pair_positions),
    "before": TemplateDisplay("earlier than", _find_first_positions),
    "ends-same": TemplateDisplay("ends match", lambda strip, colours: [0, 3]),
    "ends-differ": TemplateDisplay("ends differ", lambda strip, colours: [0, 3]),
    "has-repeat": TemplateDisplay("a double", _find_repeat_positions),
    "no-repeat": TemplateDisplay("no double", _find_repeat_positions),
}


class RuleChip(NamedTuple):
    """One chip. In `name` and `words`, {0} and {1} stand for its colours."""

    label: str
    name: str
    words: str
    colours: int
    distinct: bool
    """Its two colours must differ."""


class ChipPalette(NamedTuple):
    kinds: tuple[RuleChip, ...]
    colours: tuple[tuple[str, str], ...]
    """Each colour's letter and word."""
    clauses: tuple[int, ...]
    """The numbers of the conditions that a rule may have. A second is joined by AND or OR."""


@cache
def build_chip_palette(catalogue_name: CatalogueName) -> ChipPalette:
    """Return the chips that build a catalogue's rules."""
    catalogue = get_catalogue(catalogue_name)
    chips = []
    for key, display in TEMPLATE_DISPLAYS.items():
        if template := catalogue.templates.get(key):
            colour_count = len(template.colour_choices[0])
            is_distinct = colour_count == 2 and ("R", "R") not in template.colour_choices
            chips.append(RuleChip(display.label, template.name, template.words, colour_count, is_distinct))
    return ChipPalette(
        kinds=tuple(chips), colours=tuple(COLOURS.items()), clauses=(1, 2) if catalogue.has_pairs else (1,)
    )


def describe_rule(rule_name: str) -> str:
    """Return the description of the rule that follows "A strip passes if it"."""
    return parse_rule(rule_name).words


@lru_cache(maxsize=1024)
def describe_hypothesis(hypothesis: str) -> str:
    """Return the description of the rule if `hypothesis` is exactly its name or text, else `hypothesis`."""
    rule = find_rule(hypothesis)
    return rule.words if rule and hypothesis in (rule.name, rule.text) else hypothesis


def find_deciding_positions(rule: Rule, strip: Strip) -> tuple[int, ...]:
    """List the positions of the tokens that explain why a rule passes or fails a strip."""
    single_rules = rule.parts or (rule,)
    return tuple(
        sorted(
            {
                index
                for single_rule in single_rules
                for index in TEMPLATE_DISPLAYS[single_rule.template].find_positions(strip, single_rule.colours)
            }
        )
    )
