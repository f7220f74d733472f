"""A seat's page: the evidence, what has changed, and its move."""

from game.common.formatting import format_list
from game.engines.core.screen import ItemList, Panel, Screen, SeatPresence, TableContext
from game.engines.strips.config import SEAT_COUNT
from game.engines.strips.moves import HYPOTHESIS_LIMIT, NOTES_LIMIT
from game.engines.strips.screens import aids, board, chips, common, reveal
from game.engines.strips.screens.stakes import estimate_publishing
from game.engines.strips.screens.tutorial import build_tutorial_panel
from game.engines.strips.views import SeatView


def build_play_screen(view: SeatView, table_context: TableContext) -> Screen:
    config = view.config
    has_moved = table_context.seats[view.seat].moved
    can_list = aids.can_list_rules(view, table_context)
    can_check = aids.can_check_rules(view)
    due_reveal = None if has_moved else reveal.get_due_reveal(view, table_context)
    parts: dict[str, Panel | ItemList] = {
        **board.build_columns(board.build_cards(view, table_context, view.desk)),
        "progress": common.build_progress_panel(
            view, score_seat=view.seat, ended=bool(due_reveal and due_reveal.ends_machine)
        ),
        "standings": ItemList(
            "strips/play.html#standing", [_build_standing_item(view, table_context, seat) for seat in range(SEAT_COUNT)]
        ),
        "news": _build_news_panel(view, table_context),
        "reveal": Panel("strips/reveal.html", {"reveal": due_reveal}),
        "idea": _build_claim_panel(view, table_context),
        "move": _build_move_panel(view, table_context),
        "jottings": _build_notes_panel(view, table_context),
    }
    if can_list:
        parts |= {"remaining": aids.build_remaining_panel(view), "entries": aids.build_notebook_panel(view, {})}
    if table_context.coached and can_check and not table_context.is_replay:
        parts["coach"] = build_tutorial_panel(view)
    context = {
        "alias": view.scoreboard[view.seat].alias,
        "replay": table_context.is_replay,
        "listing": can_list,
        "checking": can_check,
        "may_hint": table_context.can_request_hint and can_check and not table_context.is_replay,
        "chips": chips.build_chip_palette(config.catalogue) if can_check or config.claim_prize else None,
        "chips_id": f"rule-{view.machine}",
    }
    return Screen("strips/play.html", parts, context)


def _get_presence_status(presence: SeatPresence) -> str:
    if presence.moved:
        return "moved"
    return "away" if presence.away else "thinking"


def _build_standing_item(view: SeatView, table_context: TableContext, seat: int) -> dict[str, object]:
    standing = view.scoreboard[seat]
    record = f"{standing.published} published · {standing.hoarded} hoarded"
    if standing.answered:
        record += f" · {standing.correct}/{standing.answered} right"
    return {
        "seat": seat,
        "alias": standing.alias,
        "you": seat == view.seat and not table_context.is_replay,
        "status": "" if table_context.is_replay else _get_presence_status(table_context.seats[seat]),
        "score": standing.score,
        "claimed": standing.claimed is not None,
        "record": record,
        "hypothesis": chips.describe_hypothesis(standing.hypothesis),
    }


def _build_move_panel(view: SeatView, table_context: TableContext) -> Panel:
    desk = view.desk
    has_moved = table_context.seats[view.seat].moved or table_context.move is not None
    waiting_seats = [
        seat for seat, presence in enumerate(table_context.seats) if _get_presence_status(presence) == "thinking"
    ]
    has_new_result = desk.log and desk.log[-1].turn == view.turn - 1
    context = {
        "turn": view.turn,
        # The strip clears after the seat's own move, but stays if it misses a turn.
        "builder_id": f"builder-{view.machine}-{view.turn - len(desk.missed)}",
        "cost": view.config.experiment_cost,
        "test": view.test,
        "half": view.config.test_strips // 2,
        "result": desk.log[-1] if has_new_result else None,
        "stakes": estimate_publishing(view, desk.pending) if desk.pending and not has_moved else None,
        "first_result": view.scoreboard[view.seat].experiments == 1,
        "moved": has_moved,
        "made": table_context.move,
        "thinking": [view.scoreboard[seat].alias for seat in waiting_seats] if has_moved else [],
    }
    return Panel("strips/move.html", context)


