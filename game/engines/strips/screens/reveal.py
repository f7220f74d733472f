"""The reveal after a test or a whole machine: the answers, the rule, the payments and the ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from game.common.formatting import format_count
from game.engines.core.screen import TableContext
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.machines import build_finished_machine_view
from game.engines.strips.screens import board, chips, common
from game.engines.strips.strip import FAIL, PASS, Strip, Verdict
from game.engines.strips.views import Desk, JudgedClaim, PublicView, SeatView, SettledTest


class MarkedAnswer(NamedTuple):
    strip: Strip
    truth: Verdict
    answer: Verdict

    @property
    def right(self) -> bool:
        return self.answer is self.truth


class Payment(NamedTuple):
    amount: float
    reason: str


class RevealRankingRow(NamedTuple):
    seat: int
    name: str
    you: bool
    score: float
    note: str
    rank_gain: int
    """How many rows it has just moved up."""


@dataclass(frozen=True, kw_only=True)
class Reveal:
    turn: int
    title: str
    marks: Sequence[MarkedAnswer]
    payments: Sequence[Payment]
    ranks: Sequence[RevealRankingRow]
    rule: str
    """The rule's description, if a machine has ended and is not sealed."""
    sealed: bool
    passes: Sequence[board.EvidenceCard]
    fails: Sequence[board.EvidenceCard]
    named: bool
    """The viewer's claim was right."""

    @property
    def ends_machine(self) -> bool:
        return bool(self.rule) or self.sealed


def get_due_reveal(view: SeatView, table_context: TableContext) -> Reveal | None:
    """Return the reveal that a seat should see before its next move, or None.

    A finished machine's reveal remains due while the seat has missed every turn since.
    """
    if common.get_just_settled_test(view):
        return build_reveal(view, table_context, view.desk)
    if view.finished and all(turn in view.desk.missed for turn in range(view.first_turn, view.turn)):
        finished_view = build_finished_machine_view(view, len(view.finished))
        return build_reveal(finished_view, table_context, finished_view.desk)
    return None


def build_reveal(view: PublicView, table_context: TableContext, desk: Desk | None) -> Reveal:
    """Build the reveal of the test just settled and, if the machine has ended, its rule. `desk` is the viewer's."""
    test = common.get_just_settled_test(view)
    machine = view.finished[-1] if view.reason else None
    claims = {claim.seat: claim for claim in machine.claims} if machine else {}

    rule, cards = None, []
    if machine and machine.rule_id is not None:
        rule = get_catalogue(view.config.catalogue).rules[machine.rule_id]
        cards = board.with_highlights(rule.name, board.build_cards(view, table_context, desk))

    title = f"Machine {view.machine}" if machine and view.config.machines > 1 else ""
    marks, payments = [], []
    if test and desk and table_context.viewer_seat is not None:
        marks = [MarkedAnswer(*mark) for mark in zip(test.strips, test.truth, desk.sheets[-1].answers, strict=True)]
        player_label = (
            "a bot"
            if test.turn in desk.missed
            else common.get_seat_label(view, table_context, table_context.viewer_seat).replace("You", "you")
        )
        title = (
            f"{title or f'Test {test.number}'}: {player_label} got "
            f"{test.correct[table_context.viewer_seat]} of {len(marks)} right"
        )
        payments = _list_test_payments(view, test, table_context.viewer_seat)
        if desk.claim and table_context.viewer_seat in claims:
            payments.append(_build_claim_payment(claims[table_context.viewer_seat], desk.claim.text))

    return Reveal(
        turn=test.turn if test else view.turn,
        title=title,
        marks=marks,
        payments=payments,
        ranks=_build_ranking_rows(view, table_context, test, claims) if test else [],
        rule=rule.words if rule else "",
        named=any(claim.right and claim.seat == table_context.viewer_seat for claim in claims.values())
        and not table_context.is_replay,
        sealed=machine is not None and rule is None,
        passes=[card for card in cards if card.verdict is PASS],
        fails=[card for card in cards if card.verdict is FAIL],
    )


def _list_test_payments(view: PublicView, test: SettledTest, seat: int) -> list[Payment]:
    answers = f"for {test.correct[seat]} of the table's {format_count(sum(test.correct), 'right answer')}"
    payments = [Payment(test.pool[seat], answers)]
    if test.credit[seat]:
        payments.append(Payment(test.credit[seat], "for cards that helped rivals answer"))
    elif any(fact.author == seat and fact.turn < test.turn for fact in view.corkboard):
        payments.append(Payment(0.0, "from publishing: no card helped a rival"))
    return payments


def _build_claim_payment(claim: JudgedClaim, rule_name: str) -> Payment:
    return Payment(
        claim.amount, "for naming the rule" if claim.right else f"for claiming “{chips.describe_rule(rule_name)}”"
    )


def _build_ranking_rows(
    view: PublicView, table_context: TableContext, test: SettledTest, claims: dict[int, JudgedClaim]
) -> list[RevealRankingRow]:
    scores = [standing.score for standing in view.scoreboard]
    payouts = [pool + credit for pool, credit in zip(test.pool, test.credit, strict=True)]
    for claim in claims.values():
        payouts[claim.seat] += claim.amount
    previous_order = _sort_seats_by_score([score - amount for score, amount in zip(scores, payouts, strict=True)])

    def format_note(seat: int) -> str:
        answers = f"{test.correct[seat]} right"
        if seat not in claims:
            return answers
        return f"{answers}, {'named the rule' if claims[seat].right else 'claimed wrongly'}"

    return [
        RevealRankingRow(
            seat=seat,
            name=common.get_seat_label(view, table_context, seat),
            you=seat == table_context.viewer_seat,
            score=scores[seat],
            note=format_note(seat),
            rank_gain=previous_order.index(seat) - row_index,
        )
        for row_index, seat in enumerate(_sort_seats_by_score(scores))
    ]


def _sort_seats_by_score(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda seat: -round(scores[seat], 2))
