"""The contract between a game and everything that hosts it.

A game is a `SimultaneousGame` or a `SelfPacedGame` with four parts: `rules`, `players`, `records` and `pages`. The type
parameters keep the parts consistent. Code that serves every game omits them.
"""

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

import msgspec

from game.common.rng import create_rng
from game.common.structs import JsonStruct
from game.engines.core.match import Match, SelfPacedMatch, SimultaneousMatch
from game.engines.core.outcomes import SeatOutcome
from game.engines.core.prompt import Narrator, Prompt
from game.engines.core.replies import IllegalMoveError, quote_value
from game.engines.core.screen import Panel, Screen, TableContext


class BadReplay(ValueError):
    """A replay that cannot be parsed, or that is inconsistent with the rules. Its message names the first error."""


class SetupError(ValueError):
    """No setup can be drawn from the given constants. The message says what to change."""


@dataclass(frozen=True)
class ShippedPreset[ConfigT: JsonStruct = Any]:
    summary: str
    config: ConfigT


@dataclass(frozen=True, kw_only=True)
class PracticeLevel:
    """A practice game that adds one idea to the level before it."""

    title: str
    summary: str
    constants: Mapping[str, object]
    """Overrides of the game's first preset, by camelCase name."""
    bots: Sequence[str] = ()
    coached: bool = False
    """Whether its page shows a tutorial during play."""


@dataclass(frozen=True)
class SetupParams[ConfigT: JsonStruct = Any]:
    """The parameters for drawing a setup. `upload` is the decoded admin upload that `config` names, or None."""

    config: ConfigT
    seed: int
    seat_count: int
    play_seconds: int | None = None
    upload: Any = None
    excluded_rules: Collection[str] = ()
    """The ids of secrets that the players have already played. The draw avoids them while others remain."""


@dataclass(frozen=True, kw_only=True)
class UploadSupport:
    """How a game draws its secret from a file that an admin has uploaded."""

    constant_name: str
    """The constant whose value is an upload's name."""
    built_in_name: str
    """The value of that constant which selects no upload."""
    decode: Callable[[str], object]
    """Decode a stored upload."""
    implied_constants: Mapping[str, object]
    """Values of other constants that are valid for any upload."""

    def get_upload_name(self, constants: Mapping[str, object]) -> str:
        name = str(constants.get(self.constant_name, self.built_in_name))
        return "" if name == self.built_in_name else name


@dataclass(frozen=True, kw_only=True)
class GameRules[ConfigT: JsonStruct = Any, SetupT: JsonStruct = Any, MatchT: Match = Any]:
    """How an episode is configured and created."""

    seats: range
    get_play_seconds: Callable[[int], int]
    """Return the default play clock in seconds, given the seat count."""
    config_type: type[ConfigT]
    presets: Mapping[str, ShippedPreset[ConfigT]]
    """The first is the default for a new player."""
    setup_type: type[SetupT]
    draw_setup: Callable[[SetupParams[ConfigT]], SetupT]
    """Draw everything that an episode needs before its first turn, or raise `SetupError`."""
    match: Callable[[SetupT], MatchT]
    uploads: UploadSupport | None = None
    rated: bool = False
    levels: Sequence[PracticeLevel] = ()
    """In order of increasing difficulty."""
    list_used_secrets: Callable[[SetupT, int], Collection[str]] = lambda setup, turn: ()
    """Return the ids of the secrets in use up to a turn, as `SetupParams.excluded_rules` takes them."""


class Bot[ViewIn: JsonStruct = Any, MoveOut: JsonStruct = Any](Protocol):
    def choose_move(self, view: ViewIn) -> MoveOut:
        """Choose a move from `view` alone. A new bot with the same seed must choose the same move."""


