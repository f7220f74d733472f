"""The two JSON WebSocket consumers: a seat's, and a spectator's."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, override

import msgspec
from django.http import QueryDict
from rest_framework.exceptions import ValidationError

from game.api import responses, serializers, structs
from game.api.authentication import authenticate_handshake
from game.api.protocol import parse_json_object, to_request_error
from game.common.structs import to_json
from game.models import Episode
from game.realtime import tasks
from game.realtime.consumers import RoomConsumer
from game.server import host_faults, identity
from game.server.connection import Connection
from game.server.request_limits import MAX_BODY_BYTES
from game.server.threads import SOCKET_POOL
from game.services.tables import access
from game.services.tables.access import ViewPermissions
from game.services.tables.errors import RequestError
from game.services.tables.names import display_names
from game.services.tables.refereeing import submissions
from game.services.tables.table import Table

LARGE_FRAME_BYTES = 100_000
BYTES_PER_SECOND = 4_000_000
"""The send rate for frames over `LARGE_FRAME_BYTES`, so that a team with many messages slows no other table."""


class JsonConsumer(RoomConsumer):
    async def authorize_connection(self) -> str:
        self.code = str(self.scope["url_route"]["kwargs"]["code"])
        await SOCKET_POOL.run(self.load_identity)
        return self.code

    def load_identity(self) -> None:
        request = identity.parse_handshake(self.scope)
        self.caller, self.origin = authenticate_handshake(request), identity.get_origin(request)

    def render_error(self, request_error: RequestError) -> str:
        return to_json(structs.Problem(request_error.code, request_error.detail))


class PlayerConsumer(JsonConsumer):
    """Sends an observation whenever the seat's `TurnSummary` changes, and receives moves and messages.

    Each observation replaces the last, so a client that reads slowly is sent only the latest.
    """

    is_throttled = False
    pending_frame: dict[str, Any] | None = None

    async def authorize_connection(self) -> str:
        try:
            params = serializers.validate_data(
                serializers.MessageOffsetSerializer, QueryDict(self.scope["query_string"]).dict()
            )
        except ValidationError:
            raise RequestError("invalid", "messagesFrom: Give a whole number, from 0.", 400) from None
        self.messages_from: int | None = params.get("messages_from")
        return await super().authorize_connection()

    async def send_frame(self, frame: dict[str, Any]) -> None:
        if self.is_throttled:
            self.pending_frame = frame
            return
        text = to_json(responses.slice_messages(frame, self.messages_from))
        if self.messages_from is not None:
            self.messages_from = max(self.messages_from, len(frame.get("messages", ())))
        await self.write(text)
        if self.connection and (len(text) > LARGE_FRAME_BYTES or self.connection.is_behind()):
            self.is_throttled = True
            tasks.spawn_task(self.throttle(self.connection, len(text) / BYTES_PER_SECOND))

    async def throttle(self, connection: Connection, seconds: float) -> None:
        """Wait `seconds` and until `connection` drains, then send `pending_frame` if there is one."""
        await asyncio.sleep(seconds)
        await connection.drain()
        pending_frame, self.pending_frame, self.is_throttled = self.pending_frame, None, False
        if pending_frame:
            await self.send_frame(pending_frame)

    def get_audience(self, subject: Table) -> PlayerAudience:
        return PlayerAudience(access.get_seat_permissions(subject, self.caller), self.origin)

    @override
    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        frame, max_bytes = text_data.encode() if text_data else bytes_data or b"", MAX_BODY_BYTES
        if len(frame) > max_bytes:
            await self.send_error(
                RequestError("too_large", f"The limit for a frame is {max_bytes // 1000} kB. Send less.", 413)
            )
        elif self.is_flooding():
            self.abort_connection()
        elif request_error := await SOCKET_POOL.run(self.handle_frame, frame):
            await self.write(self.render_error(request_error))

    def handle_frame(self, frame: bytes) -> RequestError | None:
        try:
            payload = parse_json_object(frame)
            if "message" in payload:
                submissions.submit_message(
                    self.code, self.caller, payload.pop("message"), payload.pop("idempotencyKey", "")
                )
                if payload.keys() <= {"turn"}:
                    return None
            submissions.submit_reply(
                self.code, self.caller, serializers.validate_data(serializers.TurnSerializer, payload)["turn"], payload
            )
        except Exception as error:
            if request_error := to_request_error(error) or host_faults.handle_host_fault(error):
                return request_error
            raise
        return None


@dataclass(frozen=True, slots=True)
class PlayerAudience:
    permissions: ViewPermissions
    origin: str

    @property
    def seat(self) -> int | None:
        return self.permissions.seat

    def create_feed(self) -> PlayerFeed:
        return PlayerFeed(self)


@dataclass(frozen=True, slots=True)
class TurnSummary:
    """The fields of an observation whose change triggers a frame."""

    turn: int
    phase: str
    can_move: bool
    last_call: bool
    clock_renewed: bool
    message_count: int
    ended_sealed: bool

    @classmethod
    def from_observation(cls, observation: dict[str, Any]) -> TurnSummary:
        return cls(
            turn=observation["turn"],
            phase=observation["phase"],
            can_move=observation["canMove"],
            last_call=observation["lastCall"],
            clock_renewed=observation["clockRenewed"],
            message_count=len(observation.get("messages", ())),
            ended_sealed=observation["sealed"] and observation["status"] == Episode.Status.DONE,
        )


class PlayerFeed:
    def __init__(self, player: PlayerAudience) -> None:
        self.player = player
        self.last_sent: TurnSummary | None = None

    def update(self, subject: Table) -> dict[str, Any] | None:
        """Return None unless the `TurnSummary` changed, so a client that replies to each frame moves once per turn."""
        self.observation = responses.serialize_observation(subject, self.player.permissions, self.player.origin)
        summary = TurnSummary.from_observation(self.observation)
        changed = summary != self.last_sent
        self.last_sent = summary
        return self.observation if changed else None

    def get_snapshot(self) -> dict[str, Any]:
        return self.observation


class SpectatorConsumer(JsonConsumer):
    """Sends the caller's spectator view, and then JSON Patches to it."""

    def get_audience(self, subject: Table) -> SpectatorAudience:
        permissions = access.get_spectator_permissions(subject, self.caller)
        if permissions.is_privileged and self.caller.user_id:
            self.load_identity()  # The token may have been revoked since the socket opened.
            permissions = access.get_spectator_permissions(subject, self.caller)
        # Keep only the fields that determine the view, so that its spectators share one feed for the whole game.
        view = ViewPermissions(gallery=permissions.gallery, is_denied=permissions.is_denied)
        return SpectatorAudience(view, self.origin, access.can_see_nicknames(subject, self.caller))