def _build_claim_panel(view: SeatView, table_context: TableContext) -> Panel:
    claim = view.desk.claim.text if view.desk.claim else table_context.move and table_context.move.claim
    may_claim = view.may_claim and not table_context.move and not table_context.is_replay
    context = {
        "turn": view.turn,
        "claimed": chips.describe_rule(claim) if claim else "",
        "prize": view.prize if may_claim else None,
        "penalty": view.config.claim_penalty,
    }
    return Panel("strips/idea.html", context)


def _build_notes_panel(view: SeatView, table_context: TableContext) -> Panel:
    notes, hypothesis = view.desk.notes, view.scoreboard[view.seat].hypothesis
    if move := table_context.move:
        notes = "" if move.clear_notes else move.notes or notes
        hypothesis = "" if move.clear_hypothesis else move.hypothesis or hypothesis
    context = {
        "notes": notes,
        "notes_limit": NOTES_LIMIT,
        "public_hypotheses": view.config.public_hypotheses,
        "hypothesis": hypothesis,
        "hypothesis_limit": HYPOTHESIS_LIMIT,
    }
    return Panel("strips/jottings.html", context)


def _build_news_panel(view: SeatView, table_context: TableContext) -> Panel:
    missed_turns = _list_just_missed_turns(view)
    results = [result for past in view.desk.past for result in past.log] + list(view.desk.log)
    context = {
        "turn": view.turn,
        "seat": view.seat,
        "claims": bool(view.config.claim_prize),
        "changes": _describe_changes(view, table_context),
        "missed": 0 if table_context.is_replay else len(missed_turns),
        "stand_in_ran": sum(result.turn in missed_turns for result in results),
        "stand_in_published": sum(fact.author == view.seat and fact.turn in missed_turns for fact in view.corkboard),
    }
    return Panel("strips/news.html", context)


def _list_just_missed_turns(view: SeatView) -> list[int]:
    missed_turns = view.desk.missed
    # The move with which a seat returns also ends a turn, so its missed turns may end one turn earlier.
    turn = view.turn - 1 if view.turn - 1 in missed_turns else view.turn - 2
    consecutive_turns = []
    while turn in missed_turns:
        consecutive_turns.append(turn)
        turn -= 1
    return consecutive_turns


def _describe_changes(view: SeatView, table_context: TableContext) -> str:
    if view.turn == view.first_turn:
        return "A new machine, with a new secret rule."
    claiming_seats = [seat for seat, standing in enumerate(view.scoreboard) if standing.claimed == view.turn - 1]
    claims = f"{_format_seat_names(view, table_context, claiming_seats)} made a claim." if claiming_seats else ""
    if view.turn == view.first_turn + 1:
        return claims or "Results stay private unless they are published."
    return f"{claims} {_describe_last_publications(view, table_context)}".strip()


def _describe_last_publications(view: SeatView, table_context: TableContext) -> str:
    """Describe who published in the last turn."""
    publishing_seats = [
        fact.author for fact in view.corkboard if fact.turn == view.turn - 1 and fact.author is not None
    ]
    duplicating_seats = [duplicate.seat for duplicate in view.duplicates if duplicate.turn == view.turn - 1]
    sentences = [f"{_format_seat_names(view, table_context, publishing_seats)} published."] if publishing_seats else []
    if duplicating_seats:
        sentences.append(
            f"{_format_seat_names(view, table_context, duplicating_seats)} repeated a card already pinned."
        )
    return " ".join(sentences) or "Nobody published."


def _format_seat_names(view: SeatView, table_context: TableContext, seats: list[int]) -> str:
    """Format the labels of `seats` as a list, with the viewer's first."""
    return format_list(
        [common.get_seat_label(view, table_context, seat) for seat in sorted(seats, key=lambda seat: seat != view.seat)]
    )