@dataclass(frozen=True, kw_only=True)
class PlayerSupport[ConfigT: JsonStruct = Any, SeatT: JsonStruct = Any, MoveT: JsonStruct = Any]:
    """How agents, bots and models take part."""

    move_type: type[MoveT]
    reply_fields: Mapping[str, Mapping[str, object]]
    """The JSON Schema of each field that an agent may send as its move. Games that share a name share its type."""
    bots: Mapping[str, Callable[[random.Random], Bot[SeatT, MoveT]]]
    """Bot factories by name. In a game with uploads, each also takes the upload as a second argument."""
    get_lineup: Callable[[ConfigT], Sequence[str]]
    """Given a config, return the house bots that oppose a lone player in a rated game and in the house game."""
    get_newcomer_lineup: Callable[[ConfigT], Sequence[str]]
    """Given a config, return the bots that oppose a player in practice, and that fill a host's empty seats."""
    build_prompt: Callable[[SeatT, str], Prompt]
    """Given a seat's view and a strategy, build its model's prompt."""
    to_reply: Callable[[SeatT, MoveT], Mapping[str, object]] = lambda view, move: msgspec.to_builtins(move)
    """Convert a move to the reply that its prompt requests. The default suits a move with only `reply_fields`."""


@dataclass(frozen=True, kw_only=True)
class Recording:
    """The contents common to every replay file. `names` has the player's name for each seat."""

    setup: JsonStruct
    events: Sequence[JsonStruct]
    names: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class GameRecords[MatchIn: Match = Any]:
    """The persistent forms of an episode: its events, results, replay file and exported rows."""

    read_events: Callable[[str], Sequence[JsonStruct]]
    """Decode a JSON list of events."""
    results_type: type[JsonStruct]
    """It has `names` and `scores`. Exports assume that each of its lists has one item for each seat."""
    result_columns: Mapping[str, str | None] = field(default_factory=dict)
    """Maps a result field to its export column name, or to None to omit it."""
    placings: Callable[[MatchIn, Collection[int]], Sequence[SeatOutcome]]
    """Given a finished match and the seats whose players left permanently, return each seat's outcome."""
    format_score: Callable[[float], str]
    replay_types: Mapping[str, type[JsonStruct]]
    """Keyed by the `protocol` field of a replay file."""
    build_replay: Callable[[MatchIn, Sequence[str]], JsonStruct]
    """Given a finished match and its players' names, build the replay file."""
    read_replay: Callable[[Any], Recording]
    """Read a replay file's decoded JSON. It must be one that this program wrote, or that `verify` has passed."""
    verify: Callable[[object], JsonStruct]
    """Return a replay file's recomputed results, or raise `BadReplay`."""
    move_row_type: type[JsonStruct]
    """A row of the export of moves, which has a `seat`."""
    build_move_rows: Callable[[MatchIn], Sequence[JsonStruct]]


@dataclass(frozen=True)
class ReplayStep:
    """A turn that was played, as the replay viewer lists it."""

    title: str
    highlights: Mapping[str, str] = field(default_factory=dict)
    """A sentence for each kind of notable event in the turn. None of them may reveal the secret."""


@dataclass(frozen=True, kw_only=True)
class GamePages[PublicT: JsonStruct = Any, SeatT: JsonStruct = Any, GalleryT: JsonStruct = Any]:
    """The three view types, and their screen builders. A seat's view has `phase`, and any chat is in `messages`."""

    view_types: tuple[type[PublicT], type[SeatT], type[GalleryT]]
    build_screen: Callable[[PublicT | SeatT | GalleryT, TableContext], Screen]
    build_review: Callable[[GalleryT, TableContext], Panel]
    """Build one seat's review of a finished game. This may be slow."""
    review_seconds: float = 0.1
    """The estimated CPU time of `build_review`. With the default, the site runs it in a worker process."""
    build_aid: Callable[[SeatT, TableContext, Mapping[str, str]], Panel]
    """Build the response to a query from the play page about the seat's own view. This may be slow."""
    build_miniature: Callable[[GalleryT, TableContext], Panel] | None = None
    """Build the front page's panel for a game. Required for the main game."""
    list_steps: Callable[[GalleryT], Sequence[ReplayStep]] = lambda view: ()
    """List the turns of a finished game."""
    build_play_along: Callable[[PublicT | GalleryT, Mapping[str, str]], Panel] | None = None
    """Grade a spectator's entries, using only the spectator's own view."""


