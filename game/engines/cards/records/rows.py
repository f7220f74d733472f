"""An episode's plays as tidy rows."""

from game.common.structs import JsonStruct
from game.engines.cards.deck import Card
from game.engines.cards.engine import Engine
from game.engines.cards.events import Play


class CardsMoveRow(JsonStruct):
    turn: int
    seat: int
    card: Card
    accepted: bool
    hypothesis: str
    solved: bool
    seconds: float


def build_move_rows(engine: Engine) -> list[CardsMoveRow]:
    plays = [event for event in engine.events if isinstance(event, Play)]
    return [
        CardsMoveRow(play.turn, play.seat, play.card, play.accepted, play.rule, play.correct, play.at) for play in plays
    ]
