"""Running each request whole on one pooled thread.

Django's own ASGI handler starts a thread and a connection for each request, and changes thread at each middleware.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Iterator
from io import BytesIO
from typing import Any

from django.core import signals
from django.core.handlers.asgi import ASGIHandler
from django.http import FileResponse

from game.server import admission
from game.server.threads import VIEW_POOL


class AsyncResponse(ABC):
    """A response that is completed on the event loop, after its view and the middleware have released their thread.

    An `async def` view cannot do that, because Django blocks a thread on it if any middleware is synchronous.
    """

    @abstractmethod
    async def complete(self, scope: dict[str, Any], receive: Any) -> None:
        """Set the final status and content, or raise `ClientDisconnected`."""


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body = (await receive())["body"]  # RequestLimitsMiddleware has read it whole.

        def run_in_thread(scope: dict[str, Any]) -> Awaitable[Any]:
            return VIEW_POOL.run(self.build_response, scope, body)

        try:
            response: Any = await admission.run_view(run_in_thread, receive, scope)
            if isinstance(response, AsyncResponse):
                await response.complete(scope, receive)
        except admission.ClientDisconnected:
            return
        try:
            await self.send_response(response, send)
        finally:
            if response.streaming:
                await VIEW_POOL.run(response.close)

    def build_response(self, scope: dict[str, Any], body: bytes) -> Any:
        signals.request_started.send(sender=type(self), scope=scope)
        request, error_response = self.create_request(scope, BytesIO(body))
        response: Any = self.get_response(request) if request else error_response
        if isinstance(response, FileResponse):
            response.block_size = self.chunk_size
        if response.streaming:
            response.streaming_content = _iter_in_thread(response.streaming_content)
        else:
            response.close()
        return response


async def _iter_in_thread(parts: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Yield `parts` lazily, producing each in a pool thread. Django would buffer them all first."""
    while (part := await VIEW_POOL.run(lambda: next(parts, None))) is not None:
        yield part
