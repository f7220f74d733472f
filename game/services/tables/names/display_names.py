"""Seats' display names. The stored setup keeps its aliases, so a name is stored only in its `Seat` row."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace

import msgspec
from django.utils.text import Truncator

from game.common.structs import JsonStruct
from game.engines.registry import GAMES
from game.models import Episode, Seat
from game.services.tables.names.generated_names import generate_name
from game.services.tables.names.nicknames import (
    GUEST_SUFFIX,
    clean_nickname,
    deduplicate_name,
    format_bot_name,
    resembles_bot_name,
)
from game.services.tables.table import Table

MAX_ALIAS_LENGTH = 16


def decode_stored_setup(episode: Episode) -> JsonStruct:
    setup: JsonStruct = msgspec.json.decode(episode.setup, type=GAMES[episode.game].rules.setup_type)
    return setup


def build_effective_setup(episode: Episode, seats: Sequence[Seat]) -> JsonStruct:
    """Return the setup, with the players' names as its aliases if `episode.own_names` is set."""
    setup = decode_stored_setup(episode)
    return msgspec.structs.replace(setup, aliases=get_short_names(seats)) if episode.own_names else setup


def get_short_names(seats: Iterable[Seat]) -> list[str]:
    """Return a short name for each of `seats`. No two look alike, and only a bot's looks like a bot's."""
    names: list[str] = []
    for seat in seats:
        names.append(deduplicate_name(_get_short_name(seat), names))
    return names


def _get_short_name(seat: Seat) -> str:
    if seat.kind == Seat.Kind.BOT:
        return format_bot_name(seat.name)
    # Usernames, agents' names and stored nicknames have not necessarily passed the validation of a new nickname.
    name = clean_nickname(seat.name.removesuffix(GUEST_SUFFIX))
    if not name or resembles_bot_name(name):
        name = generate_name(seat.browser or seat.token)
    return Truncator(name).chars(MAX_ALIAS_LENGTH)


def mask_seats(seats: Sequence[Seat]) -> list[Seat]:
    """Return `seats` with each guest's replaced by a copy that has the guest's generated name."""
    names = [seat.name for seat in seats if not seat.is_guest]
    masked_seats = [copy(seat) if seat.is_guest else seat for seat in seats]
    for seat in masked_seats:
        if seat.is_guest:
            seat.name = deduplicate_name(generate_name(seat.browser) + GUEST_SUFFIX, names)
            names.append(seat.name)
    return masked_seats


def mask_table(table: Table) -> Table:
    """Return a copy of `table` that contains no guest's nickname, in its seats or in its match's aliases."""
    if not any(seat.is_guest for seat in table.seats):
        return table
    masked = replace(table, seats=mask_seats(table.seats))
    if table.episode.own_names:
        masked.setup = build_effective_setup(table.episode, masked.seats)
        masked.match = masked.rebuild_match()
    return masked
