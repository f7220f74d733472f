"""Code that returns None for every card is an error, in the preview and in the judgement."""

import pytest

from game.engines.cards.deck import encode_line
from game.engines.cards.judge.equivalence import Judgement, ObservedVerdict, judge_hypothesis, preview_hypothesis

SECRET = "card.rank < 7"
FUNCTION = "def rule(card, mainline):\n    return card.rank < 7\n"
LINE = encode_line(["AH"])
ACCEPTED, REJECTED = ObservedVerdict(LINE, "2H", True), ObservedVerdict(LINE, "KH", False)


@pytest.mark.parametrize("observations", [[], [ACCEPTED], [REJECTED]])
@pytest.mark.parametrize(
    ("code", "advice"),
    [
        (f"{FUNCTION}print(rule(card, mainline))", "delete that line"),
        ("print(card.rank < 7)", "Use return, not print"),
        ("if card.rank > 13:\n    return True", "Make it return its answer"),
    ],
)
def test_the_preview_and_the_judge_give_the_same_error(code, advice, observations):
    judgement = judge_hypothesis(SECRET, code, observations)
    assert (judgement.correct, judgement.unrunnable) == (False, False)
    assert "gives None for every card" in judgement.error
    assert advice in judgement.error
    assert preview_hypothesis(code, observations, LINE, ["3C"]).error == judgement.error


@pytest.mark.parametrize(
    "code",
    [
        "False",
        "if card.symbol == 'QS':\n    return True",
        "if mainline[-1].color == 'black':\n    return True",
        "if len(mainline) > 2:\n    return card.is_face",
    ],
)
def test_wrong_code_that_sometimes_answers_has_no_error(code):
    assert judge_hypothesis(SECRET, code, [REJECTED]) == Judgement(False)
    assert preview_hypothesis(code, [REJECTED], LINE, ["3C"]).error == ""


def test_none_still_rejects_a_card():
    assert judge_hypothesis(SECRET, "if card.rank < 7:\n    return True", [REJECTED]).correct
