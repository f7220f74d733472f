"""An episode in memory: its rows, and its game's state."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from game.common.structs import JsonStruct, to_json
from game.engines.core.contract import GameDefinition, PracticeLevel, SimultaneousGame
from game.engines.core.match import Match
from game.engines.core.outcomes import Outcome, SeatOutcome
from game.engines.registry import GAMES
from game.models import Episode, Seat
from game.services.tables.errors import RequestError
from game.services.tables.storage import raw_sql

REMOVED_BY_ADMIN = "was removed by an admin"
REMOVED_BY_TEACHER = "was removed by the teacher"


class SeatJob(NamedTuple):
    """A background job for one seat's turn, which the referee starts after `delay_seconds`."""

    kind: Literal["judge", "bot", "model"]
    seat: int
    turn: int
    delay_seconds: int = 0


class ClassProgress(NamedTuple):
    """The progress of the class that a finished table belongs to."""

    tables_playing: int
    latest_game: int


@dataclass
class TableRoster:
    """An episode and its seats, which is enough to compute view permissions."""

    episode: Episode
    seats: list[Seat]
    sealed: bool = field(kw_only=True)
    """Another table is playing the same secret, or waiting to."""

    @staticmethod
    def from_prefetched(episode: Episode) -> TableRoster:
        """Build the roster of `episode`, whose seats were prefetched."""
        seats = sorted(episode.seats.all(), key=lambda seat: seat.number)
        return TableRoster(episode=episode, seats=seats, sealed=episode.is_sealed())

    @cached_property
    def game(self) -> GameDefinition:
        return GAMES[self.episode.game]

    @property
    def config(self) -> JsonStruct:
        config: JsonStruct = msgspec.convert(self.episode.config, self.game.rules.config_type)
        return config

    @property
    def level(self) -> PracticeLevel | None:
        return self.game.rules.levels[self.episode.level - 1] if self.episode.level else None

    @property
    def waiting(self) -> bool:
        return self.episode.status == Episode.Status.LOBBY

    @property
    def live(self) -> bool:
        return self.episode.status == Episode.Status.LIVE

    @property
    def done(self) -> bool:
        return self.episode.status == Episode.Status.DONE

    @property
    def revealed(self) -> bool:
        """Whether the table is finished and not sealed, so that all of its data is public."""
        return self.done and not self.sealed

    @property
    def has_external_seat(self) -> bool:
        return any(seat.is_external for seat in self.seats)

    @property
    def has_untimed_turns(self) -> bool:
        """Whether each turn waits for every player, with no turn clock to end it."""
        return self.live and isinstance(self.game, SimultaneousGame) and self.episode.turn_seconds is None

    @property
    def is_unattended(self) -> bool:
        """True for a class table with no turn clock whose students are all away. Stand-ins play it at `match.pace`."""
        if not (self.episode.classroom_id and self.has_untimed_turns):
            return False
        return all(seat.away or seat.left for seat in self.seats if seat.is_external)

    def is_last_player(self, seat: Seat) -> bool:
        """Return whether `seat` is the only external seat that has not left, so that its leaving ends the game."""
        return [other.number for other in self.seats if other.is_external and not other.left] == [seat.number]

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.seats]


