"""The team and its chat, which every page of a game has."""

from typing import NamedTuple

from game.engines.cards.views import PublicView
from game.engines.core.screen import ItemList, TableContext
from game.engines.core.stop_reason import StopReason

STOP_DESCRIPTIONS = {
    StopReason.SOLVED: "solved it",
    StopReason.MAX_TURNS: "ran out of plays",
    StopReason.INVALID_ACTIONS: "made too many invalid actions",
    StopReason.LEFT: "left the game",
    StopReason.STOPPED: "had to stop early",
    StopReason.MAX_CALLS: "ran out of model calls",
    StopReason.CONTEXT_OVERFLOW: "outgrew the model's context",
    StopReason.CONTENT_FILTER: "had a call refused by the provider's filter",
    StopReason.PROVIDER_ERROR: "got no answer from the model's provider",
    StopReason.ALLOWANCE: "used up the day's allowance of model calls",
}
"""Why a seat stopped before its team did, as a phrase that follows its alias or "you"."""


class Teammate(NamedTuple):
    seat: int
    alias: str
    you: bool
    player: str | None
    plays: int
    stopped: str


class ChatLine(NamedTuple):
    seat: int
    alias: str
    text: str


def describe_stop_reason(view: PublicView, table_context: TableContext, seat: int) -> str:
    if table_context.seat_outcomes and not table_context.is_replay and table_context.seat_outcomes[seat].forfeit:
        return table_context.seat_outcomes[seat].forfeit
    stop_reason = view.team[seat].stop
    return STOP_DESCRIPTIONS.get(stop_reason, "") if stop_reason else ""


def list_teammates(view: PublicView, table_context: TableContext) -> list[Teammate]:
    return [
        Teammate(
            seat=seat,
            alias=standing.alias,
            you=seat == table_context.viewer_seat and not table_context.is_replay,
            player=table_context.seats[seat].player,
            plays=standing.turns_used,
            stopped=describe_stop_reason(view, table_context, seat),
        )
        for seat, standing in enumerate(view.team)
    ]


def build_team_parts(view: PublicView, table_context: TableContext) -> dict[str, ItemList]:
    chat = [
        ChatLine(seat=message.seat, alias=view.team[message.seat].alias, text=message.text) for message in view.messages
    ]
    return {
        "team": ItemList("cards/team.html#teammate", list_teammates(view, table_context)),
        "chat": ItemList("cards/team.html#said", chat),
    }
