"""Playing along: marking a spectator's answers to a test, and the rule that they name."""

from collections.abc import Mapping
from typing import NamedTuple

from game.engines.core.screen import Panel
from game.engines.strips.review import build_seat_review
from game.engines.strips.rule_names import find_rule
from game.engines.strips.screens.watch import history
from game.engines.strips.strip import FAIL, PASS
from game.engines.strips.views import GalleryView, PublicView

VERDICTS_BY_LETTER = {"P": PASS, "F": FAIL}


class PlayAlongMark(NamedTuple):
    """`right` is None for an entry that is still waiting to be marked."""

    headline: str
    detail: str
    right: bool | None


def build_play_along_panel(view: PublicView, entries: Mapping[str, str]) -> Panel:
    """Mark a `rule`, named in the turn `named`, and the `answers` to the test of the turn `test`, such as PF-P.

    Only what the view holds is used, so that nobody can learn anything of a sealed rule by guessing.
    """
    marks = [
        _mark_rule(view, entries.get("rule", ""), _parse_turn(entries.get("named", ""))),
        _mark_answers(view, entries.get("answers", ""), _parse_turn(entries.get("test", ""))),
    ]
    present_marks = [mark for mark in marks if mark]
    return Panel(
        "strips/watch/along.html#marking",
        {"marks": present_marks, "marked": any(mark.right is not None for mark in present_marks)},
    )


def _parse_turn(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 6 else 0


def _mark_rule(view: PublicView, rule_name: str, turn: int) -> PlayAlongMark | None:
    """Mark a rule that was named on the current machine, or on the previous one."""
    recent_machines = history.list_machine_views(view)[-2:]
    machine = next((machine for machine in recent_machines if machine.first_turn <= turn <= machine.turn), None)
    guess = find_rule(rule_name)
    if not machine or not guess:
        return None
    machine_label = "" if machine is view else f" of machine {machine.machine}"
    guess_text = f"You said{machine_label} that a strip passes if it {guess.words}."
    rule = history.get_known_rule(machine)
    if rule is None:
        return PlayAlongMark("Your guess is in.", f"{guess_text} It will be marked when the rule is revealed.", None)
    if not guess.is_equivalent_to(rule):
        return PlayAlongMark("Not the rule.", guess_text, False)
    solved_turns = _list_solved_turns(machine)
    if solved_turns is None:
        return PlayAlongMark("You got it!", guess_text, True)
    beaten_count = sum(solved_turn is None or solved_turn >= turn for solved_turn in solved_turns)
    comparison = (
        f"You beat {beaten_count} of the {len(solved_turns)} seats to it."
        if beaten_count
        else "Every seat got there before you."
    )
    return PlayAlongMark("You got it!", f"{guess_text} {comparison}", True)


def _list_solved_turns(view: PublicView) -> list[int | None] | None:
    """Return the turn in which each seat found the rule, or None if `view` does not show that.

    With claims, this requires a correct claim (or, in a `GalleryView`, hypothesis). Otherwise, having evidence that
    leaves one rule also counts.
    """
    seats = range(len(view.scoreboard))
    if isinstance(view, GalleryView):
        reviews = [build_seat_review(view, seat) for seat in seats]
        if view.config.claim_prize:
            return [seat_review.named_turn for seat_review in reviews]
        return [
            min(filter(None, [seat_review.named_turn, seat_review.known_turn]), default=None) for seat_review in reviews
        ]
    if not (view.config.claim_prize and view.finished[-1].complete):
        return None
    claim_turns_by_seat = {claim.seat: claim.turn for claim in view.finished[-1].claims if claim.right}
    return [claim_turns_by_seat.get(seat) for seat in seats]


def _mark_answers(view: PublicView, answers: str, turn: int) -> PlayAlongMark | None:
    settled_tests = [test for machine in history.list_machine_views(view) for test in machine.tests]
    if not settled_tests or (test := settled_tests[-1]).turn != turn:
        return None
    correct_count = sum(
        VERDICTS_BY_LETTER.get(letter) is truth for letter, truth in zip(answers, test.truth, strict=False)
    )
    beaten_count, tied_count = (
        sum(correct < correct_count for correct in test.correct),
        test.correct.count(correct_count),
    )
    tie_text = f", and tied with {tied_count}" if tied_count else ""
    return PlayAlongMark(
        headline=f"{correct_count} of {len(test.truth)} right in the last test.",
        detail=f"You beat {beaten_count or 'none'} of the {len(test.correct)} seats{tie_text}.",
        right=2 * correct_count > len(test.truth),
    )
