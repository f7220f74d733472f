"""The lobby's lists. A live table's row contains only data that is in its public view."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from game.common import formatting
from game.engines.core.outcomes import Outcome
from game.engines.registry import GAMES
from game.models import Episode, Seat
from game.services.tables import clock, limits
from game.services.tables.errors import RequestError
from game.services.tables.names import display_names
from game.services.tables.request_identity import RequestIdentity

SHORT_CODE_LENGTH = 6
CONFUSABLE_CHARACTERS = str.maketrans("l1", "ii")
"""Codes contain no `l` or `1`, so either is treated as a misread capital `I`."""
MAX_ROWS = 8
GUEST_AGENT_NAME = "Guest agent"
"""Replaces, in the public lists, the name of an agent that has no account."""
IDLE_TIMEOUT = timedelta(minutes=2)


@dataclass(frozen=True, kw_only=True)
class LobbyRow:
    code: str
    game: str
    kind: str
    preset: str
    created_at: datetime
    player_names: tuple[str, ...]
    open_seats: int
    progress: str
    """Display text: the open seat count, the turn or the winner."""

    @property
    def name(self) -> str:
        return format_short_name(self.code)

    @property
    def players_text(self) -> str:
        return formatting.format_list(self.player_names) or ("Nobody seated yet" if self.open_seats else "Bots")


def format_short_name(code: str) -> str:
    """Return the first 4 characters of `code`, which distinguish the tables in one room."""
    return code[:4].upper()


def format_short_code(code: str) -> str:
    """Return the prefix of `code` (30 bits) that players type to join."""
    return code[:SHORT_CODE_LENGTH].upper()


def build_short_code_filter(code_input: str) -> Q:
    """Build a filter for the rows whose `code` starts with the normalized `code_input`."""
    prefix = re.sub(r"[\s-]", "", code_input.lower()).translate(CONFUSABLE_CHARACTERS)
    is_short_code = re.fullmatch(rf"[a-z0-9]{{{SHORT_CODE_LENGTH}}}", prefix)
    return Q(code__range=(prefix, prefix + 14 * "z")) if is_short_code else Q(pk=None)


def find_by_short_code(code_input: str, identity: RequestIdentity) -> Episode:
    """Find an unfinished custom table. Failed lookups are rate limited, to prevent enumeration."""
    limits.WRONG_CODES.check(identity.address)
    custom_tables = Episode.objects.filter_unfinished().filter(kind=Episode.Kind.CUSTOM)
    if episode := custom_tables.filter(build_short_code_filter(code_input)).order_by("pk").last():
        return episode
    limits.WRONG_CODES.increment(identity.address)
    detail = f"No class or unfinished table has that code. A code has {SHORT_CODE_LENGTH} letters and digits."
    raise RequestError("not_found", detail, 404)


def get_listed_episodes() -> QuerySet[Episode]:
    return Episode.objects.filter(listed=True).order_by("-changed_at")


def list_open_tables() -> list[LobbyRow]:
    return build_lobby_rows(get_listed_episodes().filter(status=Episode.Status.LOBBY)[:MAX_ROWS])


def list_live_tables() -> list[LobbyRow]:
    idle_filter = Q(kind=Episode.Kind.PRACTICE, changed_at__lt=clock.now() - IDLE_TIMEOUT)
    return build_lobby_rows(
        get_listed_episodes()
        .filter(status=Episode.Status.LIVE)
        .exclude(idle_filter | Q(kind=Episode.Kind.HOUSE))[:MAX_ROWS]
    )


def list_recent_results() -> list[LobbyRow]:
    completed_tables = get_listed_episodes().filter(status=Episode.Status.DONE, ending=Episode.Ending.PLAYED)
    return build_lobby_rows(completed_tables.exclude(kind=Episode.Kind.HOUSE)[:MAX_ROWS])


def list_resumable_tables(identity: RequestIdentity) -> list[LobbyRow]:
    return build_lobby_rows(get_resumable_episodes(identity), show_nicknames=True)


def get_resumable_episodes(identity: RequestIdentity) -> QuerySet[Episode]:
    """Return the unfinished tables at which `identity` has a seat, most recently changed first."""
    owner_filter = Q(user=identity.user_id) if identity.user_id else Q(browser=identity.browser, user=None)
    seats = Seat.objects.filter(owner_filter, episode=OuterRef("pk"), kind=Seat.Kind.PERSON, left=False)
    return Episode.objects.filter_unfinished().filter(Exists(seats)).order_by("-changed_at")


def get_hosted_episodes(identity: RequestIdentity) -> QuerySet[Episode]:
    """Return the unfinished custom tables that `identity` created, oldest first."""
    host_filter = (
        Q(host_user=identity.user_id) if identity.user_id else Q(host_browser=identity.browser, host_user=None)
    )
    return Episode.objects.filter_unfinished().filter(host_filter, kind=Episode.Kind.CUSTOM).order_by("created_at")


def build_lobby_rows(episodes: QuerySet[Episode], *, show_nicknames: bool = False) -> list[LobbyRow]:
    loaded_episodes = list(episodes.only("code", "game", "kind", "status", "preset_name", "turn", "created_at"))
    if not loaded_episodes:
        return []
    seats = defaultdict(list)
    columns = ("episode", "kind", "name", "user", "browser", "token", "finish", "turns", "bot_turns")
    for seat in Seat.objects.filter(episode__in=loaded_episodes).only(*columns).order_by("episode", "number"):
        if seat.kind == Seat.Kind.AGENT and seat.token and not seat.user_id and not show_nicknames:
            seat.name = GUEST_AGENT_NAME
        seats[seat.episode_id].append(seat)
    return [
        build_lobby_row(episode, seats[episode.pk] if show_nicknames else display_names.mask_seats(seats[episode.pk]))
        for episode in loaded_episodes
    ]


def build_lobby_row(episode: Episode, seats: Sequence[Seat]) -> LobbyRow:
    """Build the row for `episode`. Names are sorted, so that their order does not leak seat numbers."""
    seats = sorted(seats, key=str)
    open_seats = sum(seat.kind == Seat.Kind.OPEN for seat in seats)
    if open_seats:
        progress = formatting.format_count(open_seats, "open seat")
    elif episode.status == Episode.Status.LIVE:
        progress = f"turn {episode.turn}"
    else:
        progress = _format_outcome(seats)
    return LobbyRow(
        code=episode.code,
        game=GAMES[episode.game].title,
        kind=episode.kind,
        preset=episode.preset_name,
        created_at=episode.created_at,
        player_names=tuple(seat.name for seat in seats if seat.kind not in (Seat.Kind.OPEN, Seat.Kind.BOT)),
        open_seats=open_seats,
        progress=progress,
    )


def _format_outcome(seats: Sequence[Seat]) -> str:
    for finish, label_prefix in ((Outcome.WON, "won by"), (Outcome.TIED, "tied between")):
        if counts := Counter(_format_winner_name(seat) for seat in seats if seat.finish == finish):
            labels = [name if count == 1 else f"{name} ×{count}" for name, count in counts.items()]
            return f"{label_prefix} {formatting.format_list(labels)}"
    return "no winner"


def _format_winner_name(seat: Seat) -> str:
    return f"{seat.name} (a bot played {seat.bot_turns} of {seat.turns} turns)" if seat.bot_turns else seat.name
