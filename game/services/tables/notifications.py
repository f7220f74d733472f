"""Best-effort notifications on the channel layer. The referee and the hubs also poll, so loss is safe."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from channels.layers import get_channel_layer

REFEREE_CHANNEL = "referee"
HUB_GROUP = "hubs"

logger = logging.getLogger(__name__)
loop: asyncio.AbstractEventLoop | None = None
"""The server's event loop, which owns the channel layer. If it is None, as in a command, nothing is sent."""


def get_referee_layer() -> Any:
    return get_channel_layer()


def get_hub_layer() -> Any:
    return get_channel_layer(HUB_GROUP)


def notify_referee(code: str) -> None:
    _send_notification(get_referee_layer().send, REFEREE_CHANNEL, {"type": "table.due", "code": code})


def broadcast_table_changed(code: str) -> None:
    _send_notification(get_hub_layer().group_send, HUB_GROUP, {"type": "table.changed", "code": code})


def _send_notification(
    send: Callable[[str, dict[str, str]], Awaitable[None]], recipient: str, message: dict[str, str]
) -> None:
    async def deliver_message() -> None:
        try:
            await send(recipient, message)
        except Exception as error:
            logger.warning("A notification was lost (%s); polling will detect the change.", type(error).__name__)

    if loop:
        asyncio.run_coroutine_threadsafe(deliver_message(), loop)
