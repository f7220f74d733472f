"""The help that a seat's page gives: checking the player's own rule, and listing the rules that fit."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter

from game.engines.core.screen import Panel, TableContext
from game.engines.strips import notebook
from game.engines.strips.catalogue import Catalogue, RuleSet, get_catalogue
from game.engines.strips.rule_names import find_rule
from game.engines.strips.strip import PASS, STRIPS
from game.engines.strips.views import SeatView

NOTEBOOK_PAGE_SIZE = 80


def can_check_rules(view: SeatView) -> bool:
    return view.config.notebook != "none"


def can_list_rules(view: SeatView, table_context: TableContext) -> bool:
    """Return whether the seat may see the remaining rules. A hint allows it until its machine ends."""
    has_hint = any(view.first_turn <= turn <= view.turn for turn in table_context.hint_turns)
    return view.config.notebook == "full" or (has_hint and can_check_rules(view))


def build_aid_panel(view: SeatView, table_context: TableContext, query: Mapping[str, str]) -> Panel:
    """Build the rule check or notebook page that `query` requests, if the table's `notebook` setting allows it."""
    if "rule" in query and can_check_rules(view):
        return build_check_panel(view, query["rule"])
    if can_list_rules(view, table_context):
        return build_notebook_panel(view, query)
    return Panel("site/hint.html", {"detail": "This table does not give that help."})


def build_check_panel(view: SeatView, rule_name: str) -> Panel:
    """Find the cards that contradict a rule, and what it would answer in the open test."""
    rule = find_rule(rule_name)
    if rule is None:
        return Panel("site/hint.html", {"detail": "That is not a rule's name."})
    rules = get_catalogue(view.config.catalogue).rules
    verdicts = {clue.strip: clue.verdict for clue in notebook.list_seat_clues(view)}
    context = {
        "asked": rule_name,
        "turn": view.turn,
        "cards": len(verdicts),
        "against": [strip for strip, verdict in verdicts.items() if rule.get_verdict(strip) is not verdict],
        "used_by": next(
            (
                earlier_rule.machine
                for earlier_rule in notebook.list_earlier_rules(view)
                if rules[earlier_rule.rule_id].is_equivalent_to(rule)
            ),
            None,
        ),
        "answers": [rule.get_verdict(strip) for strip in view.test.strips] if view.test else [],
    }
    return Panel("strips/check.html", context)


def build_notebook_panel(view: SeatView, query: Mapping[str, str]) -> Panel:
    """Build a page of the catalogue: rules whose names contain the search text, or meanings all of its terms."""
    search = " ".join(query.get("q", "")[:100].lower().split())
    search_terms = search.split()
    matching_entries = (
        (rule, clue)
        for rule, clue in notebook.iter_notebook_entries(view)
        if not search
        or search in rule.name.lower()
        or all(len(term) > 1 and term in rule.words for term in search_terms)
    )
    offset_text = query.get("from", "")[:5]
    start = int(offset_text) if offset_text.isdecimal() else 0
    end = start + NOTEBOOK_PAGE_SIZE
    by_clue = groupby(islice(matching_entries, start, end), itemgetter(1))
    groups = [(clue, [rule for rule, _ in group]) for clue, group in by_clue]
    return Panel(
        "strips/notebook.html", {"groups": groups, "next": end if any(matching_entries) else None, "search": search}
    )


def build_remaining_panel(view: SeatView) -> Panel:
    """Count the rules that are left, and how many of them pass each strip."""
    return _build_remaining_panel(get_catalogue(view.config.catalogue), notebook.find_remaining_rules(view))


@lru_cache(maxsize=1024)
def _build_remaining_panel(catalogue: Catalogue, rules: RuleSet) -> Panel:
    passing_counts = ",".join([str((rules & catalogue.rules_by_verdict[PASS][strip]).bit_count()) for strip in STRIPS])
    return Panel(
        "strips/notebook_sheet.html#remaining",
        {"left": rules.bit_count(), "total": len(catalogue.rules), "passing": passing_counts},
    )
