"""Panels for a hypothesis: its chip editor, its sentence, and its preview on the seat's own plays."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from game.engines.cards.bank.builder import (
    FORMS,
    PALETTES,
    Menu,
    MenuOption,
    Recipe,
    RuleForm,
    build_clause,
    find_recipe,
)
from game.engines.cards.chips import InputMode, format_slot_name, read_hypothesis
from game.engines.cards.levels import RULE_CATEGORIES, Difficulty, RuleCategory
from game.engines.cards.views import PublicView, SeatView
from game.engines.core.replies import IllegalMoveError
from game.engines.core.screen import Panel, TableContext


class HypothesisDisplay(NamedTuple):
    """The display data of a hypothesis. `sentence` is empty unless chips can generate `code`."""

    code: str
    sentence: str


class MenuSlot(NamedTuple):
    name: str
    menu: Menu
    value: str


class Palette(NamedTuple):
    """The chips that fill a slot, under their headings."""

    key: str
    groups: Sequence[tuple[str, Sequence[MenuOption]]]


def build_hypothesis_display(code: str) -> HypothesisDisplay:
    recipe = find_recipe(code)
    return HypothesisDisplay(code=code, sentence=build_clause(recipe).sentence if recipe else "")


def get_rule_category(view: PublicView) -> RuleCategory:
    return RULE_CATEGORIES[Difficulty(view.coaching.difficulty)]


def build_editor_panel(view: SeatView, code: str) -> Panel:
    """Build the hypothesis editor, prefilled with `code`: as chips if the level's chips can generate it."""
    category, recipe = get_rule_category(view), find_recipe(code)
    if recipe and not category.contains_recipe(recipe):
        recipe = None
    forms = [FORMS[key] for key in category.forms]
    context = {
        "in_code": bool(code) and recipe is None,
        "typed": "" if recipe else code,
        "chosen": recipe.form if recipe else forms[0].key,
        "sentences": [(form, _build_slots(form, recipe)) for form in forms],
    }
    return Panel("cards/builder.html", context)


def _build_slots(form: RuleForm, recipe: Recipe | None) -> list[MenuSlot]:
    values = recipe.values if recipe and recipe.form == form.key else [""] * len(form.menus)
    return [
        MenuSlot(name=format_slot_name(form.key, menu_index), menu=menu, value=str(values[menu_index]))
        for menu_index, menu in enumerate(form.menus)
    ]


@cache
def build_palettes_panel(difficulty: str) -> Panel:
    category = RULE_CATEGORIES[Difficulty(difficulty)]
    palette_keys = dict.fromkeys(menu.palette for form in category.forms for menu in FORMS[form].menus)
    return Panel("cards/palettes.html", {"palettes": [_build_palette(key, category) for key in palette_keys]})


def _build_palette(key: str, category: RuleCategory) -> Palette:
    visible_options = [
        option for option in PALETTES[key].values() if key != "conditions" or option.value in category.conditions
    ]
    groups = groupby(visible_options, key=lambda option: option.group)
    return Palette(key=key, groups=[(heading, list(options)) for heading, options in groups])


def build_preview_panel(view: SeatView, table_context: TableContext, fields: Mapping[str, str]) -> Panel:
    """Test the hypothesis in `fields` on the seat's own plays and counterexamples."""
    in_chips = fields.get("mode") == InputMode.CHIPS
    try:
        code = read_hypothesis(fields)
    except IllegalMoveError as error:
        return Panel("cards/preview.html", {"error": str(error)})
    if not code:
        return Panel("cards/preview.html", {"empty": True, "in_chips": in_chips, "past": "past" in fields})

    desk, play_count = view.desk, len(view.desk.plays)
    preview = desk.evaluate_hypothesis(code)
    previous_play = next((play for play in reversed(desk.plays) if play.has_hypothesis(code)), None)
    repeat_limit = view.coaching.counterexample_after
    context = {
        "written": code if in_chips else "",
        "error": preview.error,
        "warning": preview.warning,
        "plays": play_count,
        "wrong_turns": [turn for turn in preview.wrong if turn <= play_count],
        "wrong_examples": [turn - play_count for turn in preview.wrong if turn > play_count],
        "earlier": previous_play,
        "plays_to_counterexample": repeat_limit and max(1, repeat_limit - desk.count_consecutive_plays(code)),
        "past": "past" in fields,
    }
    return Panel("cards/preview.html", context)
