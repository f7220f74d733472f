"""A table's live screen, as one audience sees it."""

from functools import lru_cache

import msgspec
from django.urls import reverse

from game.engines.core.outcomes import Outcome
from game.engines.core.screen import Panel, Screen
from game.models import Episode, Seat
from game.services.tables import access, clock, listing, series
from game.services.tables.access import ViewPermissions
from game.services.tables.context import build_table_context
from game.services.tables.names import display_names
from game.services.tables.names.generated_names import generate_name
from game.services.tables.refereeing import deadlines
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import attendance, devices
from game.services.tables.table import Table
from game.web.rendering import HtmlFeed
from game.web.tables.notices import (
    Absence,
    build_notices_panel,
    get_absence,
    get_leave_confirmation,
    list_seats_by_alias,
)

GALLERY_LABELS = {
    Episode.Gallery.OPEN: "spectators see all",
    Episode.Gallery.LINK: "spectators by link",
    Episode.Gallery.SEALED: "sealed",
}


class TableAudience(msgspec.Struct, frozen=True, kw_only=True, cache_hash=True):
    permissions: ViewPermissions
    host: bool = False
    """The viewer is the host, or stands in for one who has gone."""
    owner: bool = False
    """The viewer is the host."""
    given_link: bool = False
    sees_nicknames: bool = False
    absence: Absence | None = None
    origin: str = ""

    @classmethod
    def from_identity(cls, table: Table, identity: RequestIdentity, origin: str, *, watching: bool) -> TableAudience:
        """Runs for every socket at every change. Most are public spectators, whose audience is cached."""
        if not access.is_anonymous_viewer(table, identity):
            return cls._compute(table, identity, origin, watching)
        cached = _get_public_audience_cache(table.version, origin)
        if watching not in cached:
            cached[watching] = cls._compute(table, RequestIdentity(), origin, watching)
        return cached[watching]

    @classmethod
    def _compute(cls, table: Table, identity: RequestIdentity, origin: str, watching: bool) -> TableAudience:
        get_permissions = (
            access.get_spectator_permissions if watching and not table.waiting else access.get_player_permissions
        )
        return cls(
            permissions=get_permissions(table, identity),
            host=access.has_host_rights(table, identity),
            owner=access.is_host(table.episode, identity),
            given_link=access.should_show_gallery_link(table, identity),
            sees_nicknames=access.can_see_nicknames(table, identity),
            absence=get_absence(table, identity, watching=watching),
            origin=origin,
        )

    @property
    def seat(self) -> int | None:
        return self.permissions.seat

    def create_feed(self) -> HtmlFeed:
        return HtmlFeed(self.build_screen)

    def build_screen(self, table: Table) -> Screen:
        if not self.sees_nicknames:
            table = display_names.mask_table(table)
        own_seat = None if self.seat is None else table.seats[self.seat]
        context = self._build_context(table, own_seat)
        parts = {"notices": build_notices_panel(table, own_seat, self.absence, host=self.host)}
        if table.waiting:
            return Screen("table/waiting.html", parts | {"seats": self._build_waiting_panel(table)}, context)
        if self.permissions.is_denied:
            return Screen("table/sealed.html", parts, context | {"turn": table.episode.turn})
        awaited = list_seats_by_alias(table, attendance.list_replaceable_seats(table, own_seat, host=self.host))
        parts |= {
            "clock": _build_clock_panel(table),
            "awaited": Panel("table/notices.html#awaited", {"seats": awaited}),
        }
        game_screen = table.game.pages.build_screen(
            self.permissions.build_view(table), build_table_context(table, self.permissions)
        )
        return Screen(game_screen.template, {**parts, **game_screen.parts}, {**context, **game_screen.context})

    def _build_context(self, table: Table, own_seat: Seat | None) -> dict[str, object]:
        episode = table.episode
        return {
            "code": episode.code,
            "name": listing.format_short_name(episode.code),
            "short_code": listing.format_short_code(episode.code),
            "about": _format_table_summary(table),
            "origin": self.origin,
            "link": self.origin + episode.get_absolute_url(),
            "watch_link": self.origin + reverse("watch", args=[episode.code]),
            "gallery_link": access.build_gallery_url(episode, self.origin) if self.given_link else "",
            "game": table.game.key,
            "title": table.game.title,
            "preset": episode.preset_name,
            "config": msgspec.to_builtins(table.config),  # The stored ones may lack constants that were added later.
            "kind": episode.kind,
            "gallery": access.get_effective_gallery(table),
            "listed": episode.listed,
            "seed_typed": episode.seed_typed,
            "turn_seconds": episode.turn_seconds,
            "play_seconds": episode.play_seconds,
            "seated": own_seat is not None,
            "leaving": get_leave_confirmation(table, own_seat) if own_seat and table.live else "",
            "movable": own_seat is not None and devices.is_movable(table, own_seat),
            "host": self.host,
            "owner": self.owner,
            "own_names": episode.own_names,
            "series": [] if table.live else _get_series_scores(table, own_seat, show_nicknames=self.sees_nicknames),
            "generated_name": generate_name(own_seat.browser)
            if own_seat and own_seat.is_guest and episode.listed
            else "",
            "classroom": episode.classroom_id,
            "class_progress": table.class_progress,
            "class_game": episode.class_game,
            "level": episode.level,
            "level_won": _build_level_won_context(table, own_seat),
            "done": table.done,
            "sealed": table.sealed,
            "calls": self.permissions.gallery and any(seat.kind == Seat.Kind.MODEL for seat in table.seats),
        }

    def _build_waiting_panel(self, table: Table) -> Panel:
        """List the seats by kind and name, which says nothing of who will sit where."""

        def get_sort_key(seat: Seat) -> tuple[bool, bool, str, int]:
            return seat.kind == Seat.Kind.BOT, seat.kind == Seat.Kind.OPEN, seat.name, seat.pk

        seats = [
            {
                "id": seat.pk,
                "kind": seat.kind,
                "name": seat.name,
                "absent": seat.absent,
                "host": access.is_host_seat(table.episode, seat),
                "you": seat.number == self.seat,
            }
            for seat in sorted(table.seats, key=get_sort_key)
        ]
        open_seats = sum(seat.kind == Seat.Kind.OPEN for seat in table.seats)
        return Panel("table/waiting_seats.html", {"seats": seats, "open_seats": open_seats})


