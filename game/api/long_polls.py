"""Long polls. The view runs once. Its response then waits without a thread, and reads the table at each change."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple

from django.core.handlers.exception import response_for_exception
from rest_framework.response import Response

from game.api.protocol import handle_exception
from game.realtime import connections, long_polls
from game.server import handler, host_faults
from game.server.admission import ClientDisconnected
from game.server.threads import VIEW_POOL
from game.services.tables.errors import RequestError
from game.services.tables.storage import store
from game.services.tables.table import Table


class PollResult(NamedTuple):
    data: object
    is_pending: bool
    """If true, `data` is sent only on timeout."""


type Poll = Callable[[Table], PollResult]


def build_poll_response(table: Table, poll: Poll) -> Response:
    """Respond with the first result of `poll` that is not pending. `poll` runs in a thread, and must not write."""
    result = poll(table)
    return LongPollResponse(result.data, table, poll) if result.is_pending else Response(result.data)


class LongPollResponse(Response, handler.AsyncResponse):
    renderer_context: dict[str, Any]

    def __init__(self, data: object, table: Table, poll: Poll) -> None:
        super().__init__(data)
        self.table_version = table.version
        self.poll = poll

    async def complete(self, scope: dict[str, Any], receive: Any) -> None:
        get_time = asyncio.get_running_loop().time
        deadline, is_pending = get_time() + long_polls.TIMEOUT_SECONDS, True
        try:
            with connections.track_connection(scope["client"][0]):
                while is_pending and get_time() < deadline:
                    if not await long_polls.VersionSubscriber(self.table_version).wait(receive, deadline - get_time()):
                        raise ClientDisconnected
                    is_pending = await VIEW_POOL.run(self._poll_table)
        except RequestError as request_error:
            self._set_error(request_error)
        self["Content-Length"] = len(self.content)

    def _poll_table(self) -> bool:
        """Update the content, and return whether it is still pending."""
        request = self.renderer_context["request"]
        try:
            for authenticator in request.authenticators:  # Raises if the token has been revoked during the wait.
                authenticator.authenticate(request)
            table = store.load_table(self.table_version[0])
            self.table_version = table.version
            self.data, is_pending = self.poll(table)
            self.content = self.rendered_content
        except Exception as error:
            self._set_error(error)
            return False
        return is_pending

    def _set_error(self, error: Exception) -> None:
        """Set the status, headers and content that `error` would have produced in the view."""
        if api_response := handle_exception(error, self.renderer_context):
            self.data, self.status_code = api_response.data, api_response.status_code
            for name, value in api_response.items():
                self.headers.setdefault(name, value)
            self.content = self.rendered_content
            return
        if request_error := host_faults.handle_host_fault(error):
            self._set_error(request_error)
            return
        response = response_for_exception(self.renderer_context["request"], error)
        self.status_code, self.content = response.status_code, response.getvalue()
        self["Content-Type"] = response["Content-Type"]
