"""The spectator's page, and its miniature on the front page."""

from game.common.chart import build_line_chart
from game.common.formatting import format_money
from game.engines.core.screen import ItemList, Panel, Screen, TableContext
from game.engines.strips.review import count_turns_played
from game.engines.strips.screens import board, chips, common
from game.engines.strips.screens.end import build_end_card
from game.engines.strips.screens.watch import history, seats
from game.engines.strips.screens.watch.commentary import build_commentary
from game.engines.strips.views import GalleryView, PublicView, SettledTest

MAX_MINIATURE_CARDS = 8


def build_watch_screen(view: PublicView, table_context: TableContext) -> Screen:
    # A live page moves straight on to the next machine. A replay stays for a step with the one that has just ended.
    displayed_view = history.get_last_played_view(view) if table_context.is_replay else view
    commentary_context = {"text": build_commentary(view, table_context), "turn": view.turn, "machine": view.machine}
    parts: dict[str, Panel | ItemList] = {
        "progress": common.build_progress_panel(view),
        "commentary": Panel("strips/watch/page.html#commentary", commentary_context),
        **seats.build_seat_parts(displayed_view, table_context),
    }
    context: dict[str, object] = {
        "closed": table_context.gallery_denial_reason,
        "replay": table_context.is_replay,
        "over": bool(displayed_view.reason),
        "gallery_view": isinstance(view, GalleryView),
        "drawers": seats.list_drawers(view),
    }
    if isinstance(view, GalleryView):
        parts["chart"] = _build_score_chart_panel(view)
        if view.reason:  # Before the game ends, the seed would reveal the rule.
            context["seed"] = view.seed
    if view.reason and not table_context.is_replay:
        return Screen("strips/watch/ended.html", {**parts, "end": build_end_card(view, table_context)}, context)
    parts |= {
        "plate": Panel("strips/watch/page.html#plate", {"words": _describe_known_rule(displayed_view)}),
        "feed": _build_feed_panel(displayed_view),
        "exam": _build_open_test_panel(view),
        "naming": _build_rule_guess_panel(view),
        **board.build_columns(board.build_cards(displayed_view, table_context)),
    }
    return Screen("strips/watch/page.html", parts, context)


def build_miniature_panel(view: GalleryView, table_context: TableContext) -> Panel:
    """Build a panel of public evidence only, since the miniature has no cover for private information."""
    context = {
        "headline": common.format_headline(view),
        "cards": board.build_cards(view, table_context)[-MAX_MINIATURE_CARDS:],
        "seats": list(zip(view.scoreboard, table_context.seats, strict=True)),
        "commentary": build_commentary(view, table_context),
    }
    return Panel("strips/watch/miniature.html", context)


def _describe_known_rule(view: PublicView) -> str:
    """Return the description of the current machine's rule, or "" if `view` does not hold it."""
    rule = history.get_known_rule(view)
    return rule.words if rule else ""


def _build_feed_panel(view: PublicView) -> Panel:
    """Build the panel of the last turn's strips: those of a test, or each seat's experiment."""
    turn, last_played_view = count_turns_played(view), history.get_last_played_view(view)
    if last_played_view.tests and last_played_view.tests[-1].turn == turn:
        return _build_marked_test_panel(
            last_played_view, last_played_view.tests[-1], shows_rule=last_played_view is not view
        )
    if not isinstance(view, GalleryView):
        return Panel("strips/watch/feed.html", {"title": "Each seat's experiments stay private until it publishes."})
    if turn == 0:
        return Panel("strips/watch/feed.html", {"title": "The seats choose their first strips."})
    slots = [
        (standing.alias, next(((result.strip, result.verdict) for result in desk.log if result.turn == turn), None))
        for standing, desk in zip(view.scoreboard, view.desks, strict=True)
    ]
    title = f"The experiments of {history.format_turn_name(view, turn)}"
    return Panel("strips/watch/feed.html", {"title": title, "turn": turn, "slots": slots})


def _build_marked_test_panel(view: PublicView, test: SettledTest, *, shows_rule: bool) -> Panel:
    sheets = [desk.sheets[-1] for desk in view.desks] if isinstance(view, GalleryView) else []
    rows = [
        (strip, truth, [sheet.answers[index] is truth for sheet in sheets])
        for index, (strip, truth) in enumerate(zip(test.strips, test.truth, strict=True))
    ]
    title = f"The answers to {history.format_turn_name(view, test.turn)}"
    context = {
        "title": f"Machine {view.machine} has ended" if shows_rule else title,
        "words": _describe_known_rule(view) if shows_rule else "",
        "rows": rows,
    }
    return Panel("strips/watch/marked_test.html", context)


def _build_open_test_panel(view: PublicView) -> Panel:
    """Build the panel of the open test. Only a `GalleryView` has its verdicts."""
    if not view.test:
        return Panel("strips/watch/exam.html", {})
    truth = view.truth if isinstance(view, GalleryView) else None
    rows = [(strip, truth and truth[index]) for index, strip in enumerate(view.test.strips)]
    return Panel("strips/watch/exam.html", {"test": view.test, "rows": rows})


def _build_rule_guess_panel(view: PublicView) -> Panel:
    return Panel(
        "strips/watch/along.html#naming",
        {"chips": chips.build_chip_palette(view.config.catalogue), "machine": view.machine},
    )


def _build_score_chart_panel(view: GalleryView) -> Panel:
    turns = range(len(view.schedule) + 1)
    chart = build_line_chart(
        "Each seat's money, by turn", history.compute_score_history(view), turns, lambda y: format_money(y, 0)
    )
    return Panel("site/chart.html", {"chart": chart})
