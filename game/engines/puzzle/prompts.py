"""The puzzle's prompts: its rules and catalogue, with no advice on strategy."""

from game.common.formatting import format_count
from game.engines.core.prompt import Narrator, Prompt, ToolSpec, append_strategy
from game.engines.puzzle.config import INVALID_LIMIT
from game.engines.puzzle.facts import Fact
from game.engines.puzzle.views import SeatView
from game.engines.strips.catalogue import get_catalogue

PROMPT_VERSION = 1
"""Scores depend on the prompt text. Increment this with any change to it."""

SYSTEM_TEMPLATE = """\
You are solving a puzzle. A strip is four tokens in a row, each R (red), B (blue), G (green) or Y (yellow), like RBGY. \
A secret rule gives every strip PASS or FAIL. Your task is to name the rule.

{secret} A strip passes if it is as described. In a name, a colour is its letter.
{kinds}

You have {moves} moves. For each, call move(experiment, guess) once, filling in one argument and leaving the other "". \
An experiment is a strip, and you are told its verdict. A guess is a rule's name, like {example}. It is right if it \
gives every strip the same verdict as the secret rule. If it is wrong, you are shown a strip on which it fails. An \
illegal move, or a reply with no tool call, uses no move, but {invalid} of them end the puzzle.

Naming the rule on move n scores ({moves} + 1 - n) / {moves}. Not naming it scores 0."""
SINGLE_RULE_TEXT = "The secret is one of these rules."
RULE_PAIR_TEXT = "The secret is two of these rules, joined by AND or OR."

MOVE_TOOL = ToolSpec(
    "move",
    "Try a strip, or guess the rule.",
    {"experiment": 'A strip like RBGY, or "" to guess.', "guess": 'A rule\'s name, or "" to experiment.'},
)


def build_prompt(view: SeatView, strategy: str) -> Prompt:
    catalogue = get_catalogue(view.config.catalogue)
    template_lines = [
        f"{template.name}: {template.words}".format("<colour>", "<colour2>")
        for template in catalogue.templates.values()
    ]
    system = SYSTEM_TEMPLATE.format(
        secret=RULE_PAIR_TEXT if catalogue.has_pairs else SINGLE_RULE_TEXT,
        kinds="\n".join(template_lines),
        moves=view.config.max_moves,
        example="STARTS R OR PARITY B ODD" if catalogue.has_pairs else "STARTS R",
        invalid=INVALID_LIMIT,
    )
    user = (
        f"Known so far: {', '.join(map(_format_fact, view.facts))}. "
        f"You have {format_count(view.moves_left, 'move')} left."
    )
    return Prompt(append_strategy(system, strategy), user, tools=(MOVE_TOOL,))


def format_move_result(view: SeatView) -> str:
    play = view.plays[-1]
    if play.fact is None:
        return f"Move {play.turn}: {play.guess} is correct."
    answer = f"{play.guess} is wrong, since {_format_fact(play.fact)}" if play.guess else _format_fact(play.fact)
    return f"Move {play.turn}: {answer}. You have {format_count(view.moves_left, 'move')} left."


def _format_fact(fact: Fact) -> str:
    return f"{fact.strip} is {fact.verdict.upper()}"


NARRATOR = Narrator(
    move_tool=MOVE_TOOL,
    message_tool=None,
    describe_result=format_move_result,
    format_inbox=lambda view, read_count: ("", 0),
)
