"""Flow control for a client's connection.

ASGI does not report how much a client has left unread or has sent, and Daphne buffers both without limit. It also
frames a broadcast message again for every socket. `daphne_hooks.SiteServer` puts a `Connection` in each socket's scope.
"""

import asyncio
from functools import lru_cache
from typing import Any

SCOPE_EXTENSION = "eleusis.connection"
MAX_UNSENT_BYTES = 512_000
MAX_UNREAD_FRAMES = 50


class PushProducer:
    """Twisted's `IPushProducer`. A transport pauses it when its write buffer is full, and resumes it when empty."""

    def __init__(self) -> None:
        self.writable = asyncio.Event()
        self.writable.set()

    def pauseProducing(self) -> None:
        self.writable.clear()

    def resumeProducing(self) -> None:
        self.writable.set()

    def stopProducing(self) -> None:
        self.writable.set()

    async def drain(self) -> None:
        """Wait until the producer is not paused, or the client has disconnected."""
        await self.writable.wait()


class Connection(PushProducer):
    """Wraps an Autobahn WebSocket protocol."""

    input_queue: asyncio.Queue[Any]

    def __init__(self, protocol: Any) -> None:
        super().__init__()
        self.protocol = protocol
        self.largest_frame_bytes = 0
        self.unsent_bytes = 0
        """The bytes written since the transport paused this producer."""
        protocol.unregisterProducer()  # The HTTP channel of the handshake is still registered.
        protocol.registerProducer(self, streaming=True)

    @classmethod
    def from_scope(cls, scope: dict[str, Any]) -> Connection | None:
        """Return None under any server but `SiteServer`."""
        connection: Connection | None = scope.get("extensions", {}).get(SCOPE_EXTENSION)
        return connection

    def resumeProducing(self) -> None:
        self.unsent_bytes = 0
        super().resumeProducing()

    def is_behind(self) -> bool:
        """Return whether the client has stopped reading. The largest frame does not count towards the limit."""
        return self.unsent_bytes > MAX_UNSENT_BYTES + self.largest_frame_bytes

    def is_open(self) -> bool:
        return bool(self.protocol.state == self.protocol.STATE_OPEN)

    def is_flooding(self) -> bool:
        """Return whether the client sends frames faster than they are handled."""
        return self.input_queue.qsize() > MAX_UNREAD_FRAMES

    def abort(self) -> None:
        """Drop the connection and free its buffer. A close frame would be queued behind the unsent data."""
        self.protocol.dropConnection(abort=True)

    def write(self, text: str) -> None:
        message, byte_count = _prepare_message(self.protocol.factory, text)
        self.protocol.sendPreparedMessage(message)
        if not self.writable.is_set():
            self.unsent_bytes += byte_count
            self.largest_frame_bytes = max(self.largest_frame_bytes, byte_count)


@lru_cache(maxsize=1)
def _prepare_message(factory: Any, text: str) -> tuple[Any, int]:
    payload = text.encode()
    return factory.prepareMessage(payload), len(payload)
