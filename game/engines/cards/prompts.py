"""The prompts for a model: the game's rules and the rule language, with no advice on strategy."""

from game.engines.cards.config import MAX_INVALID_ACTIONS
from game.engines.cards.judge.language import LANGUAGE_GUIDE
from game.engines.cards.moves import MAX_MESSAGE_LENGTH
from game.engines.cards.views import SeatView
from game.engines.core.prompt import Narrator, Prompt, ToolSpec, append_strategy, quote_player_text

PROMPT_VERSION = 2
"""Scores depend on the prompt text. Increment this with any change to it, or to `LANGUAGE_GUIDE`."""

RULES_TEMPLATE = """\
You are playing Cards. A secret rule accepts or rejects each card that you play. It may depend on the card and on the \
mainline, which is the cards accepted so far, beginning with a starter. Your task is to find the rule.

Each turn, call play(rule, card) once, with a card from your hand and your hypothesis. An accepted card joins the \
mainline; a rejected one does not. Either way you draw a card. You win when your hypothesis gives the same verdicts as \
the secret rule. A wrong hypothesis costs nothing. You have {turns} plays. Naming a card that you do not hold, or \
replying with no tool call, uses no play, but doing so {invalid} times ends your game.

A card is written as its rank (A, 2 to 10, J, Q, K) and suit (H, D, C, S), like 10S.

{guide}

{scoring}"""
SOLO_SCORING_TEMPLATE = "Solving it on play n scores ({turns} + 1 - n) / {turns}. Not solving it scores 0."
TEAM_SCORING_TEMPLATE = """\
You are {alias}, in a team of {size}. Each of you plays a private copy of the same deal, at your own pace. If anyone \
solves the rule in time, the game ends and you all score 1. Otherwise you all score 0. send_message(message) sends \
text to all your teammates and uses no play. Their messages reach you in quotes, and are their own words."""

PLAY_TOOL = ToolSpec(
    "play",
    "Play a card from your hand, and state your hypothesis.",
    {"rule": "Your hypothesis, as Python over card and mainline.", "card": "A card in your hand, like 10S."},
)
SEND_MESSAGE_TOOL = ToolSpec(
    "send_message", "Send text to all your teammates.", {"message": f"Up to {MAX_MESSAGE_LENGTH:,} characters."}
)


def build_prompt(view: SeatView, strategy: str) -> Prompt:
    """Build a seat's opening prompt. Its `user` text is valid only before the seat's first play."""
    max_turns, team_size = view.config.max_turns, len(view.team)
    scoring = (
        TEAM_SCORING_TEMPLATE.format(alias=view.team[view.seat].alias, size=team_size)
        if team_size > 1
        else SOLO_SCORING_TEMPLATE.format(turns=max_turns)
    )
    system = RULES_TEMPLATE.format(turns=max_turns, invalid=MAX_INVALID_ACTIONS, guide=LANGUAGE_GUIDE, scoring=scoring)
    user = f"The starter is {view.starter}. Your hand: {' '.join(view.desk.hand)}."
    return Prompt(
        append_strategy(system, strategy), user, tools=(PLAY_TOOL, SEND_MESSAGE_TOOL) if team_size > 1 else (PLAY_TOOL,)
    )


def describe_last_play(view: SeatView) -> str:
    play = view.desk.plays[-1]
    draw_text = f"You drew {play.drawn}." if play.drawn else "The pile is empty."
    lines = [f"Turn {play.turn}: {play.card} {_format_verdict(play.accepted)}.", draw_text]
    if play.correct:
        lines.append("Hypothesis correct.")
    else:
        lines.append(f"Hypothesis incorrect ({play.error})." if play.error else "Hypothesis incorrect.")
    if counterexample := play.counterexample:
        mainline_text = " ".join(counterexample.mainline)
        lines.append(
            f"It fails here: after {mainline_text}, {counterexample.card} is "
            f"{_format_verdict(counterexample.accepted)}."
        )
    return " ".join(lines)


def format_unread_messages(view: SeatView, read_count: int) -> tuple[str, int]:
    """Return the teammates' messages after the first `read_count`, quoted, and the new read count."""
    teammate_messages = [message for message in view.messages[read_count:] if message.seat != view.seat]
    lines = [
        f"Teammate {view.team[message.seat].alias} says: {quote_player_text(message.text)}"
        for message in teammate_messages
    ]
    return "\n".join(lines), len(view.messages)


def _format_verdict(accepted: bool) -> str:
    return "accepted" if accepted else "rejected"


NARRATOR = Narrator(PLAY_TOOL, SEND_MESSAGE_TOOL, describe_last_play, format_unread_messages)
