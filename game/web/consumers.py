"""The WebSocket consumers that update pages. They only send: a page's actions are HTTP requests."""

from typing import override

from channels.generic.websocket import AsyncWebsocketConsumer
from django.template.loader import render_to_string

from game.realtime.consumers import RoomConsumer
from game.server import identity
from game.server.threads import ROOM_POOL
from game.services.tables.errors import RequestError
from game.services.tables.table import Table
from game.web.lobby.screen import Lobby, LobbyAudience, load_house_table
from game.web.rendering import format_live_region
from game.web.tables.screen import TableAudience


class PageConsumer(RoomConsumer):
    def render_error(self, error: RequestError) -> str:
        return format_live_region(render_to_string("site/message.html", {"title": "Not shown", "detail": error.detail}))


class LobbyConsumer(PageConsumer):
    load = Lobby.load

    async def authorize_connection(self) -> str:
        return "/lobby"

    def get_audience(self, subject: Lobby) -> LobbyAudience:
        return LobbyAudience()


class TableConsumer(PageConsumer):
    saw_waiting_room = False

    def render_error(self, error: RequestError) -> str:
        if not (self.saw_waiting_room and error.code == "not_found"):
            return super().render_error(error)
        detail = "Its host closed it, or it had not started within a day."
        return format_live_region(
            render_to_string("site/message.html", {"title": "This table has closed", "detail": detail})
        )

    async def authorize_connection(self) -> str:
        await ROOM_POOL.run(self.load_identity)
        return str(self.scope["url_route"]["kwargs"].get("code", "/house"))

    def load_identity(self) -> None:
        request = identity.parse_handshake(self.scope)
        self.identity, self.watching = identity.get_identity(request), "watch" in request.GET
        self.origin = identity.get_origin(request)

    def get_audience(self, subject: Table) -> TableAudience:
        self.saw_waiting_room = subject.waiting
        audience = TableAudience.from_identity(subject, self.identity, self.origin, watching=self.watching)
        if self.identity.user_id and (audience.permissions.is_privileged or audience.host):
            self.load_identity()  # The sign-in may have ended since the socket opened.
            return TableAudience.from_identity(subject, self.identity, self.origin, watching=self.watching)
        return audience


class HouseConsumer(TableConsumer):
    load = load_house_table


class NotFoundConsumer(AsyncWebsocketConsumer):
    """Rejects a handshake for a path that has no consumer."""

    channel_layer_alias = None

    @override
    async def connect(self) -> None:
        await self.close()
