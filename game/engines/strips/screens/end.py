"""The end card: the last reveal, the viewer's result, and the components of each seat's score."""

from dataclasses import dataclass

from game.common.formatting import format_count, format_list, format_money, round_parts_to_total
from game.engines.core.outcomes import Outcome, SeatOutcome
from game.engines.core.screen import Panel, TableContext
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.screens import common
from game.engines.strips.screens.reveal import Payment, build_reveal
from game.engines.strips.views import Desk, GalleryView, PublicView, SeatView, Standing


@dataclass(frozen=True, kw_only=True)
class FinalRankingRow:
    """A seat in the final ranking. Its amounts are rounded so that they add up to its score."""

    seat: int
    line: Standing
    placing: SeatOutcome
    about: str
    answers: float
    credit: float
    claims: float
    spent: float
    rank_gain: int


def build_end_card(view: PublicView, table_context: TableContext) -> Panel:
    last_reveal = build_reveal(view, table_context, _get_viewer_desk(view, table_context))
    are_all_ranked = all(seat_outcome.place for seat_outcome in table_context.seat_outcomes)
    rank_gains = {rank.seat: rank.rank_gain for rank in last_reveal.ranks if are_all_ranked}
    rows = [
        _build_ranking_row(view, table_context, seat, rank_gains.get(seat, 0)) for seat in range(len(view.scoreboard))
    ]
    viewer_row = None if table_context.viewer_seat is None else rows[table_context.viewer_seat]
    rules = get_catalogue(view.config.catalogue).rules
    context = {
        "reveal": last_reveal,
        "result": _format_viewer_result(viewer_row, rows) if viewer_row else _format_result(rows),
        "praise": _format_praise(view, viewer_row) if viewer_row else "",
        "own": viewer_row,
        "score_components": _list_score_components(viewer_row) if viewer_row else [],
        "ranking": sorted(rows, key=lambda row: (row.placing.place is None, -round(row.line.score, 2))),
        "claims": bool(view.config.claim_prize),
        "rules": [rules[machine.rule_id].words for machine in view.finished[:-1] if machine.rule_id is not None],
        "closest": _find_most_accurate_alias(rows),
    }
    return Panel("strips/end.html", context)


def _get_viewer_desk(view: PublicView, table_context: TableContext) -> Desk | None:
    if isinstance(view, GalleryView) and table_context.viewer_seat is not None:
        return view.desks[table_context.viewer_seat]
    return view.desk if isinstance(view, SeatView) else None


def _build_ranking_row(view: PublicView, table_context: TableContext, seat: int, rank_gain: int) -> FinalRankingRow:
    standing, seat_outcome = view.scoreboard[seat], table_context.seat_outcomes[seat]
    answers, credit, claims, spent = round_parts_to_total(
        [standing.knowledge, standing.credit, standing.claims, -standing.spend], standing.score
    )
    player = table_context.seats[seat].player
    details = [
        player if player != standing.alias else "",
        "you" if seat == table_context.viewer_seat else "",
        seat_outcome.forfeit,
        f"a bot played {seat_outcome.bot_turns} of {format_count(seat_outcome.turns, 'turn')}"
        if seat_outcome.bot_turns
        else "",
    ]
    return FinalRankingRow(
        seat=seat,
        line=standing,
        placing=seat_outcome,
        about=" · ".join(filter(None, details)),
        answers=answers,
        credit=credit,
        claims=claims,
        spent=-spent,
        rank_gain=rank_gain,
    )


def _list_score_components(viewer_row: FinalRankingRow) -> list[Payment]:
    """List the nonzero components of a seat's score."""
    parts = [
        Payment(viewer_row.answers, f"for {format_count(viewer_row.line.correct, 'right answer')}"),
        Payment(viewer_row.credit, "for cards that helped rivals"),
        Payment(viewer_row.claims, "for claims"),
        Payment(-viewer_row.spent, f"for {format_count(viewer_row.line.experiments, 'experiment')}"),
    ]
    return [part for part in parts if part.amount]


def _find_most_accurate_alias(rows: list[FinalRankingRow]) -> str:
    """Return the alias of the seat with the most right answers, or "" if it is tied or a bot played for it."""
    best, second, *_ = sorted(rows, key=lambda row: -row.line.correct)
    return best.line.alias if best.line.correct > second.line.correct and not best.placing.bot_turns else ""


def _format_result(rows: list[FinalRankingRow]) -> str:
    winners = [row for row in rows if row.placing.finish in (Outcome.WON, Outcome.TIED)]
    if not winners:
        return "Nobody won."
    names = format_list([row.line.alias for row in winners])
    return f"{names} {'won' if len(winners) == 1 else 'tied'}, with {format_money(winners[0].line.score)}."


def _format_viewer_result(viewer_row: FinalRankingRow, rows: list[FinalRankingRow]) -> str:
    rank, score = viewer_row.placing.place, format_money(viewer_row.line.score)
    if rank is None:
        return "You forfeited this game."
    if viewer_row.placing.finish is Outcome.CUT_SHORT:
        return f"Nobody won. You had {score}."
    if viewer_row.placing.finish is Outcome.WON:
        return f"You won, with {score}."
    if sum(row.placing.place == rank for row in rows) > 1:
        return f"You tied for {common.format_ordinal(rank)}, with {score}."
    return f"You came {common.format_ordinal(rank)}, with {score}."


def _format_praise(view: PublicView, viewer_row: FinalRankingRow) -> str:
    """Return the viewer's best achievement in the game, or the reason for their forfeit."""
    if viewer_row.placing.forfeit:
        return f"Your seat {viewer_row.placing.forfeit}."
    standing = viewer_row.line
    correct_claim_count = sum(
        bool(claim.right) for machine in view.finished for claim in machine.claims if claim.seat == viewer_row.seat
    )
    if correct_claim_count:
        machine_count = len(view.finished)
        return (
            "You named the rule."
            if machine_count == 1
            else f"You named {correct_claim_count} of the {machine_count} rules."
        )
    if standing.answered and standing.correct == standing.answered:
        return "You got every test strip right."
    if standing.credit and standing.credit == max(other.credit for other in view.scoreboard):
        return "Nobody's cards earned more than yours."
    return (
        f"You got {standing.correct} of {standing.answered} test strips right."
        if 2 * standing.correct > standing.answered
        else ""
    )
