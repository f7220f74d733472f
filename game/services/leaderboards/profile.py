"""How a profile describes a finished game."""

from typing import NamedTuple

from django.contrib.humanize.templatetags.humanize import ordinal

from game.common.formatting import format_count
from game.engines.core.outcomes import Outcome
from game.models import Episode, Seat

OUTCOME_LABELS = {
    Outcome.WON: "Won",
    Outcome.TIED: "Tied for first",
    Outcome.FORFEIT: "Forfeit",
    Outcome.CUT_SHORT: "Cut short",
}
COLUMNS = (
    *("user", "kind", "name", "score", "finish", "place", "turns", "bot_turns", "forfeit"),
    *(f"episode__{name}" for name in ("code", "game", "kind", "preset_name", "changed_at", "rating_note")),
)
"""What a profile reads of a seat and its episode. Decoding the rest would take much of the page's time."""


class FinishedGame(NamedTuple):
    seat: Seat
    episode: Episode
    result: str
    remarks: str

    @classmethod
    def from_seat(cls, seat: Seat) -> FinishedGame:
        return cls(seat=seat, episode=seat.episode, result=_format_result(seat), remarks=" ".join(_list_remarks(seat)))


def _format_result(seat: Seat) -> str:
    if seat.finish != Outcome.LOST:
        return OUTCOME_LABELS[Outcome(seat.finish)]
    # A team that does not find the rule has lost together, so none of its seats is behind another.
    return str(ordinal(seat.place)) if seat.place and seat.place > 1 else "Lost"


def _list_remarks(seat: Seat) -> list[str]:
    remarks = []
    if seat.kind != Seat.Kind.PERSON:
        remarks.append(f"Played by {seat.name}.")
    if seat.forfeit and seat.forfeit not in seat.episode.rating_note:
        remarks.append(f"The seat {seat.forfeit}.")
    if seat.bot_turns:
        remarks.append(f"A bot played {seat.bot_turns} of {format_count(seat.turns, 'turn')}.")
    if seat.episode.rating_note:
        remarks.append(seat.episode.rating_note)
    return remarks
