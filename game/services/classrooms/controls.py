"""A teacher's controls for a class's games."""

from contextlib import suppress

from game.engines.core.contract import SimultaneousGame
from game.models import ClassTable, Participant, Seat, Sitting
from game.models.episode import new_code
from game.services.classrooms import classrooms, enrolment
from game.services.classrooms.assignment import TableAssignment, assign_tables
from game.services.classrooms.design import ClassroomDesign
from game.services.classrooms.state import ClassroomState, ConnectionsByRoom
from game.services.tables import notifications
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import deadlines, moderation
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import class_tables, occupants
from game.services.tables.storage.transactions import write_transaction


def start_game(
    code: str, teacher: RequestIdentity, game: int, connections: ConnectionsByRoom, *, everyone: bool = False
) -> None:
    """Start `game` with the expected students, or all who joined if `everyone`. A repeated call is a no-op."""
    with classrooms.edit_classroom(code) as classroom:
        previous_state = ClassroomState.load(classroom)
        if game <= previous_state.game:
            return
        if previous_state.live_tables or not previous_state.has_next_game:
            raise RequestError("not_ready", "A game is still being played, or the class has played its last.")
        students = {
            participant.number: participant
            for participant in previous_state.joined_participants
            if everyone or previous_state.is_expected(participant, connections)
        }
        if not students:
            raise RequestError(
                "nobody", "Nobody is here yet. Students join by the link, the QR code or the short code."
            )
        classroom.games_started += 1
        classroom.save()
        design = previous_state.design
        table_assignments = assign_tables(
            design, int(classroom.seed), classroom.games_started, students, previous_state.previous_assignments
        )
        absent = {number for number, student in students.items() if not previous_state.is_present(student, connections)}
        secret_group = new_code() if design.share_rules else ""
        specs = [
            _build_table_spec(design, table_assignment, students, absent, secret_group)
            for table_assignment in table_assignments
        ]
        episodes = class_tables.create_class_tables(classroom, teacher, specs)
        tables = ClassTable.objects.bulk_create(
            ClassTable(
                episode=episode, number=number, group=table_assignment.group, treatment=table_assignment.treatment
            )
            for number, (episode, table_assignment) in enumerate(zip(episodes, table_assignments, strict=True), 1)
        )
        Sitting.objects.bulk_create(
            Sitting(table=table, participant=students[student], seat=seat)
            for table, table_assignment in zip(tables, table_assignments, strict=True)
            for seat, student in enumerate(table_assignment.students)
            if student is not None
        )
    for table in previous_state.tables:
        notifications.broadcast_table_changed(table.episode.code)


def set_paused(code: str, *, paused: bool) -> None:
    with classrooms.edit_classroom(code) as classroom:
        for table in classroom.episodes.filter_unfinished().values_list("code", flat=True):
            moderation.set_paused(table, paused=paused)


def end_turn_early(code: str, table: str, turn: int) -> None:
    if not classrooms.find_classroom(code).episodes.filter(code=table).exists():
        raise RequestError("not_found", "This class has no such table. Reload the page.", 404)
    moderation.end_turn_early(table, turn)


def skip_student(code: str, number: int) -> None:
    """Stop waiting for a student. Where a bot can stand in, they can take their seat back."""
    state = ClassroomState.load(classrooms.find_classroom(code))
    assignment = state.seat_assignments.get(number)
    if assignment and assignment.seat.left:  # As after a double click.
        return
    if not (assignment and assignment.in_play):
        raise RequestError("not_playing", "That student is no longer playing, so nothing was done.")
    # The teacher's action overrides the presence that a recent visit implies.
    with write_transaction():
        state.classroom.participants.filter(number=number).update(seen_at=None)
    if isinstance(state.design.game, SimultaneousGame):
        class_tables.mark_away(assignment.code, assignment.seat.number)
    else:
        moderation.remove_player(assignment.code, assignment.seat.pk, require_playing=True)


def end_game(code: str, game: int) -> None:
    """Stop the tables of a game that are still playing. If one cannot be read, stop the others and then report it."""
    has_unreadable_table = False
    for table in (
        classrooms.find_classroom(code)
        .episodes.filter_unfinished()
        .filter(class_game=game)
        .values_list("code", flat=True)
    ):
        with suppress(RequestError):  # It has just ended by itself.
            try:
                moderation.stop_table(table)
            except moderation.UnreadableTableError:
                has_unreadable_table = True
    if has_unreadable_table:
        raise RequestError("unreadable", "A table cannot be read, so it was not stopped. Ask an admin to delete it.")


def _build_table_spec(
    design: ClassroomDesign,
    table_assignment: TableAssignment,
    students: dict[int, Participant],
    absent: set[int],
    secret_group: str,
) -> class_tables.ClassTableSpec:
    is_simultaneous = isinstance(design.game, SimultaneousGame)
    seats = []
    for number in table_assignment.students:
        seat = (
            occupants.build_bot_seats([design.bot])[0]
            if number is None
            else enrolment.build_student_seat(students[number])
        )
        if is_simultaneous and number in absent:  # Mark as away, or they would block the first two turns.
            seat.consecutive_missed_turns = Seat.AWAY_THRESHOLD
        seats.append(seat)
    # The turn clock or the teacher ends a simultaneous game, so a short play clock would only truncate it.
    default_seconds = (
        deadlines.PLAY_SECONDS_RANGE[-1] if is_simultaneous else design.game.rules.get_play_seconds(design.table_size)
    )
    return class_tables.ClassTableSpec(
        game=design.game,
        config=design.get_config(table_assignment.treatment),
        seed=table_assignment.seed,
        seats=seats,
        turn_seconds=design.turn_seconds,
        play_seconds=design.play_seconds or default_seconds,
        secret_group=secret_group,
        hints_allowed=design.hints,
    )
