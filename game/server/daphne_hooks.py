"""The site's subclass of Daphne's server. Importing this module imports Twisted, and installs its reactor."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

# Daphne must install its reactor before anything else imports Twisted's.
import daphne.server  # isort: skip
from daphne.cli import CommandLineInterface
from daphne.http_protocol import HTTPFactory, WebRequest
from twisted.internet.defer import Deferred

from game.server.connection import SCOPE_EXTENSION, Connection, PushProducer
from game.server.request_limits import ROSTER_BYTES, UPLOAD_BYTES, can_upload_bank
from game.server.threads import VIEW_POOL


def install_hooks(start: Callable[[], None], stop: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Run `start` and `stop` on the event loop. ASGI has lifespan events for this, but Daphne sends none."""
    # The `daphne` command has no option for this attribute, and reads it after it has imported the application.
    CommandLineInterface.server_class = SiteServer
    loop = daphne.server.twisted_loop
    loop.call_soon_threadsafe(start)
    daphne.server.reactor.addSystemEventTrigger(
        "before", "shutdown", lambda: Deferred.fromFuture(loop.create_task(stop()))
    )


class SiteServer(daphne.server.Server):  # type: ignore[misc]
    """Bounds the memory that a client can occupy, with request bodies or with responses that it does not read."""

    @property
    def http_factory(self) -> SiteHTTPFactory:
        return self._site_http_factory

    @http_factory.setter
    def http_factory(self, default_factory: HTTPFactory) -> None:
        """`Server.run` assigns its own factory, and has no parameter for another class."""
        self._site_http_factory = SiteHTTPFactory(self)

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        if scope["type"] != "websocket":
            return super().create_application(protocol, scope)
        connection = scope.setdefault("extensions", {})[SCOPE_EXTENSION] = Connection(protocol)
        connection.input_queue = super().create_application(protocol, scope)
        return connection.input_queue

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message.get("more_body"):
            await protocol.wait_until_writable()
        await super().handle_reply(protocol, message)


class SiteHTTPFactory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = SiteRequest
        return protocol


class SiteRequest(WebRequest):  # type: ignore[misc]
    upload_permission: asyncio.Task[bool] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Twisted would parse each form on the event loop, which blocks every table during a large upload.
        super().__init__(*args, **kwargs | {"parsePOSTFormSubmission": False})

    def handleContentChunk(self, data: bytes) -> None:
        """Daphne stores a whole body before the application sees any of it. Store only enough to reject it."""
        stored_bytes = self.content.tell()
        if stored_bytes <= ROSTER_BYTES or (stored_bytes <= UPLOAD_BYTES and not self._is_upload_denied()):
            super().handleContentChunk(data)

    def _is_upload_denied(self) -> bool:
        """Start the permission query on the first call. Return False until it has finished, so no chunk is lost."""
        if self.upload_permission is None:
            cookie_headers = self.requestHeaders.getRawHeaders(b"cookie", [])
            query = VIEW_POOL.run(can_upload_bank, cookie_headers)
            self.upload_permission = daphne.server.twisted_loop.create_task(query)
        return self.upload_permission.done() and not self.upload_permission.result()

    async def wait_until_writable(self) -> None:
        """Limit a streamed response to the rate at which the client reads it."""
        if self.producer:
            await self.producer.drain()
        elif not self.finished and self.channel:
            self.registerProducer(PushProducer(), streaming=True)

    def finish(self) -> None:
        if self.producer and self.channel:
            self.unregisterProducer()
        super().finish()