@lru_cache(maxsize=1000)
def _get_public_audience_cache(version: object, origin: str) -> dict[bool, TableAudience]:
    """Return the cache of public audiences for one table `version` and `origin`, keyed by `watching`."""
    return {}


def _format_table_summary(table: Table) -> str:
    """Return a one-line description of `table` and, until it ends, its gallery mode."""
    episode = table.episode
    is_custom = episode.kind == Episode.Kind.CUSTOM
    name = f"Table {listing.format_short_name(episode.code)}" if is_custom else f"{episode.kind.capitalize()} game"
    phrases = [f"Game {episode.class_game} of your class" if episode.classroom_id else f"{name}, {episode.preset_name}"]
    if not table.done:
        phrases.append(GALLERY_LABELS[access.get_effective_gallery(table)])
        if episode.seed_typed:
            phrases.append("chosen seed")
    return " · ".join(phrases)


def _build_level_won_context(table: Table, own_seat: Seat | None) -> dict[str, object] | None:
    """Describe what follows a level, if the viewer has just won it."""
    number = table.episode.level
    if not (number and own_seat and own_seat.finish == Outcome.WON):
        return None
    return {"next_number": number + 1, "next": next(iter(table.game.rules.levels[number:]), None)}


def _get_series_scores(
    table: Table, own_seat: Seat | None, *, show_nicknames: bool
) -> list[tuple[series.SeriesTotal, str]]:
    totals = series.compute_series_totals(table.episode, own_seat, show_nicknames=show_nicknames)
    return [(total, table.game.records.format_score(total.score)) for total in totals]


def _build_clock_panel(table: Table) -> Panel:
    episode = table.episode
    now = episode.paused_at or clock.now()
    context = {
        "paused": bool(episode.paused_at),
        "turn": deadlines.get_remaining_seconds(episode.turn_deadline, now),
        "play": None
        if episode.kind == Episode.Kind.HOUSE
        else deadlines.get_remaining_seconds(episode.play_deadline, now),
        "last_call": episode.last_call,
        # The deadlines only let the page detect a new clock that has the same remaining time as the last.
        "turn_until": str(episode.turn_deadline),
        "play_until": str(episode.play_deadline),
    }
    return Panel("table/clock.html", context)
