"""Serialization of a table for one `ViewPermissions`."""

from typing import Any, Literal

from game.api import structs
from game.engines.observation import SeatStatus, build_observation
from game.models import Seat
from game.services.tables import access, clock
from game.services.tables.access import ViewPermissions
from game.services.tables.context import build_table_context
from game.services.tables.refereeing import deadlines, submissions
from game.services.tables.table import Table, TableRoster


def serialize_terms(roster: TableRoster, origin: str) -> dict[str, Any]:
    episode = roster.episode
    return {
        "id": episode.code,
        "url": origin + episode.get_absolute_url(),
        "game": episode.game,
        "kind": episode.kind,
        "preset": episode.preset_name,
        "status": episode.status,
        "turn": episode.turn,
        "gallery": access.get_effective_gallery(roster),
        "sealed": roster.sealed,
        "seed_typed": episode.seed_typed,
        "turn_seconds": episode.turn_seconds,
        "play_seconds": episode.play_seconds,
        "open_seats": sum(seat.kind == Seat.Kind.OPEN for seat in roster.seats),
    }


def serialize_episode(table: Table, permissions: ViewPermissions, origin: str) -> structs.Episode:
    view = None if table.waiting or permissions.is_denied else permissions.build_view(table)
    return structs.Episode(**_serialize_state(table, permissions, origin), sight=_get_view_name(permissions), view=view)


def _get_view_name(permissions: ViewPermissions) -> Literal["public", "seat", "gallery"]:
    if permissions.gallery:
        return "gallery"
    return "public" if permissions.seat is None else "seat"


def serialize_observation(table: Table, permissions: ViewPermissions, origin: str) -> dict[str, Any]:
    assert permissions.seat is not None
    number, seat = permissions.seat, table.seats[permissions.seat]
    view = None if table.waiting else permissions.build_view(table)
    seat_fields = {
        "seat": number,
        "turn": 0 if table.waiting else table.match.get_seat_turn(number),
        "moved": number in table.moves,
        "can_move": number not in table.moves and submissions.get_move_error(table, seat) is None,
        "away": seat.away,
    }
    state = _serialize_state(table, permissions, origin) | seat_fields
    return build_observation(view, **state)


def slice_messages(observation: dict[str, Any], start_index: int | None) -> dict[str, Any]:
    """Return `serialize_observation` without the messages before `start_index`, which the client already has."""
    return (
        observation | {"messages": observation["messages"][start_index:]}
        if start_index and "messages" in observation
        else observation
    )


def _serialize_state(table: Table, permissions: ViewPermissions, origin: str) -> dict[str, Any]:
    episode, now = table.episode, clock.now()
    seats = [
        SeatStatus(
            moved=seat_context.moved,
            away=seat_context.away,
            player=seat_context.player,
            interruption=seat.interruption if seat_context.player else "",
        )
        for seat, seat_context in zip(table.seats, build_table_context(table, permissions).seats, strict=True)
    ]
    return serialize_terms(table, origin) | {
        "seconds_left": deadlines.get_remaining_seconds(episode.turn_deadline, now),
        "play_seconds_left": deadlines.get_remaining_seconds(episode.play_deadline, now),
        "last_call": table.live and episode.last_call,
        "clock_renewed": table.live and episode.last_extended_turn == episode.turn,
        "seats": seats,
        "results": table.match.results(table.names, sealed=table.sealed) if table.done else None,
        "placings": list(table.compute_seat_outcomes()) if table.done else None,
    }
