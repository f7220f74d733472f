"""How a game describes a page, so that the site can render it once and then send only what changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from game.engines.core.outcomes import SeatOutcome


@dataclass(frozen=True)
class Panel:
    """A region that is sent again whenever its HTML changes."""

    template: str
    context: Mapping[str, Any]


@dataclass(frozen=True)
class ItemList:
    """A list that grows. Only new and changed items are rendered, each as `item` in the template."""

    template: str
    items: Sequence[object]
    shared: bool = False
    """The items are hashable and the template needs nothing else, so pages share the HTML of equal items."""


@dataclass(frozen=True)
class Screen:
    """A template that includes `parts` by name. It is sent again only if `template` or `context` changes."""

    template: str
    parts: Mapping[str, Panel | ItemList]
    context: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SeatPresence:
    """What a viewer may know of a seat beyond the game's own view."""

    moved: bool
    away: bool
    player: str | None
    """The player's name, if the viewer has the gallery view."""


@dataclass(frozen=True)
class TableContext:
    """The state of the table outside the game's view, filtered for one viewer."""

    seats: Sequence[SeatPresence]
    viewer_seat: int | None = None
    move: Any = None
    """The viewer's own move in the open turn."""
    gallery_denial_reason: str = ""
    """Why the viewer lacks the gallery view."""
    is_replay: bool = False
    """This is a past turn of a finished game, so nobody can move."""
    seat_outcomes: Sequence[SeatOutcome] = ()
    """Each seat's outcome, once the game is over."""
    sealed: bool = False
    """Another table is still playing the same secret, so nothing of it is shown, even when this game is over."""
    can_request_hint: bool = False
    """The viewer may ask for a hint."""
    hint_turns: Sequence[int] = ()
    """The turns in which the viewer's seat requested a hint."""
    coached: bool = False
    """Whether the page shows a tutorial during play."""
