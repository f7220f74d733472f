"""A class's live waiting screen, as one student sees it."""

from dataclasses import dataclass
from enum import StrEnum

from game.engines.core.screen import Screen
from game.services.classrooms import enrolment
from game.services.classrooms.state import ClassroomState
from game.web.rendering import HtmlFeed


class StudentStatus(StrEnum):
    STRANGER = "stranger"
    ASKING = "asking"
    """They have asked the teacher to move a participant to this device."""
    REMOVED = "removed"
    SEATED = "seated"
    SEAT_FREE = "seat-free"
    LATE = "late"
    WAITING = "waiting"
    OVER = "over"


@dataclass(frozen=True, slots=True, kw_only=True)
class StudentAudience:
    """The per-student state that the waiting page shows."""

    status: StudentStatus
    label: str = ""
    seat: int | None = None
    """Their number in the class, by which the site knows that they are present."""
    table: str = ""
    check_word: str = ""

    @classmethod
    def from_state(cls, state: ClassroomState, browser: str) -> StudentAudience:
        if not (student := state.participants_by_browser.get(browser)):
            if requested_student := state.participants_by_requester.get(browser):
                return cls(
                    status=StudentStatus.ASKING,
                    label=requested_student.label,
                    check_word=enrolment.derive_confirmation_code(browser),
                )
            return cls(status=StudentStatus.STRANGER)
        assignment = state.seat_assignments.get(student.number)
        if student.removed:
            status = StudentStatus.REMOVED
        elif assignment and assignment.in_play:
            status = StudentStatus.SEATED
        elif state.find_late_seat(student):
            status = StudentStatus.SEAT_FREE
        elif state.live_tables and not assignment:
            status = StudentStatus.LATE
        else:
            status = StudentStatus.OVER if state.is_over else StudentStatus.WAITING
        return cls(status=status, label=student.label, seat=student.number, table=assignment.code if assignment else "")

    def create_feed(self) -> HtmlFeed:
        return HtmlFeed(self.build_screen)

    def build_screen(self, state: ClassroomState) -> Screen:
        if self.status is StudentStatus.SEATED:
            return Screen("classes/seated.html", {}, {"table": self.table})
        context = {
            "you": self,
            "title": state.classroom.title,
            "instructions": state.classroom.instructions,
            "code": state.classroom.code,
            "game": state.game,
            "has_next_game": state.has_next_game,
            "playing": len(state.live_tables),
        }
        return Screen("classes/status.html", {}, context)