@dataclass(frozen=True, slots=True)
class SpectatorAudience:
    permissions: ViewPermissions
    origin: str
    sees_nicknames: bool

    def create_feed(self) -> SpectatorFeed:
        return SpectatorFeed(self)


class SpectatorFeed:
    def __init__(self, spectator: SpectatorAudience) -> None:
        self.spectator = spectator
        self.document: Any = None

    def update(self, subject: Table) -> str:
        if not self.spectator.sees_nicknames:
            subject = display_names.mask_table(subject)
        previous = self.document
        self.document = msgspec.to_builtins(
            responses.serialize_episode(subject, self.spectator.permissions, self.spectator.origin)
        )
        patch = list(iter_json_patch(previous, self.document))
        return to_json({"type": "patch", "patch": patch}) if patch else ""

    def get_snapshot(self) -> str:
        return to_json({"type": "snapshot", "episode": self.document})


def iter_json_patch(old: Any, new: Any, path: str = "") -> Iterator[dict[str, Any]]:
    """Yield RFC 6902 operations. Lists here mostly grow, and no key holds the `/` or `~` that would need escaping."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key, value in new.items():
            yield from iter_json_patch(old[key], value, f"{path}/{key}")
    elif isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) <= len(new):
        for index, (previous, value) in enumerate(zip(old, new, strict=False)):
            yield from iter_json_patch(previous, value, f"{path}/{index}")
        yield from ({"op": "add", "path": f"{path}/-", "value": value} for value in new[len(old) :])
    else:
        yield {"op": "replace", "path": path, "value": new}
