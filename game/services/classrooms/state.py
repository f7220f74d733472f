"""A snapshot of a class: its participants, their seats in the latest game, and their presence."""

from collections import Counter
from collections.abc import Container, Hashable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from game.models import Classroom, ClassTable, Episode, Participant, Seat, Sitting
from game.services.classrooms import classrooms
from game.services.classrooms.assignment import PreviousAssignment
from game.services.classrooms.design import ClassroomDesign
from game.services.classrooms.studies import STUDIES
from game.services.tables import clock

type ConnectionsByRoom = Mapping[str, tuple[Container[int], int]]
"""By table code or room name, the seats or participants that have a page open, and a count that is not used here."""

RECENT_VISIT_WINDOW = timedelta(seconds=8)
"""A page takes a few seconds to connect, so a student who requested one within this time counts as present."""


class SeatAssignment(NamedTuple):
    table: ClassTable
    seat: Seat

    @property
    def code(self) -> str:
        return self.table.episode.code

    @property
    def in_play(self) -> bool:
        return is_live(self.table) and not self.seat.left


def is_live(table: ClassTable) -> bool:
    return table.episode.status == Episode.Status.LIVE


@dataclass(frozen=True, kw_only=True)
class ClassroomState:
    classroom: Classroom
    design: ClassroomDesign
    participants: list[Participant]
    tables: list[ClassTable]
    """The tables of the latest game."""
    seat_assignments: dict[int, SeatAssignment]
    """By participant's number, in the latest game."""
    bot_seats: list[SeatAssignment]
    previous_assignments: dict[int, PreviousAssignment]
    """By participant's number, for all who have played."""

    @classmethod
    def load(cls, classroom: Classroom) -> ClassroomState:
        design = classrooms.decode_design(classroom)
        episodes = classroom.episodes.filter(class_game=classroom.games_started)
        table_queryset = ClassTable.objects.filter(episode__in=episodes).select_related("episode").order_by("number")
        tables = {
            table.pk: table for table in table_queryset.defer("episode__setup", "episode__results", "episode__config")
        }
        seats = Seat.objects.filter(episode__in=episodes).only(
            "episode", "number", "kind", "left", "consecutive_missed_turns"
        )
        all_assignments = {
            (seat.episode_id, seat.number): SeatAssignment(tables[seat.episode_id], seat)
            for seat in seats
            if seat.episode_id in tables
        }
        seat_assignments, previous_assignments = {}, {}
        sittings = Sitting.objects.filter(participant__classroom=classroom).order_by("table__episode__class_game")
        for student, table, seat, game, treatment, group in sittings.values_list(
            "participant__number", "table", "seat", "table__episode__class_game", "table__treatment", "table__group"
        ):
            previous_assignments[student] = PreviousAssignment(arm=design.get_arm_index(treatment, game), group=group)
            if assignment := all_assignments.get((table, seat)):
                seat_assignments[student] = assignment
        return cls(
            classroom=classroom,
            design=design,
            participants=list(classroom.participants.all()),
            tables=list(tables.values()),
            seat_assignments=seat_assignments,
            bot_seats=[assignment for assignment in all_assignments.values() if assignment.seat.kind == Seat.Kind.BOT],
            previous_assignments=previous_assignments,
        )

    @cached_property
    def version(self) -> Hashable:
        """A cache key that changes whenever a student's waiting page may."""
        return (
            self.game,
            len(self.live_tables),
            len(self._late_seat_candidates),
            tuple(
                (student.label, student.browser, student.requesting_browser, student.removed)
                for student in self.participants
            ),
            tuple((student, assignment.in_play) for student, assignment in self.seat_assignments.items()),
        )

    @property
    def game(self) -> int:
        return self.classroom.games_started

    @cached_property
    def live_tables(self) -> list[ClassTable]:
        return [table for table in self.tables if is_live(table)]

    @property
    def has_next_game(self) -> bool:
        return self.game < self.design.games

    @property
    def is_over(self) -> bool:
        return not (self.has_next_game or self.live_tables)

    @property
    def is_paused(self) -> bool:
        return any(table.episode.paused_at for table in self.live_tables)

    @cached_property
    def participants_by_browser(self) -> dict[str, Participant]:
        return {student.browser: student for student in self.participants if student.browser}

    @cached_property
    def participants_by_requester(self) -> dict[str, Participant]:
        return {student.requesting_browser: student for student in self.participants if student.requesting_browser}

    @property
    def joined_participants(self) -> list[Participant]:
        return [student for student in self.participants if student.browser and not student.removed]

    def get_turn_count(self, table: ClassTable) -> int | None:
        return self._turn_counts[table.treatment]

    def is_present(self, student: Participant, connections: ConnectionsByRoom) -> bool:
        def has_page(name: str, number: int) -> bool:
            return name in connections and number in connections[name][0]

        assignment = self.seat_assignments.get(student.number)
        return (
            has_page(classrooms.get_room_name(self.classroom.code), student.number)
            or (assignment is not None and has_page(assignment.code, assignment.seat.number))
            or (student.seen_at is not None and clock.now() - student.seen_at < RECENT_VISIT_WINDOW)
        )

    def is_expected(self, student: Participant, connections: ConnectionsByRoom) -> bool:
        """Return whether the next game should seat `student`. One who finished the last may be reading a replay."""
        assignment = self.seat_assignments.get(student.number)
        return self.is_present(student, connections) or (
            assignment is not None and not (assignment.seat.away or assignment.seat.left)
        )

    def find_late_seat(self, student: Participant) -> SeatAssignment | None:
        """Find a bot's seat that a student could take now, in the treatment with the fewest students.

        One who has played before keeps to their own treatment, and to their own group if groups are kept.
        """
        if student.number in self.seat_assignments:
            return None
        candidates = self._late_seat_candidates
        if previous := self.previous_assignments.get(student.number):
            treatment = self.design.get_treatment_index(previous.arm, self.game)
            candidates = [assignment for assignment in candidates if assignment.table.treatment == treatment]
            if not self.design.regroup:
                candidates = [assignment for assignment in candidates if assignment.table.group == previous.group]
        return min(
            candidates, key=lambda assignment: self._students_by_treatment[assignment.table.treatment], default=None
        )

    @cached_property
    def _students_by_treatment(self) -> Counter[int]:
        return Counter(assignment.table.treatment for assignment in self.seat_assignments.values())

    @cached_property
    def _turn_counts(self) -> list[int | None]:
        count_turns = STUDIES[self.design.game_key].count_turns
        return [count_turns(self.design.get_config(treatment)) for treatment in range(len(self.design.treatments))]

    @cached_property
    def _late_seat_candidates(self) -> list[SeatAssignment]:
        """List the bots' seats at tables that are in the first half of their game."""
        if not self.design.late_seats:
            return []
        live_seats = [assignment for assignment in self.bot_seats if is_live(assignment.table)]
        return [
            assignment
            for assignment in live_seats
            if 2 * assignment.table.episode.turn <= (self.get_turn_count(assignment.table) or 0)
        ]
