"""The puzzle's `Move`, and its parsers for replies and forms."""

from collections.abc import Mapping

from game.common.structs import JsonStruct
from game.engines.core.replies import IllegalMoveError
from game.engines.puzzle.views import SeatView
from game.engines.strips.rule_names import parse_rule
from game.engines.strips.strip import Strip, parse_strip


class Move(JsonStruct):
    """One of the two fields is empty."""

    experiment: Strip = ""
    guess: str = ""
    """A rule's name."""


REPLY_FIELDS = {
    "experiment": {"type": "string", "description": 'a strip to try, such as "RBGY". Send this or guess.'},
    "guess": {"type": "string", "description": 'a rule\'s name, such as "STARTS R". Send this or experiment.'},
}


def parse_move(reply: Mapping[str, object]) -> Move:
    """Parse a program's reply. A field that is null or blank counts as omitted."""
    experiment, guess = reply.get("experiment"), reply.get("guess")
    if _is_blank(experiment) == _is_blank(guess):
        raise IllegalMoveError("Send exactly one of experiment (a strip, like RBGY) and guess (a rule, like STARTS R).")
    if _is_blank(guess):
        return Move(experiment=parse_strip(experiment))
    return Move(guess=parse_rule(guess).name)


def parse_form(form: Mapping[str, str], view: SeatView) -> Move:
    """Parse the move form. Unlike `parse_move`, also reject a move that could not help the player."""
    if form.get("move") == "guess":
        return _parse_guess(form.get("rule", ""), view)
    return _parse_experiment(form.get("experiment", ""), view)


def _parse_guess(name: str, view: SeatView) -> Move:
    if not name:
        raise IllegalMoveError("Finish the sentence first: tap a kind of rule, and then its colours.")
    rule = parse_rule(name)
    if any(play.guess and rule.is_equivalent_to(parse_rule(play.guess)) for play in view.plays):
        raise IllegalMoveError("You have already guessed that rule. Try another.")
    return Move(guess=rule.name)


def _parse_experiment(text: str, view: SeatView) -> Move:
    if view.moves_left == 1:
        raise IllegalMoveError("This is your last move, and only a guess can solve the puzzle.")
    if len(text) < 4:
        raise IllegalMoveError("Tap four colours to build a strip.")
    strip = parse_strip(text)
    if any(fact.strip == strip for fact in view.facts):
        raise IllegalMoveError("That strip is already on the board. Try another.")
    return Move(experiment=strip)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