@dataclass(frozen=True, kw_only=True)
class GameDefinition[
    ConfigT: JsonStruct = Any,
    SetupT: JsonStruct = Any,
    MatchT: Match = Any,
    MoveT: JsonStruct = Any,
    PublicT: JsonStruct = Any,
    SeatT: JsonStruct = Any,
    GalleryT: JsonStruct = Any,
]:
    key: str
    """Identifies the game in URLs and database rows, and names its template and static directories."""
    title: str
    rules: GameRules[ConfigT, SetupT, MatchT]
    players: PlayerSupport[ConfigT, SeatT, MoveT]
    records: GameRecords[MatchT]
    pages: GamePages[PublicT, SeatT, GalleryT]

    def create_bot(self, name: str, seed: int, seat: int, upload: object = None) -> Bot[SeatT, MoveT]:
        factory: Callable[..., Bot[SeatT, MoveT]] = self.players.bots[name]
        rng = create_rng(seed, f"seat {seat}")
        return factory(rng, upload) if upload else factory(rng)

    def reject_unknown_fields(self, reply: Mapping[str, object]) -> None:
        """Raise `IllegalMoveError` for an unknown field in `reply`, so that a misspelt one is not ignored."""
        known_fields = ["turn", *self.players.reply_fields]
        if unknown_fields := sorted(reply.keys() - set(known_fields)):
            field_list = ", ".join(map(quote_value, unknown_fields[:5]))
            raise IllegalMoveError(
                f"A move in {self.title} has no field {field_list}. Send only: {', '.join(known_fields)}."
            )

    def can_move(self, match: MatchT, seat: int) -> bool:
        return not match.is_over

    def replay_events(self, recording: Recording, until: Callable[[MatchT], bool] = lambda match: False) -> MatchT:
        """Apply the events of `recording` to a new match, stopping as soon as `until` returns True."""
        match = self.rules.match(cast(SetupT, recording.setup))
        for event in recording.events:
            match.apply(event)
            if until(match):
                break
        return match


@dataclass(frozen=True, kw_only=True)
class SimultaneousGame[
    ConfigT: JsonStruct = Any,
    SetupT: JsonStruct = Any,
    SimultaneousMatchT: SimultaneousMatch = Any,
    MoveT: JsonStruct = Any,
    PublicT: JsonStruct = Any,
    SeatT: JsonStruct = Any,
    GalleryT: JsonStruct = Any,
](GameDefinition[ConfigT, SetupT, SimultaneousMatchT, MoveT, PublicT, SeatT, GalleryT]):
    """A game in which all seats move simultaneously, against a turn clock. Models reply in JSON."""

    stand_in: str
    """The name of the bot that moves for a seat that misses a turn."""
    to_fallback_move: Callable[[SeatT, MoveT, Mapping[str, str]], MoveT]
    """Mark the stand-in's move as such, keeping what the seat's player had already entered in the move form.

    The move's `fallback` is false if the player had entered all of it.
    """
    draft_fields: Mapping[str, int]
    """The form fields that `to_fallback_move` reads, with the maximum length of each. A draft stores no other field."""

    def build_fallback_move(
        self, view: SeatT, seed: int, seat: int, draft_values: Mapping[str, str] | None = None
    ) -> MoveT:
        return self.to_fallback_move(
            view, self.create_bot(self.stand_in, seed, seat).choose_move(view), draft_values or {}
        )


@dataclass(frozen=True, kw_only=True)
class SelfPacedGame[
    ConfigT: JsonStruct = Any,
    SetupT: JsonStruct = Any,
    SelfPacedMatchT: SelfPacedMatch = Any,
    MoveT: JsonStruct = Any,
    PublicT: JsonStruct = Any,
    SeatT: JsonStruct = Any,
    GalleryT: JsonStruct = Any,
](GameDefinition[ConfigT, SetupT, SelfPacedMatchT, MoveT, PublicT, SeatT, GalleryT]):
    """A game in which each seat moves independently, with no stand-in. Models play through tool calls."""

    narrator: Narrator[SeatT]

    def can_move(self, match: SelfPacedMatchT, seat: int) -> bool:
        return match.is_playing(seat)
