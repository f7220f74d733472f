"""Finished episodes as three tidy tables, and those as CSV or JSON lines. The site and the simulator share them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, get_args, get_origin

import msgspec

from game.common.structs import to_json
from game.engines.core.contract import GameDefinition
from game.engines.core.match import Match

TABLE_NAMES = ("episodes", "seats", "moves")
FORMATS = ("csv", "jsonl")
EPISODE_COLUMNS = ("episode", "game", "preset", "revision", "kind", "ended", "ending", "seed")
OUTCOME_COLUMNS = ("finish", "place", "turns", "botTurns", "forfeit", "interruption")
NEEDS_ESCAPE_PATTERN = re.compile(r"\s*[=+@-]|\d{16,}\Z")
ExportRow = dict[str, Any]


class ExportedPlayer(NamedTuple):
    """A seat's player, and that player's outcome."""

    name: str
    kind: str
    finish: str
    place: int | None
    turns: int
    bot_turns: int
    forfeit: str
    interruption: str = ""
    hints: Collection[int] = ()
    """The turns in which the player requested a hint."""


def list_columns(table_name: str, games: Sequence[GameDefinition]) -> list[str]:
    leading_columns: Sequence[str]
    trailing_columns: Sequence[str]
    game_columns: list[Sequence[str]]
    if table_name == "episodes":
        game_columns = [
            [*game.rules.config_type.__struct_encode_fields__, *_list_result_columns(game, per_seat=False)]
            for game in games
        ]
        leading_columns, trailing_columns = EPISODE_COLUMNS, ()
    elif table_name == "seats":
        game_columns = [_list_result_columns(game, per_seat=True) for game in games]
        leading_columns, trailing_columns = ("episode", "seat", "alias", "player", "kind"), OUTCOME_COLUMNS
    else:
        game_columns = [game.records.move_row_type.__struct_encode_fields__ for game in games]
        leading_columns, trailing_columns = ("episode", "player"), ("hint",)
    return list(dict.fromkeys(chain(leading_columns, *game_columns, trailing_columns)))


def build_episode_row(game: GameDefinition, metadata: ExportRow, config: ExportRow, results: ExportRow) -> ExportRow:
    return (
        metadata
        | config
        | {name: value for name, value in _iter_result_columns(game, results) if not isinstance(value, list)}
    )


def iter_seat_rows(
    episode: str, game: GameDefinition, results: ExportRow, players: Sequence[ExportedPlayer]
) -> Iterator[ExportRow]:
    """`results` must name the seats by their aliases."""
    per_seat_results = [
        (name, values) for name, values in _iter_result_columns(game, results) if isinstance(values, list) and values
    ]
    for seat, player in enumerate(players):
        row = {
            "episode": episode,
            "seat": seat,
            "alias": results["names"][seat],
            "player": player.name,
            "kind": player.kind,
            "finish": player.finish,
            "place": player.place,
            "turns": player.turns,
            "botTurns": player.bot_turns,
            "forfeit": player.forfeit,
            "interruption": player.interruption,
        }
        for name, values in per_seat_results:
            row |= values[seat] if isinstance(values[seat], dict) else {name: values[seat]}
        yield row


def iter_move_rows(
    episode: str, game: GameDefinition, match: Match, players: Sequence[ExportedPlayer]
) -> Iterator[ExportRow]:
    for row in msgspec.to_builtins(game.records.build_move_rows(match)):
        player = players[row["seat"]]
        yield {"episode": episode, "player": player.name, **row, "hint": row["turn"] in player.hints}


def format_header(file_format: str, column_names: Sequence[str]) -> str:
    """CSV starts with a byte order mark, without which Excel misreads anything but ASCII."""
    return "\ufeff" + ",".join(column_names) + "\r\n" if file_format == "csv" else ""


def serialize_rows(file_format: str, column_names: Sequence[str], rows: Iterable[ExportRow]) -> str:
    if file_format == "jsonl":
        return "".join(to_json({name: row.get(name) for name in column_names}) + "\n" for row in rows)
    output = io.StringIO()
    csv.writer(output).writerows([_format_cell(row.get(name)) for name in column_names] for row in rows)
    return output.getvalue()


def _format_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula, or round as a number."""
    if isinstance(value, str) and NEEDS_ESCAPE_PATTERN.match(value):
        return "'" + value
    return round(value, 6) if isinstance(value, float) else value


def _list_result_columns(game: GameDefinition, *, per_seat: bool) -> list[str]:
    """List the result columns of a seat if `per_seat`, or else of the episode. A struct item gives several."""
    column_names: list[str] = []
    for field in msgspec.structs.fields(game.records.results_type):
        column, is_list = _get_column_name(game, field.encode_name), get_origin(field.type) is list
        if column and is_list == per_seat:
            item_type = get_args(field.type)[0] if is_list else None
            column_names += getattr(item_type, "__struct_encode_fields__", [column])
    return column_names


def _get_column_name(game: GameDefinition, field_name: str) -> str | None:
    """Return the column name of a result field, or None if exports omit it."""
    return {"names": None, "scores": "score", **game.records.result_columns}.get(field_name, field_name)


def _iter_result_columns(game: GameDefinition, results: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    return ((column, value) for name, value in results.items() if (column := _get_column_name(game, name)))
