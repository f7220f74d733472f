"""What the teacher's page shows of a class. It may be on a projector, so it has no rule, alias or treatment."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import F, Max

from game.engines.core.contract import SimultaneousGame
from game.models import ClassTable, Move, Participant
from game.services.classrooms import enrolment
from game.services.classrooms.state import ClassroomState, ConnectionsByRoom, SeatAssignment, is_live
from game.services.classrooms.studies import STUDIES
from game.services.tables import clock, listing
from game.services.tables.refereeing import deadlines


class StudentActivity(StrEnum):
    MOVED = "moved"
    WAITING = "waiting"
    """The turn is waiting for their move."""
    PLAYING = "playing"
    OUT_OF_PLAYS = "out of plays"
    AWAY = "away"
    LEFT = "left"
    FINISHED = "finished"


@dataclass(frozen=True, kw_only=True)
class MonitoredStudent:
    student: Participant
    activity: StudentActivity
    present: bool


def build_monitor_context(state: ClassroomState, connected: ConnectionsByRoom) -> dict[str, object]:
    students = sorted(state.participants, key=lambda student: student.label.casefold())
    present = {student.number for student in state.joined_participants if state.is_present(student, connected)}
    expected = sum(state.is_expected(student, connected) for student in state.joined_participants)
    is_simultaneous = isinstance(state.design.game, SimultaneousGame)
    moves = Move.objects.filter(episode__in=[table.pk for table in state.live_tables], turn=F("episode__turn"))
    moved = set(moves.values_list("episode", "seat")) if is_simultaneous else None
    out_of_plays = set() if is_simultaneous else _find_seats_out_of_plays(state)
    players: dict[int, list[MonitoredStudent]] = {table.pk: [] for table in state.tables}
    for student in students:
        if assignment := state.seat_assignments.get(student.number):
            activity = _get_activity(assignment, moved, out_of_plays)
            player = MonitoredStudent(student=student, activity=activity, present=student.number in present)
            players[assignment.table.pk].append(player)
    return {
        "classroom_state": state,
        "joint": is_simultaneous,
        "students": students,
        "present": present,
        "expected": expected,
        "unexpected": len(state.joined_participants) - expected,
        "unseated": [student for student in state.joined_participants if student.number not in state.seat_assignments],
        "requests": [
            (student, enrolment.derive_confirmation_code(student.requesting_browser))
            for student in students
            if student.requesting_browser
        ],
        "tables": [_build_table_context(state, table, players[table.pk]) for table in state.tables],
    }


def _find_seats_out_of_plays(state: ClassroomState) -> set[tuple[int, int]]:
    """Return the table id and seat number of each seat that has sent its last play, in one query."""
    design = state.design
    get_play_limit = STUDIES[design.game_key].get_play_limit
    play_limits = {table.pk: get_play_limit(design.get_config(table.treatment)) for table in state.live_tables}
    last_turns = Move.objects.filter(episode__in=play_limits).values_list("episode", "seat").annotate(Max("turn"))
    return {(table_id, seat) for table_id, seat, last_turn in last_turns if last_turn == play_limits[table_id]}


def _get_activity(
    assignment: SeatAssignment, moved: set[tuple[int, int]] | None, out_of_plays: set[tuple[int, int]]
) -> StudentActivity:
    """`moved` is None in a self-paced game."""
    if assignment.seat.left:
        return StudentActivity.LEFT
    if not is_live(assignment.table):
        return StudentActivity.FINISHED
    if moved is None:
        return (
            StudentActivity.OUT_OF_PLAYS
            if (assignment.table.pk, assignment.seat.number) in out_of_plays
            else StudentActivity.PLAYING
        )
    if (assignment.table.pk, assignment.seat.number) in moved:
        return StudentActivity.MOVED
    return StudentActivity.AWAY if assignment.seat.away else StudentActivity.WAITING


def _build_table_context(
    state: ClassroomState, table: ClassTable, players: list[MonitoredStudent]
) -> dict[str, object]:
    episode = table.episode
    return {
        "number": table.number,
        "name": listing.format_short_name(episode.code),
        "live": is_live(table),
        "episode": episode,
        "plays": episode.turn - 1,
        "turns": state.get_turn_count(table),
        "left": deadlines.get_remaining_seconds(episode.turn_deadline, episode.paused_at or clock.now()),
        "players": players,
        "bots": sum(assignment.table is table for assignment in state.bot_seats),
    }
