"""The fallback move for a seat that has timed out."""

from collections.abc import Mapping
from contextlib import suppress

from game.engines.core.replies import IllegalMoveError, parse_text_field
from game.engines.strips.moves import BOOLEANS_BY_TEXT, NOTES_LIMIT, VERDICTS_BY_TEXT, Move, is_field_cleared
from game.engines.strips.rule_names import find_rule
from game.engines.strips.strip import parse_strip
from game.engines.strips.views import SeatView

MAX_TEST_STRIPS = 12
DRAFT_FIELDS = {
    "experiment": 20,
    "publish": 10,
    "claim": 200,
    "notes": 2 * NOTES_LIMIT,  # A form sends each line break as two characters.
    **{f"answer-{number}": 10 for number in range(1, MAX_TEST_STRIPS + 1)},
}
"""The maximum length of each form field that `build_fallback_move` reads."""


def build_fallback_move(view: SeatView, move: Move, draft: Mapping[str, str]) -> Move:
    """Merge the answers, strip, notes and publish choice in a person's `draft` into the stand-in's `move`.

    A fully answered test counts as their own, and so does a claim that they had ticked with it. Any other move is the
    stand-in's, which never claims. There is no hypothesis: theirs may be incomplete, and the stand-in's would reveal
    what the seat hoards.
    """

    def get_draft_value(field: str) -> str:
        return draft.get(field, "").strip().lower()

    draft_answers = [
        VERDICTS_BY_TEXT.get(get_draft_value(f"answer-{number}")) for number in range(1, len(move.answers) + 1)
    ]
    is_test_complete = bool(draft_answers) and None not in draft_answers
    experiment = move.experiment
    if not view.test:
        with suppress(IllegalMoveError):
            experiment = parse_strip(draft.get("experiment"))
    claim = find_rule(draft.get("claim", "")) if is_test_complete and view.may_claim else None
    return Move(
        experiment=experiment,
        answers=tuple(
            draft_answer or bot_answer for draft_answer, bot_answer in zip(draft_answers, move.answers, strict=True)
        ),
        publish=BOOLEANS_BY_TEXT.get(get_draft_value("publish"), move.publish),
        claim=claim.name if claim else "",
        notes=parse_text_field(draft.get("notes"), "notes", NOTES_LIMIT),
        clear_notes=is_field_cleared(draft, "notes", view.desk.notes),
        scripted=not is_test_complete,
        fallback=not is_test_complete,
    )
