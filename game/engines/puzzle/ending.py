"""Text that describes a finished puzzle, for its player and for sharing."""

from typing import NamedTuple

from game.common.formatting import format_count
from game.engines.core.stop_reason import StopReason
from game.engines.puzzle.events import Play
from game.engines.puzzle.views import GalleryView, PlayerView, PublicView

UNSOLVED_LABELS = {
    StopReason.MAX_TURNS: "Out of moves",
    StopReason.LEFT: "Given up",
    StopReason.INVALID_ACTIONS: "Too many illegal moves",
    StopReason.DEADLINE: "Out of time",
}
EMOJI_BY_MOVE_KIND = {"experiment": "🧪", "wrong": "❌", "right": "✅"}


class PuzzleChallenge(NamedTuple):
    """The parameters of a link that reproduces a puzzle. `moves` is 0 if its player did not solve it."""

    moves: int
    catalogue: str
    seed: str


def build_challenge(view: GalleryView) -> PuzzleChallenge:
    return PuzzleChallenge(view.moves_used if view.stop is StopReason.SOLVED else 0, view.config.catalogue, view.seed)


def format_outcome(view: PublicView) -> str:
    if view.stop is StopReason.SOLVED:
        return f"Solved in {format_count(view.moves_used, 'move')}"
    return UNSOLVED_LABELS.get(view.stop or StopReason.STOPPED, "Stopped early")


def format_par_comparison(view: PublicView) -> str:
    moves_over_par = view.moves_used - view.par
    if view.stop is not StopReason.SOLVED:
        return f"Par was {view.par}."
    if moves_over_par == 0:
        return "That is par: as few as perfect play can promise."
    return f"That is {abs(moves_over_par)} {'over' if moves_over_par > 0 else 'under'} par, which was {view.par}."


def format_challenge_comparison(view: PublicView) -> str:
    challenge_moves = view.config.to_beat
    if not challenge_moves:
        return ""
    if view.stop is not StopReason.SOLVED or view.moves_used > challenge_moves:
        return f"The challenge of {format_count(challenge_moves, 'move')} stands."
    return (
        f"It {'beats' if view.moves_used < challenge_moves else 'ties'} the challenge of "
        f"{format_count(challenge_moves, 'move')}."
    )


def classify_play(play: Play) -> str:
    """Return "experiment", "right" or "wrong": the kind of `play` in the progress indicator."""
    if not play.guess:
        return "experiment"
    return "right" if play.correct else "wrong"


def format_share_text(view: PlayerView, *, hinted: bool) -> str:
    """Summarize a finished puzzle with no strip, verdict or rule, like "3/8 🧪❌✅ (par 4)"."""
    moves = view.moves_used if view.stop is StopReason.SOLVED else "X"
    emoji = "".join(EMOJI_BY_MOVE_KIND[classify_play(play)] for play in view.plays) + (
        "🏳️" if view.stop is StopReason.LEFT else ""
    )
    return f"{moves}/{view.config.max_moves} {emoji} (par {view.par}{', with the hint' if hinted else ''})"
