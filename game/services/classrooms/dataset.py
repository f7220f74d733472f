"""A class's data as tidy tables. The debrief is computed from these rows, so the two always agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from game.engines.core import tidy_data
from game.engines.core.match import Match
from game.engines.core.tidy_data import ExportRow
from game.engines.strips.records.rows import END_PHASE
from game.services.classrooms.design import ClassroomDesign
from game.services.classrooms.studies import STUDIES

type RowsByTable = dict[str, list[ExportRow]]
"""Rows by the name of their table."""

BROKEN_ENDING = "broken"
"""The ending of a table whose rule raised an error. Its students are excluded from the measures."""


class SeatedStudent(NamedTuple):
    """The participant in a seat."""

    number: int
    first_turn: int = 1


@dataclass(frozen=True, kw_only=True)
class FinishedClassTable:
    """A finished table of a class."""

    code: str
    game: int
    number: int
    group: int
    treatment: int
    seed: int
    ended: str = ""
    ending: str
    match: Match
    results: ExportRow
    players: Sequence[tidy_data.ExportedPlayer]
    students: Mapping[int, SeatedStudent]
    """By seat."""
    seconds: Mapping[tuple[int, int], float] = field(default_factory=dict)
    """How long each move took, by seat and turn."""


def format_seat_name(participant: int) -> str:
    """Return an anonymous seat name for `participant`, since anyone with a table's URL can read its replay."""
    return f"Student {participant}"


def build_table_rows(design: ClassroomDesign, table: FinishedClassTable) -> RowsByTable:
    game, study = design.game, STUDIES[design.game_key]
    treatment = design.treatments[table.treatment]
    keys = {
        "game": table.game,
        "treatment": treatment.name,
        "table": table.number,
        "group": table.group,
        "episode": table.code,
    }
    metadata = {
        "preset": treatment.preset,
        "revision": treatment.revision,
        "students": len(table.students),
        "ended": table.ended,
        "ending": table.ending,
        "seed": str(table.seed),
    }
    moves: list[ExportRow] = [keys | row for row in _iter_move_rows(design, table)]
    tables = {
        "episodes": [keys | tidy_data.build_episode_row(game, metadata, treatment.constants, table.results)],
        "seats": [keys | row for row in _iter_seat_rows(design, table, moves)],
        "moves": moves,
    }
    by_bot = {(move["seat"], move["turn"]): move["byBot"] for move in moves}
    for name, build_rows in study.extra_tables.items():
        tables[name] = [keys | row | _build_actor_columns(table, row, by_bot) for row in build_rows(table.match)]
    return tables


def merge_table_rows(participants: Sequence[ExportRow], parts: Iterable[RowsByTable]) -> RowsByTable:
    """Concatenate the rows of `parts`, and add a summary of each participant's games."""
    tables: RowsByTable = defaultdict(list)
    for part in parts:
        for name, rows in part.items():
            tables[name] += rows
    seats_by_participant = defaultdict(list)
    for seat in tables["seats"]:
        seats_by_participant[seat["participant"]].append(seat)
    tables["participants"] = [
        row | _summarize_participant(seats_by_participant[row["participant"]]) for row in participants
    ]
    return tables


def is_participant_move(move: ExportRow) -> bool:
    """Return whether the participant chose `move`. In a rehearsal, the participant is a bot."""
    return move["participant"] is not None and not move.get("fallback") and move.get("phase") != END_PHASE


def _summarize_participant(seats: Sequence[ExportRow]) -> ExportRow:
    treatments = [seat["treatment"] for seat in seats]
    counted_scores = [seat["score"] for seat in seats if seat["counted"]]
    return {
        "treatment": treatments[0] if len(set(treatments)) == 1 else "; ".join(treatments),
        "game": "; ".join(str(seat["game"]) for seat in seats),
        "totalScore": sum(counted_scores) if counted_scores else None,
    }


def _get_participant_number(table: FinishedClassTable, seat: int, turn: int) -> int | None:
    student = table.students.get(seat)
    return student.number if student and turn >= student.first_turn else None


def _build_actor_columns(
    table: FinishedClassTable, row: ExportRow, by_bot: Mapping[tuple[int, int], bool]
) -> ExportRow:
    seat, turn = row["seat"], row["turn"]
    actor_columns: ExportRow = {"participant": _get_participant_number(table, seat, turn), "byBot": by_bot[seat, turn]}
    if "bySeat" in row:
        actor_columns["byParticipant"] = _get_participant_number(table, row["bySeat"], turn)
    return actor_columns


def _iter_move_rows(design: ClassroomDesign, table: FinishedClassTable) -> Iterable[ExportRow]:
    seconds = {**STUDIES[design.game_key].get_decision_times(table.match), **table.seconds}
    for move in tidy_data.iter_move_rows(table.code, design.game, table.match, table.players):
        seat, turn = move["seat"], move["turn"]
        move["participant"] = _get_participant_number(table, seat, turn)
        if move["participant"] is None:
            move["player"] = design.bot
        move["byBot"] = not is_participant_move(move) or table.players[seat].kind == "bot"
        move["decisionSeconds"] = None if move["byBot"] else seconds.get((seat, turn))
        yield move


def _iter_seat_rows(
    design: ClassroomDesign, table: FinishedClassTable, moves: Sequence[ExportRow]
) -> Iterable[ExportRow]:
    study = STUDIES[design.game_key]
    for seat in tidy_data.iter_seat_rows(table.code, design.game, table.results, table.players):
        seat |= {"participant": None, "counted": False}
        if student := table.students.get(seat["seat"]):
            seat["participant"], seat["firstTurn"] = student
        if student and table.ending != BROKEN_ENDING:
            seat["counted"] = student.first_turn == 1 and seat["finish"] not in study.excluded_outcomes
            participant_moves = [move for move in moves if move["seat"] == seat["seat"] and is_participant_move(move)]
            seat |= study.measure_seat(table.match, seat, participant_moves)
        yield seat
