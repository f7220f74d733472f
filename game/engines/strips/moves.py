"""A seat's `Move`, and its parsers for replies and forms."""

from collections.abc import Mapping

from msgspec.structs import replace

from game.common.structs import JsonStruct
from game.engines.core.replies import IllegalMoveError, parse_text_field, quote_value
from game.engines.strips.rule_names import parse_rule
from game.engines.strips.strip import FAIL, PASS, Strip, Verdict, parse_strip
from game.engines.strips.views import SeatView

HYPOTHESIS_LIMIT = 120
NOTES_LIMIT = 600
BOOLEANS_BY_TEXT = {"true": True, "yes": True, "false": False, "no": False}
VERDICTS_BY_TEXT = {"pass": PASS, "true": PASS, "fail": FAIL, "false": FAIL}


class Move(JsonStruct):
    """Empty text keeps the earlier text, unless it is marked to be cleared."""

    experiment: Strip = ""
    answers: tuple[Verdict, ...] = ()
    publish: bool = False
    hypothesis: str = ""
    notes: str = ""
    scripted: bool = False
    fallback: bool = False
    claim: str = ""
    clear_hypothesis: bool = False
    clear_notes: bool = False


REPLY_FIELDS: dict[str, dict[str, object]] = {
    "experiment": {"type": "string", "description": 'in a round, a strip such as "RBGY", or "" to skip.'},
    "answers": {"type": "array", "items": {"enum": ["PASS", "FAIL"]}, "description": "in a test, one for each strip."},
    "publish": {"type": "boolean", "description": "publish the pending result. Left out, it is hoarded."},
    "hypothesis": {
        "type": "string",
        "description": f"public, cut to {HYPOTHESIS_LIMIT} characters. Empty keeps the last.",
    },
    "notes": {"type": "string", "description": f"private, cut to {NOTES_LIMIT} characters. Empty keeps the last."},
    "claim": {
        "type": "string",
        "description": 'where there is a claimPrize, and once a machine: a rule\'s name, such as "STARTS R".',
    },
}


def parse_move(reply: Mapping[str, object], view: SeatView) -> Move:
    """Parse a program's reply to the open turn."""
    experiment, answers = reply.get("experiment"), reply.get("answers")
    if not view.test and answers and not experiment:
        raise IllegalMoveError('This is a research round, not a test. Send experiment: a strip, or "" to skip.')
    hypothesis = parse_text_field(reply.get("hypothesis"), "hypothesis", HYPOTHESIS_LIMIT, one_line=True)
    return Move(
        experiment="" if view.test else _parse_experiment(experiment),
        answers=_parse_answers(answers, len(view.test.strips)) if view.test else (),
        publish=_parse_publish(reply.get("publish")),
        hypothesis=hypothesis if view.config.public_hypotheses else "",
        notes=parse_text_field(reply.get("notes"), "notes", NOTES_LIMIT),
        claim=_parse_claim(reply.get("claim"), view),
    )


def to_reply(view: SeatView, move: Move) -> dict[str, object]:
    """Serialize `move` as a program's reply, omitting the fields that do not apply to the turn."""
    reply: dict[str, object] = {"publish": move.publish} if view.desk.pending else {}
    if view.test:
        reply["answers"] = [answer.upper() for answer in move.answers]
    else:
        reply["experiment"] = move.experiment
    texts = {"claim": move.claim, "notes": move.notes}
    if view.config.public_hypotheses:
        texts["hypothesis"] = move.hypothesis
    return reply | {field: text for field, text in texts.items() if text}


def parse_form(form: Mapping[str, str], view: SeatView) -> Move:
    """Parse the move form. Unlike a program, a person may not skip or hoard by omission, and may clear a text."""
    if view.desk.pending and "publish" not in form:
        raise IllegalMoveError("Choose Publish or Hoard for your last result.")
    reply: dict[str, object] = dict(form)
    if view.test:
        fields = [f"answer-{number}" for number in range(1, len(view.test.strips) + 1)]
        if missing_numbers := [str(number) for number, field in enumerate(fields, 1) if field not in form]:
            raise IllegalMoveError(f"Mark every strip PASS or FAIL. Still unmarked: {', '.join(missing_numbers)}.")
        reply["answers"] = [form[field] for field in fields]
    elif "skip" in form:
        reply["experiment"] = ""
    elif not form.get("experiment", "").strip():
        raise IllegalMoveError("Build a strip of four tokens to run, or press Skip.")
    return replace(
        parse_move(reply, view),
        clear_hypothesis=is_field_cleared(form, "hypothesis", view.scoreboard[view.seat].hypothesis),
        clear_notes=is_field_cleared(form, "notes", view.desk.notes),
    )


def is_field_cleared(form: Mapping[str, str], field: str, previous_text: str) -> bool:
    """Return whether `form` blanks a `field` that held `previous_text`. An omitted field keeps its text."""
    return bool(previous_text) and field in form and _is_blank(form[field])


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _parse_claim(value: object, view: SeatView) -> str:
    if _is_blank(value) or value is False:
        return ""
    if not view.config.claim_prize:
        raise IllegalMoveError("This table has no prize for naming the rule, so it takes no claims.")
    if view.desk.claim:
        raise IllegalMoveError(
            f"You have already claimed {view.desk.claim.text}. A seat has one claim on each machine."
        )
    return parse_rule(value).name


def _parse_experiment(value: object) -> Strip:
    return "" if _is_blank(value) else parse_strip(value)


def _parse_publish(value: object) -> bool:
    choice = False if value is None else BOOLEANS_BY_TEXT.get(_normalize_token(value))
    if choice is None:
        raise IllegalMoveError(f"publish must be true or false, not {quote_value(value)}.")
    return choice


def _parse_answers(value: object, expected_count: int) -> tuple[Verdict, ...]:
    if not isinstance(value, list | tuple) or len(value) != expected_count:
        actual = f"{len(value)}" if isinstance(value, list | tuple) else quote_value(value)
        raise IllegalMoveError(
            f"This is a test: answers must be a list of {expected_count}, each PASS or FAIL. Got {actual}."
        )
    for number, answer in enumerate(value, 1):
        if _normalize_token(answer) not in VERDICTS_BY_TEXT:
            raise IllegalMoveError(f"Answer {number} must be PASS or FAIL, not {quote_value(answer)}.")
    return tuple(VERDICTS_BY_TEXT[_normalize_token(answer)] for answer in value)


def _normalize_token(value: object) -> str:
    return str(value).strip().lower() if isinstance(value, str | bool) else ""
