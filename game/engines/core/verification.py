"""Verifies a replay's events against the rules, for a self-paced game."""

from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec

from game.common.structs import JsonStruct
from game.engines.core.contract import BadReplay
from game.engines.core.replies import IllegalMoveError, quote_value


class Rerunnable(Protocol):
    @property
    def events(self) -> Sequence[JsonStruct]: ...
    @property
    def is_over(self) -> bool: ...
    def begin(self) -> None: ...


def run_recorded_events[MatchT: Rerunnable, EventT: JsonStruct](
    match: MatchT, events: Sequence[EventT], repeat_action: Callable[[MatchT, EventT], None]
) -> MatchT:
    """Play the new `match` from `events`, and raise `BadReplay` unless it emits the same events.

    `repeat_action` performs the action that an event records. It is not called for an event that follows from another.
    """
    match.begin()
    for event_index, event in enumerate(events):
        location = f"event {event_index} ({type(event).__name__.lower()})"
        if event_index == len(match.events):
            try:
                repeat_action(match, event)
            except IllegalMoveError as error:
                raise BadReplay(f"{location}: {error}") from None
        if event_index == len(match.events):
            raise BadReplay(f"{location} cannot happen here")
        require_equal_fields(location, event, match.events[event_index])
    if not match.is_over or len(match.events) > len(events):
        raise BadReplay(f"the events stop after {len(events)}, before the end")
    return match


def require_equal_fields(location: str, recorded: JsonStruct, computed: JsonStruct) -> None:
    """Raise `BadReplay` for the first field in which `recorded` differs from `computed`."""
    computed_fields, recorded_fields = msgspec.to_builtins(computed), msgspec.to_builtins(recorded)
    for key in computed_fields | recorded_fields:
        if computed_fields.get(key) != recorded_fields.get(key):
            raise BadReplay(
                f"{location}: {key} is {quote_value(recorded_fields.get(key))}, "
                f"but the rules give {quote_value(computed_fields.get(key))}"
            )
