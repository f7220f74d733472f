"""The WebSocket consumers that take a student to their class's next game, from the waiting page or a replay."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.template.loader import render_to_string

from game.models import Episode
from game.realtime import hub
from game.realtime.consumers import RoomConsumer
from game.server import identity
from game.server.threads import ROOM_POOL
from game.services.classrooms import classrooms
from game.services.classrooms.state import ClassroomState
from game.services.tables.errors import RequestError
from game.services.tables.table import Table
from game.web.classrooms.screen import StudentAudience, StudentStatus
from game.web.consumers import TableConsumer


@dataclass(frozen=True, slots=True, kw_only=True)
class NoticeAudience:
    """Holds everything in the notice, so it is its own feed: a change of content is a change of audience."""

    seat: int | None = None
    """The participant's number, which marks them as present on the teacher's page."""
    table_code: str = ""
    """The table at which the participant is playing, if any."""
    game_number: int = 0
    should_redirect: bool = False

    def create_feed(self) -> NoticeAudience:
        return self

    def update(self, subject: ClassroomState) -> str:
        return ""

    def get_snapshot(self) -> str:
        return render_to_string("classes/next_game.html#frame", {"notice": self})


class ClassNoticeConsumer(RoomConsumer):
    """Addressed by the table's code, since anyone may read a replay and the class's code would let them join.

    The query's `game` is the class's latest game when the page was rendered. Only a later one redirects.
    """

    async def authorize_connection(self) -> str:
        await ROOM_POOL.run(self.read_handshake)
        return classrooms.get_room_name(self.class_code)

    def read_handshake(self) -> None:
        request = identity.parse_handshake(self.scope)
        self.browser, self.rendered_game = identity.get_identity(request).browser, request.GET.get("game")
        episodes = Episode.objects.filter(code=self.scope["url_route"]["kwargs"]["code"])
        if not (class_code := episodes.values_list("classroom__code", flat=True).first()):
            raise RequestError("not_found", "This table is not part of a class.", 404)
        self.class_code = class_code

    def get_loader(self) -> Callable[[], ClassroomState]:
        class_code = self.class_code
        return lambda: ClassroomState.load(classrooms.find_classroom(class_code))

    def get_audience(self, subject: ClassroomState) -> NoticeAudience:
        if not (student := subject.participants_by_browser.get(self.browser)):
            return NoticeAudience()
        assignment = subject.seat_assignments.get(student.number)
        return NoticeAudience(
            seat=student.number,
            table_code=assignment.code if assignment and assignment.in_play else "",
            game_number=subject.game,
            should_redirect=str(subject.game) != self.rendered_game,
        )

    def render_error(self, error: RequestError) -> str:
        return NoticeAudience().get_snapshot()


class ClassroomConsumer(TableConsumer):
    """Subscribes to the class's room until the student is seated, and then to their table's room.

    The first turn is thus sent on the open socket, which costs a third as much as a page load for each student.
    """

    table_code = ""
    moved_to_table = False

    async def authorize_connection(self) -> str:
        self.class_code = await super().authorize_connection()
        return classrooms.get_room_name(self.class_code)

    def get_loader(self) -> Callable[[], ClassroomState]:
        code = self.class_code
        return lambda: ClassroomState.load(classrooms.find_classroom(code))

    def get_audience(self, subject: ClassroomState | Table) -> Any:
        if isinstance(subject, Table):
            return super().get_audience(subject)
        audience = StudentAudience.from_state(subject, self.identity.browser)
        if audience.status is StudentStatus.SEATED:
            self.table_code = audience.table
        return audience

    async def send_frame(self, frame: str) -> None:
        await super().send_frame(frame)
        if self.table_code and not self.moved_to_table:
            self.moved_to_table = True
            hub.unsubscribe(classrooms.get_room_name(self.class_code), self)
            hub.subscribe(self.table_code, self)
            self.cleanup.callback(hub.unsubscribe, self.table_code, self)
