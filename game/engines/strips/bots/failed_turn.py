"""The move recorded when a model fails to play a turn outside the site. It is never a bot's move."""

from game.engines.strips.engine import Engine
from game.engines.strips.moves import Move
from game.engines.strips.strip import FAIL, PASS


def build_failed_move(match: Engine, seat: int) -> Move:
    """Skip a round, or get every strip of a test wrong. A pending result is hoarded."""
    truth = match.get_gallery_view().truth or ()
    return Move(answers=tuple(FAIL if verdict is PASS else PASS for verdict in truth), fallback=True)
