"""A player's progress: the levels that they have won, and the secrets that they have seen.

Both are derived from `Episode` and `Seat` rows, so they transfer with those when a guest signs in.
"""

from dataclasses import dataclass

import msgspec
from django.db.models import Count, Exists, Max, OuterRef, Q

from game.engines.core.contract import GameDefinition, PracticeLevel
from game.engines.core.outcomes import Outcome
from game.engines.registry import GAMES
from game.models import Episode, Seat
from game.services.tables.request_identity import RequestIdentity

MAX_HISTORY_GAMES = 1000


@dataclass(frozen=True, kw_only=True)
class LevelRecord:
    """A level, and a player's win count at it."""

    number: int
    level: PracticeLevel
    wins: int


@dataclass(frozen=True, kw_only=True)
class LevelProgress:
    """A player's record in one game's levels."""

    game: GameDefinition
    level_records: list[LevelRecord]
    last_opened: int | None

    @property
    def current_level(self) -> LevelRecord:
        """The first level without a win from `last_opened` onwards, or else the last level."""
        remaining_levels = self.level_records[(self.last_opened or 1) - 1 :]
        return next(
            (level_record for level_record in remaining_levels if not level_record.wins), self.level_records[-1]
        )


def load_level_progress(identity: RequestIdentity) -> dict[str, LevelProgress]:
    """Return the progress of `identity` in each game that has levels, by game key."""
    tables = Episode.objects.filter(level__gt=0)
    if identity.user_id:
        tables = tables.filter(host_user=identity.user_id)
    else:
        tables = tables.filter(host_user=None, host_browser=identity.browser)
    win_filter = Q(seats__kind=Seat.Kind.PERSON, seats__finish=Outcome.WON)
    level_totals = (
        tables.values("game", "level").annotate(wins=Count("seats", filter=win_filter), last=Max("pk")).order_by("last")
    )
    wins = {(row["game"], row["level"]): row["wins"] for row in level_totals}
    last_opened = {row["game"]: row["level"] for row in level_totals}

    def build_progress(game: GameDefinition) -> LevelProgress:
        level_records = [
            LevelRecord(number=number, level=level, wins=wins.get((game.key, number), 0))
            for number, level in enumerate(game.rules.levels, 1)
        ]
        return LevelProgress(game=game, level_records=level_records, last_opened=last_opened.get(game.key))

    return {key: build_progress(game) for key, game in GAMES.items() if game.rules.levels}


def load_seen_secrets(identity: RequestIdentity, game: GameDefinition) -> set[str]:
    """Return the secrets of the latest `MAX_HISTORY_GAMES` games of `identity`.

    A multiplayer game is included only once it is revealed, or its secret could be found by elimination.
    """
    if identity.user_id:
        seats = Seat.objects.filter(user=identity.user_id)
    else:
        seats = Seat.objects.filter(user=None, browser=identity.browser)
    latest_episode_ids = seats.order_by("-pk").values("episode")[:MAX_HISTORY_GAMES]
    visible_filter = Q(kind=Episode.Kind.PRACTICE) | Exists(Episode.objects.filter_revealed().filter(pk=OuterRef("pk")))
    visible_episodes = Episode.objects.filter(visible_filter, game=game.key, pk__in=latest_episode_ids)
    decoder = msgspec.json.Decoder(game.rules.setup_type)
    return {
        secret
        for setup, turn in visible_episodes.values_list("setup", "turn")
        for secret in game.rules.list_used_secrets(decoder.decode(setup), turn)
    }
