"""The cache of provider connections. Pydantic AI takes seconds to import, so it is loaded on first use."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from game.research.llm.call import BASE_URL_VARIABLES, DEFAULT_BASE_URLS, Endpoint
from game.research.llm.failures import FailureKind, ModelCallError

if TYPE_CHECKING:
    from game.research.llm.connection import ModelConnection

connections: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[tuple[str, ...], asyncio.Task[ModelConnection]]]
connections = WeakKeyDictionary()
_import_lock = threading.Lock()
"""The library has circular imports, which can fail if two threads import it concurrently."""


def check_base_url(endpoint: Endpoint) -> None:
    """Raise `ModelCallError` if `base_url` is unset and the SDK's variable names a gateway, which may own the key."""
    if endpoint.base_url or not (variable := BASE_URL_VARIABLES.get(endpoint.provider)):
        return
    if os.environ.get(variable, "").strip().rstrip("/") not in ("", DEFAULT_BASE_URLS[endpoint.provider]):
        raise ModelCallError(
            FailureKind.KEY,
            f"{variable} is set, but {endpoint.model} has no base URL, "
            f"so the key in {endpoint.effective_key_variable} would go to "
            f"{DEFAULT_BASE_URLS[endpoint.provider]}. If that is right, unset {variable}. Otherwise, give eval "
            f'--provider {endpoint.provider} --base-url "${variable}" --api-key-var {endpoint.effective_key_variable}, '
            "or give a site's model that address and key variable in the admin.",
        )


async def get_connection(endpoint: Endpoint) -> ModelConnection:
    """Return this event loop's connection to `endpoint`. The first call is slow, so make it before timing."""
    check_base_url(endpoint)
    key = os.environ.get(endpoint.effective_key_variable, "").strip()
    if endpoint.effective_key_variable and not (key and key.isascii() and key.isprintable()):
        raise ModelCallError(
            FailureKind.KEY, f"The environment variable {endpoint.effective_key_variable} holds no key."
        )
    loop_connections = connections.setdefault(asyncio.get_running_loop(), {})
    cache_key = (endpoint.provider, endpoint.model, endpoint.base_url, key)
    if cache_key not in loop_connections:
        loop_connections[cache_key] = asyncio.create_task(asyncio.to_thread(_open_connection, endpoint, key))
    return await asyncio.shield(loop_connections[cache_key])


@asynccontextmanager
async def connect_with_key(endpoint: Endpoint, key: str) -> AsyncIterator[None]:
    """Connect with `key` for the duration of the context. No other endpoint may share `model` and `base_url`."""
    loop_connections = connections.setdefault(asyncio.get_running_loop(), {})
    cache_key = (endpoint.provider, endpoint.model, endpoint.base_url, "")
    loop_connections[cache_key] = asyncio.create_task(asyncio.to_thread(_open_connection, endpoint, key))
    try:
        await get_connection(endpoint)
        yield
    finally:
        connection = await loop_connections.pop(cache_key)
        await connection.http.aclose()


async def close_connections() -> None:
    for connect_task in connections.pop(asyncio.get_running_loop(), {}).values():
        await (await connect_task).http.aclose()


def _open_connection(endpoint: Endpoint, key: str) -> ModelConnection:
    with _import_lock:
        from game.research.llm.connection import ModelConnection

        return ModelConnection(endpoint, key)
