"""Each seat as a spectator sees it: its score, its remaining rules, its hypothesis and its drawer."""

import re
from math import log
from typing import NamedTuple

from game.common.formatting import format_count
from game.engines.core.screen import ItemList, Panel, TableContext
from game.engines.strips.catalogue import Rule, get_catalogue
from game.engines.strips.events import Mode
from game.engines.strips.review import compute_rules_by_turn, get_machine_rule, matches_rule
from game.engines.strips.rule_names import find_rule
from game.engines.strips.screens.watch import history
from game.engines.strips.views import GalleryView, PublicView

NOTES_HYPOTHESIS_PATTERN = re.compile(r"(?:strip passes if it|The rule is) ([^.?!]+)")


class DrawerPartNames(NamedTuple):
    """The names of one seat's parts. They change at different times, so each is sent by itself."""

    alias: str
    standing: str
    thinking: str
    hoard: str


class DisplayedBelief(NamedTuple):
    """A hypothesis or claim. `right` is None if the viewer cannot tell, or if the text does not parse as a rule."""

    words: str
    right: bool | None


def list_drawers(view: PublicView) -> list[DrawerPartNames]:
    return [
        DrawerPartNames(
            alias=standing.alias, standing=f"standing{seat}", thinking=f"thinking{seat}", hoard=f"hoard{seat}"
        )
        for seat, standing in enumerate(view.scoreboard)
    ]


def build_seat_parts(view: PublicView, table_context: TableContext) -> dict[str, Panel | ItemList]:
    parts: dict[str, Panel | ItemList] = {}
    for seat, drawer in enumerate(list_drawers(view)):
        parts[drawer.standing] = _build_standing_panel(view, table_context, seat)
        if isinstance(view, GalleryView):
            hoard = [(result.strip, result.verdict) for result in view.desks[seat].log if result.mode is Mode.HOARD]
            parts[drawer.hoard] = ItemList("strips/watch/chest.html#hoarded", hoard, shared=True)
            parts[drawer.thinking] = _build_gallery_belief_panel(view, seat)
        else:
            parts[drawer.thinking] = _build_public_belief_panel(view, seat)
    return parts


def _build_standing_panel(view: PublicView, table_context: TableContext, seat: int) -> Panel:
    standing, presence = view.scoreboard[seat], table_context.seats[seat]
    notes = []
    if not view.reason and not table_context.is_replay and (presence.away or not presence.moved):
        notes.append("away" if presence.away else "thinking…")
    if not isinstance(view, GalleryView):
        notes.append(f"{standing.published} published, {standing.hoarded} hoarded")
    elif missed_turns := view.desks[seat].missed:
        notes.append(f"a bot played {format_count(len(missed_turns), 'turn')}")
    # Nobody leads until a test has paid. At the end the outcomes decide, since the top scorer may have forfeited.
    is_leader = history.find_leader([seat_standing.score for seat_standing in view.scoreboard]) == seat
    context = {
        "alias": standing.alias,
        "player": presence.player or "",
        "score": standing.score,
        "leads": is_leader and standing.answered > 0 and not view.reason,
        "note": " · ".join(notes),
    }
    return Panel("strips/watch/chest.html#standing", context)


def _build_public_belief_panel(view: PublicView, seat: int) -> Panel:
    standing = view.scoreboard[seat]
    context = {
        "claim": DisplayedBelief("", None) if standing.claimed else None,
        "idea": DisplayedBelief(standing.hypothesis, None) if standing.hypothesis else None,
    }
    return Panel("strips/watch/thinking.html", context)


def _build_gallery_belief_panel(view: GalleryView, seat: int) -> Panel:
    desk, rule = view.desks[seat], get_machine_rule(view)
    remaining_count = compute_rules_by_turn(view, desk)[-1].bit_count()
    # Notes carry over between machines, and refer to the previous one until the seat changes them.
    are_notes_stale = view.machine > 1 and desk.notes == desk.past[view.machine - 2].notes
    notes = "" if are_notes_stale else desk.notes
    context = {
        "left": remaining_count,
        "closeness": round(100 * (1 - log(remaining_count, len(get_catalogue(view.config.catalogue).rules)))),
        "claim": _judge_belief(desk.claim.text, rule) if desk.claim else None,
        "idea": _find_hypothesis(view.scoreboard[seat].hypothesis, notes, rule),
        "notes": notes,
    }
    return Panel("strips/watch/thinking.html", context)


def _judge_belief(text: str, rule: Rule) -> DisplayedBelief:
    if stated_rule := find_rule(text):
        return DisplayedBelief(stated_rule.words, stated_rule.is_equivalent_to(rule))
    return DisplayedBelief(text, True if matches_rule(text, rule) else None)


def _find_hypothesis(hypothesis: str, notes: str, rule: Rule) -> DisplayedBelief | None:
    """Find a seat's belief in its public `hypothesis`, or else in `notes` phrased as the built-in bots' are."""
    if hypothesis:
        return _judge_belief(hypothesis, rule)
    notes_match = NOTES_HYPOTHESIS_PATTERN.search(notes)
    stated_rule = find_rule(notes_match[1]) if notes_match else None
    return DisplayedBelief("", stated_rule.is_equivalent_to(rule)) if stated_rule else None
