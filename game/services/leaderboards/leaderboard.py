"""Finding a revision's leaderboard, and the bots' scores on it."""

import msgspec

from game.models import Preset, Revision
from game.research.simulation.bot_scores import BotScores
from game.services.tables.errors import RequestError


def find_revision(preset: Preset, number: str) -> Revision:
    """Return the revision with `number`, or the current one if `number` is not decimal."""
    revision_number = int(number[:9]) if number.isdecimal() else preset.revision.number
    if revision := preset.revisions.filter(number=revision_number).first():
        return revision
    raise RequestError("not_found", f"The revisions of {preset} run from 1 to {preset.revision.number}.", 404)


def get_bot_scores(revision: Revision) -> BotScores:
    """Return the scores that have been computed so far, best first."""
    scores = msgspec.convert(revision.bot_scores, BotScores)
    return {bot: scores[bot] for bot in sorted(scores, key=lambda bot: -scores[bot].mean)}
