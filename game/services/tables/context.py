"""Building a `TableContext`: the table state that one viewer may see. Pages and the API both use it."""

from game.engines.core.screen import SeatPresence, TableContext
from game.models import Episode
from game.services.tables import access
from game.services.tables.access import ViewPermissions
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.table import Table


def build_table_context(table: Table, permissions: ViewPermissions) -> TableContext:
    seats = [
        SeatPresence(
            moved=table.live and get_turn_handler(table.game).has_moved(table, seat),
            away=table.live and (seat.away or seat.left),
            player=seat.name if permissions.gallery or table.done else None,
        )
        for seat in table.seats
    ]
    viewer_seat = None if permissions.seat is None else table.seats[permissions.seat]
    return TableContext(
        seats=seats,
        viewer_seat=permissions.seat,
        move=table.moves.get(viewer_seat.number) if viewer_seat else None,
        gallery_denial_reason=_explain_closed_gallery(table, permissions),
        seat_outcomes=table.compute_seat_outcomes() if table.done else (),
        sealed=table.sealed and not permissions.gallery,
        can_request_hint=bool(viewer_seat and not viewer_seat.left and table.live and table.episode.hints_allowed),
        hint_turns=viewer_seat.hints if viewer_seat else (),
        coached=bool(table.level and table.level.coached),
    )


def _explain_closed_gallery(table: Table, permissions: ViewPermissions) -> str:
    if permissions.gallery:
        return ""
    if table.sealed:
        return "Other tables share this rule, so it stays hidden until the last of them has ended."
    gallery = access.get_effective_gallery(table)
    if gallery == Episode.Gallery.OPEN:
        return "Whoever took a seat in this game cannot see inside it. To see everything, use a private window."
    if permissions.is_gallery_blocked:
        return "Whoever took a seat in this game cannot see inside it until it ends."
    if gallery == Episode.Gallery.LINK:
        return "Only holders of the host's gallery link can see inside while the game is on."
    return "This table is sealed, so that no spectator can tip off a player."
