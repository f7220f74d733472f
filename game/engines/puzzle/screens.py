"""The puzzle's screens and panels. Each is computed only from the view that it is given."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from game.engines.core.contract import GamePages, ReplayStep
from game.engines.core.screen import Panel, Screen, TableContext
from game.engines.core.stop_reason import StopReason
from game.engines.puzzle import ending
from game.engines.puzzle.events import Play
from game.engines.puzzle.facts import list_consistent_rules
from game.engines.puzzle.views import GalleryView, PlayerView, PublicView, SeatView
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.rule_names import find_rule
from game.engines.strips.screens import board, chips


class PuzzleHistoryRow(NamedTuple):
    """One move in the page's move history."""

    play: Play
    guess: str
    """The guessed rule, in words."""
    rules_after: int


def build_screen(view: PublicView, table_context: TableContext) -> Screen:
    rule = view.rule if isinstance(view, SeatView | GalleryView) else ""
    cards = _build_cards(view)
    rows = _build_history_rows(view) if isinstance(view, PlayerView) else []
    context = {
        "view": view,
        "rows": rows,
        "rules_left": view.rules_left if isinstance(view, PlayerView) else None,
        "last": rows[-1].play if rows else None,
        "rule": chips.describe_rule(rule) if rule else "",
        "pairs": get_catalogue(view.config.catalogue).has_pairs,
        "replay": table_context.is_replay,
        "closed": table_context.gallery_denial_reason,
        "alone": True,
    }
    if view.stop:
        cards = board.with_highlights(rule, cards) if rule else cards
        context |= _build_end_context(view, table_context)
    elif isinstance(view, SeatView) and not table_context.is_replay:
        context |= _build_console_context(view, table_context)
    return Screen("puzzle/table.html", {"progress": _build_progress_panel(view), **board.build_columns(cards)}, context)


def build_review_panel(view: GalleryView, table_context: TableContext) -> Panel:
    opening_rules = list_consistent_rules(get_catalogue(view.config.catalogue), view.examples)
    context = {
        "rule": chips.describe_rule(view.rule),
        "rows": _build_history_rows(view),
        "opening": opening_rules,
        **_build_end_context(view, table_context),
    }
    return Panel("puzzle/review.html", context)


def build_check_panel(view: SeatView, table_context: TableContext, query: Mapping[str, str]) -> Panel:
    """Build a panel of the known facts that contradict the rule named by `query["rule"]`."""
    rule = find_rule(query.get("rule", ""))
    if rule is None:
        return Panel("site/hint.html", {"detail": "That is not a rule's name."})
    contradicting_strips = [fact.strip for fact in view.facts if rule.get_verdict(fact.strip) is not fact.verdict]
    context = {"asked": query["rule"], "turn": view.turn, "cards": len(view.facts), "against": contradicting_strips}
    return Panel("strips/check.html", context)


def list_replay_steps(view: GalleryView) -> list[ReplayStep]:
    return [ReplayStep(f"Move {play.turn}") for play in view.plays]


def _build_cards(view: PublicView) -> list[board.EvidenceCard]:
    cards = {fact.strip: board.EvidenceCard(fact.strip, fact.verdict, "") for fact in view.examples}
    for play in view.plays if isinstance(view, PlayerView) else ():
        if fact := play.fact:
            cards.setdefault(fact.strip, board.EvidenceCard(fact.strip, fact.verdict, str(play.turn), seat=1))
    return list(cards.values())


def _build_history_rows(view: PlayerView) -> list[PuzzleHistoryRow]:
    catalogue, facts, rows = get_catalogue(view.config.catalogue), list(view.examples), []
    for play in view.plays:
        if play.fact:
            facts.append(play.fact)
        guess = chips.describe_rule(play.guess) if play.guess else ""
        rows.append(PuzzleHistoryRow(play=play, guess=guess, rules_after=len(list_consistent_rules(catalogue, facts))))
    return rows


def _build_progress_panel(view: PublicView) -> Panel:
    used_pips = (
        [ending.classify_play(play) for play in view.plays]
        if isinstance(view, PlayerView)
        else ["used"] * view.moves_used
    )
    return Panel("puzzle/table.html#progress", {"view": view, "pips": used_pips + ["unused"] * view.moves_left})


def _build_console_context(view: SeatView, table_context: TableContext) -> dict[str, Any]:
    last_was_guess = bool(view.plays and view.plays[-1].guess)
    return {
        "chips": chips.build_chip_palette(view.config.catalogue),
        "guessing": last_was_guess or view.rules_left == 1 or view.moves_left == 1,
        "may_hint": table_context.can_request_hint,
        "hint": view.list_consistent_rules() if table_context.hint_turns else [],
    }


def _build_end_context(view: PublicView, table_context: TableContext) -> dict[str, Any]:
    return {
        "challenge_link": ending.build_challenge(view) if isinstance(view, GalleryView) else None,
        "solved": view.stop is StopReason.SOLVED,
        "outcome": ending.format_outcome(view),
        "against_par": ending.format_par_comparison(view),
        "against_challenge": ending.format_challenge_comparison(view),
        "summary": ending.format_share_text(view, hinted=bool(table_context.hint_turns))
        if isinstance(view, PlayerView)
        else "",
    }


PAGES = GamePages(
    view_types=(PublicView, SeatView, GalleryView),
    build_screen=build_screen,
    build_review=build_review_panel,
    build_aid=build_check_panel,
    list_steps=list_replay_steps,
)