@dataclass
class Table(TableRoster):
    """A loaded table. Threads share it, so it must not be mutated. Updates are made to a `TableDraft`."""

    setup: JsonStruct
    match: Match
    moves: dict[int, JsonStruct | None]
    """Moves that are stored but not yet played, by seat. None is a forfeit."""
    rematch_status: str = field(default="", kw_only=True)
    """The status of this table's rematch, or an empty string if there is none."""
    class_progress: ClassProgress | None = field(default=None, kw_only=True)

    @property
    def version(self) -> tuple[Any, ...]:
        """A cache key that changes whenever a page of the table may, including through `cross_table_state`."""
        return self.episode.code, self.episode.version, self.cross_table_state

    @property
    def cross_table_state(self) -> tuple[Any, ...]:
        """The state of other tables that this table's pages show."""
        return self.sealed, self.rematch_status, self.class_progress

    @cached_property
    def known_credentials(self) -> frozenset[object]:
        """Every browser, token and user ID in the table's rows. It is cached, so do not read it on a draft."""
        episode = self.episode
        credentials: list[object] = [episode.host_browser, episode.host_token, episode.host_user_id, *episode.freed]
        for seat in self.seats:
            credentials += [seat.browser, seat.token, seat.user_id, seat.requesting_browser]
        return frozenset(filter(None, credentials))

    @property
    def depends_on_other_tables(self) -> bool:
        return self.sealed or (self.done and bool(self.episode.classroom_id))

    def compute_seat_outcomes(self) -> Sequence[SeatOutcome]:
        seat_outcomes = self.game.records.placings(self.match, [seat.number for seat in self.seats if seat.left])
        removal_reason = REMOVED_BY_TEACHER if self.episode.classroom_id else REMOVED_BY_ADMIN
        return [
            replace(seat_outcome, finish=Outcome.FORFEIT, place=None, forfeit=removal_reason)
            if seat.removed
            else seat_outcome
            for seat, seat_outcome in zip(self.seats, seat_outcomes, strict=True)
        ]

    def require_done(self) -> None:
        if not self.done:
            raise RequestError("not_over", "This game has not ended yet. Try again when it has.")

    def require_revealed(self) -> None:
        self.require_done()
        if self.sealed:
            raise RequestError(
                "sealed", "Other tables share this game's rule. This opens when the last has ended.", 403
            )

    def build_replay(self) -> JsonStruct:
        self.require_revealed()
        return self.game.records.build_replay(self.match, self.names)

    def rebuild_match(self, until: Callable[[Match], bool] = lambda match: False) -> Match:
        """Apply the events to a new match, stopping as soon as `until` returns true."""
        match: Match = self.game.rules.match(self.setup)
        for event in self.match.events:
            match.apply(event)
            if until(match):
                break
        return match


@dataclass
class TableDraft(Table):
    """A mutable copy of a table, which `store.update_table` saves unless there was a concurrent update."""

    base: Table
    now: datetime
    new_moves: list[tuple[int, int, str, float | None]] = field(default_factory=list)
    """Tuples of turn, seat number, JSON and decision seconds."""
    on_save: list[Callable[[], object]] = field(default_factory=list)
    """Other writes that belong in the same transaction."""

    @classmethod
    def from_table(cls, table: Table, now: datetime) -> TableDraft:
        seats = [raw_sql.copy_row(seat) for seat in table.seats]
        return cls(
            episode=raw_sql.copy_row(table.episode),
            seats=seats,
            sealed=table.sealed,
            setup=table.setup,
            match=table.match,
            moves=dict(table.moves),
            base=table,
            now=now,
        )

    @property
    def clock_time(self) -> datetime:
        """The time for deadline arithmetic: `paused_at` during a pause, and otherwise `now`."""
        return self.episode.paused_at or self.now

    def accept_move(self, seat: Seat, move: JsonStruct | None) -> None:
        self.moves[seat.number] = move
        opened_at = self.episode.turn_opened_at if isinstance(self.game, SimultaneousGame) else None
        seconds = round((self.clock_time - opened_at).total_seconds(), 3) if opened_at else None
        self.new_moves.append(
            (self.match.get_seat_turn(seat.number), seat.number, to_json(move) if move else "", seconds)
        )

    def get_mutable_match(self) -> Match:
        """Return a match that is safe to mutate, copying the shared one on first use."""
        if self.match is self.base.match:
            # The setup changes when a table with `own_names` starts.
            self.match = clone_match(self.match) if self.setup is self.base.setup else self.rebuild_match()
        return self.match


def clone_match(match: Match) -> Match:
    """Copy `match` one level deep. That is enough, as a match mutates only its own attributes, lists and dicts."""
    clone = copy(match)
    vars(clone).update({name: value.copy() for name, value in vars(match).items() if isinstance(value, list | dict)})
    return clone
