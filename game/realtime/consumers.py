"""The base of every WebSocket consumer. It subscribes to one room."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, override

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer

from game.realtime import connections, hub
from game.realtime.rooms import Audience, RoomSubject
from game.server.connection import Connection
from game.services.tables.errors import RequestError


class RoomConsumer(AsyncWebsocketConsumer):
    """Closes with 4000 plus the HTTP status on an error. Aborts if the client stops reading or sends a frame."""

    channel_layer_alias = None
    load: Callable[[], RoomSubject] | None = None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.connection = Connection.from_scope(scope)
        with ExitStack() as self.cleanup:
            await super().__call__(scope, receive, send)

    @override
    async def dispatch(self, message: dict[str, Any]) -> None:
        """The base method runs through Django's one database thread, where a slow query would stall every socket."""
        await getattr(self, get_handler_name(message))(message)

    @override
    async def connect(self) -> None:
        await self.accept()
        try:
            self.cleanup.enter_context(connections.track_connection(self.scope["client"][0]))
            room = await self.authorize_connection()
        except RequestError as error:
            await self.send_error(error)
        else:
            hub.subscribe(room, self, self.get_loader())
            self.cleanup.callback(hub.unsubscribe, room, self)

    async def authorize_connection(self) -> str:
        """Return the name of the room to subscribe to, or raise `RequestError`."""
        raise NotImplementedError

    def get_loader(self) -> Callable[[], RoomSubject] | None:
        """Return the function that loads the room's subject. None means the table whose code is the room's name."""
        return type(self).load

    def get_audience(self, subject: Any) -> Audience:
        raise NotImplementedError

    def render_error(self, error: RequestError) -> str:
        raise NotImplementedError

    @override
    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        self.abort_connection()

    async def send_frame(self, frame: Any) -> None:
        await self.write(frame)

    async def write(self, frame: str) -> None:
        if self.connection is None:
            await self.send(frame)
        elif self.connection.is_behind():
            self.abort_connection()
        elif self.connection.is_open():
            self.connection.write(frame)

    async def send_error(self, error: RequestError) -> None:
        await self.write(self.render_error(error))
        if self.connection is None or self.connection.is_open():
            await self.close(4000 + error.status)

    def abort_connection(self) -> None:
        self.cleanup.close()
        if self.connection:
            self.connection.abort()

    def is_flooding(self) -> bool:
        return bool(self.connection and self.connection.is_flooding())
