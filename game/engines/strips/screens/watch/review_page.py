"""The review: one seat's play on every machine of a finished game."""

from typing import NamedTuple

from game.common.chart import Chart, build_line_chart
from game.engines.core.screen import Panel, TableContext
from game.engines.strips.catalogue import Rule
from game.engines.strips.config import Phase
from game.engines.strips.review import (
    SeatReview,
    build_seat_review,
    count_turns_played,
    get_machine_rule,
    get_round_at_turn,
)
from game.engines.strips.rule_names import find_rule
from game.engines.strips.screens import common
from game.engines.strips.screens.watch import history
from game.engines.strips.views import GalleryView, JudgedClaim


class MachineReview(NamedTuple):
    number: int
    rule: Rule
    seat_review: SeatReview
    known_label: str
    """When the seat could have known the rule, or "" if it never could."""
    named_label: str
    claim: JudgedClaim | None
    claimed_rule: Rule | None
    claim_turn_name: str
    credit: float
    cards: int
    chart: Chart
    turns: list[str]
    rules_left: list[tuple[str, list[int]]]


def build_review_panel(view: GalleryView, table_context: TableContext) -> Panel:
    seat = table_context.viewer_seat or 0
    context = {
        "seats": list(zip(view.scoreboard, table_context.seats, table_context.seat_outcomes, strict=True)),
        "seat": seat,
        "standing": view.scoreboard[seat],
        "placing": table_context.seat_outcomes[seat],
        "place": common.format_ordinal(rank) if (rank := table_context.seat_outcomes[seat].place) else "",
        "missed": view.desks[seat].missed,
        "config": view.config,
        "machines": [_build_machine_review(machine, seat) for machine in history.list_machine_views(view)],
    }
    return Panel("strips/watch/review.html", context)


def _build_machine_review(view: GalleryView, seat: int) -> MachineReview:
    reviews = [build_seat_review(view, seat_index) for seat_index in range(len(view.desks))]
    seat_review = reviews[seat]
    claim = next((claim for claim in view.finished[-1].claims if claim.seat == seat), None)
    turns = range(view.first_turn, count_turns_played(view) + 1)
    chart = build_line_chart(
        "Rules left for each seat, by turn",
        [review.rules_left for review in reviews],
        range(len(turns) + 1),
        "{:,.0f}".format,
        logarithmic=True,
    )
    return MachineReview(
        number=view.machine,
        rule=get_machine_rule(view),
        seat_review=seat_review,
        known_label=_format_known_turn(view, seat_review.known_turn),
        named_label=f"in {history.format_turn_name(view, seat_review.named_turn)}" if seat_review.named_turn else "",
        claim=claim,
        claimed_rule=find_rule(claim.name) if claim and claim.name else None,
        claim_turn_name=history.format_turn_name(view, claim.turn) if claim else "",
        credit=sum(test.credit[seat] for test in view.tests),
        cards=sum(fact.author == seat for fact in view.corkboard),
        chart=chart,
        turns=[
            "test" if view.schedule[turn - 1] is Phase.TEST else str(get_round_at_turn(view, turn)) for turn in turns
        ],
        rules_left=[
            (standing.alias, review.rules_left) for standing, review in zip(view.scoreboard, reviews, strict=True)
        ],
    )


def _format_known_turn(view: GalleryView, turn: int | None) -> str:
    if turn is None:
        return ""
    return "from the start" if turn < view.first_turn else f"after {history.format_turn_name(view, turn)}"
