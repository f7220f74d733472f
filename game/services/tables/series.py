"""The running score of a table and the rematches that led to it."""

from collections.abc import Hashable
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from game.engines.core.outcomes import Outcome
from game.models import Episode, Seat
from game.services.tables.names import display_names


@dataclass
class SeriesTotal:
    name: str
    is_viewer: bool
    games: int = 0
    wins: int = 0
    score: float = 0.0


def get_series_seats(episode: Episode) -> QuerySet[Seat]:
    """Return the finished person seats in the series of `episode`, up to and including it."""
    tables = Episode.objects.filter(Q(code=episode.series) | Q(series=episode.series), pk__lte=episode.pk)
    return Seat.objects.filter(episode__in=tables, kind=Seat.Kind.PERSON, score__isnull=False)


def compute_series_totals(
    episode: Episode, viewer: Seat | None = None, *, show_nicknames: bool = True
) -> list[SeriesTotal]:
    """Rank the people who have played in a series, up to this table. A forfeited game adds only its losses."""
    if not episode.series:
        return []
    totals_by_player: dict[Hashable, SeriesTotal] = {}
    latest_seats: dict[Hashable, Seat] = {}
    for seat in get_series_seats(episode).order_by("episode", "number"):
        assert seat.score is not None
        is_viewer = viewer is not None and _get_player_key(viewer) == _get_player_key(seat)
        total = totals_by_player.setdefault(_get_player_key(seat), SeriesTotal(name="", is_viewer=is_viewer))
        latest_seats[_get_player_key(seat)] = seat
        total.games += 1
        total.wins += seat.finish == Outcome.WON
        total.score += min(seat.score, 0) if seat.finish == Outcome.FORFEIT else seat.score
    seats = list(latest_seats.values())
    short_names = display_names.get_short_names(seats if show_nicknames else display_names.mask_seats(seats))
    for total, name in zip(totals_by_player.values(), short_names, strict=True):
        total.name = name
    return sorted(totals_by_player.values(), key=lambda total: (-total.wins, -total.score, total.name))


def _get_player_key(seat: Seat) -> Hashable:
    return seat.user_id or seat.browser or ("seat", seat.pk)
