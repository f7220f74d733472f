"""This process's rooms. It receives one notification per change, however many sockets are open."""

import secrets
from collections.abc import Callable

from game.realtime import presence, tasks
from game.realtime.rooms import Room, RoomSubject, Subscriber
from game.server.threads import ROOM_POOL
from game.services.tables import notifications
from game.services.tables.seating import attendance
from game.services.tables.storage import store
from game.services.tables.table import Table

POLL_SECONDS = 1.0

rooms: dict[str, Room] = {}
"""Keyed by table code, or by a name that starts with a slash for a room that is refreshed at every poll."""


def subscribe(name: str, subscriber: Subscriber, load: Callable[[], RoomSubject] | None = None) -> None:
    if name not in rooms:
        rooms[name] = Room(load or (lambda: store.load_table(name)))
    rooms[name].subscribe(subscriber)


def unsubscribe(name: str, subscriber: Subscriber) -> None:
    if room := rooms.get(name):
        room.subscribers.pop(subscriber, None)
        if not room.subscribers:
            del rooms[name]


async def run_hub() -> None:
    channel = f"hub.{secrets.token_hex(8)}"  # The layer's own way to name one would fail if Redis were down.

    async def receive_notification() -> None:
        _refresh_room((await notifications.get_hub_layer().receive(channel))["code"])

    async def join_group() -> None:
        """Called periodically: Redis may be down at first, and in-memory group membership expires after a day."""
        await notifications.get_hub_layer().group_add(notifications.HUB_GROUP, channel)

    tasks.spawn_task(tasks.run_periodically(join_group, 2))
    tasks.spawn_task(tasks.run_periodically(share_presence, 2))
    tasks.spawn_task(tasks.run_periodically(poll_rooms, POLL_SECONDS))
    await tasks.run_periodically(receive_notification, 0)


async def poll_rooms() -> None:
    """Refresh each room that is older than the database, in case its notification was lost."""
    rendered_tables = []
    for name, room in rooms.items():
        if name.startswith("/") or room.subject is None:
            room.refresh()
        elif not room.subject.done or room.subject.depends_on_other_tables:
            rendered_tables.append(room.subject)
    if rendered_tables:
        for table in await ROOM_POOL.run(list, store.iter_outdated_tables(rendered_tables)):
            _refresh_room(table.episode.code)


async def share_presence() -> None:
    present: presence.PresenceByRoom = {}
    tables = []
    for name, room in rooms.items():
        seats = [getattr(audience, "seat", None) for audience in room.subscribers.values()]
        connected = ({seat for seat in seats if seat is not None}, seats.count(None))
        if isinstance(room.subject, Table):
            present[room.subject.episode.code] = connected
            tables.append(room.subject)
        else:
            present[name] = connected
    await ROOM_POOL.run(presence.publish_presence, present)
    await ROOM_POOL.run(lambda: attendance.update_attendance(tables, presence.get_merged_presence()))


def _refresh_room(code: str) -> None:
    if room := rooms.get(code):
        room.refresh()
