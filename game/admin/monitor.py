"""The monitor of live tables."""

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from game.models import Episode, Move, Seat
from game.realtime import presence
from game.server.htmx import HtmxRequest
from game.server.identity import get_identity
from game.services.tables import access, clock, listing
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import deadlines, moderation
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.table import TableRoster
from game.web.shortcuts import parse_posted_int


def show_live_tables(request: HtmxRequest) -> HttpResponse:
    if not request.user.has_perm("game.change_episode"):
        raise PermissionDenied
    if request.method == "POST":
        try:
            messages.success(request, _handle_action(request))
        except RequestError as error:
            messages.warning(request, error.detail)
        return redirect(request.get_full_path())
    live_episodes = Episode.objects.filter(status=Episode.Status.LIVE).defer("setup").order_by("-fault", "-pk")
    page = Paginator(live_episodes.prefetch_related("seats"), 20).get_page(request.GET.get("page"))
    identity, connections = get_identity(request), presence.get_merged_presence()
    moves = set(Move.objects.filter(episode__in=list(page), turn=F("episode__turn")).values_list("episode", "seat"))
    rows = [_build_row(TableRoster.from_prefetched(episode), identity, connections, moves) for episode in page]
    context = {**admin.site.each_context(request), "title": "Live tables", "page": page, "rows": rows}
    return render(request, "admin/monitor_rows.html" if request.htmx else "admin/monitor.html", context)


def _build_row(
    roster: TableRoster, identity: RequestIdentity, connections: presence.PresenceByRoom, moves: set[tuple[int, int]]
) -> dict[str, object]:
    episode, now = roster.episode, clock.now()
    connected_seats, spectator_count = connections.get(episode.code, (set(), 0))
    is_simultaneous = get_turn_handler(roster.game).HAS_TURN_CLOCK
    moved_seats = {seat for table, seat in moves if table == episode.pk} if is_simultaneous else None
    seats = [
        {
            "seat": seat,
            "states": _describe_seat(seat, connected_seats, moved_seats),
            "last": moderation.is_required_seat(roster, seat),
        }
        for seat in roster.seats
    ]
    return {
        "episode": episode,
        "name": listing.format_short_name(episode.code),
        "joint": is_simultaneous,
        "own_rated": episode.kind == Episode.Kind.RATED and any(s.user_id == identity.user_id for s in roster.seats),
        "turn_left": deadlines.get_remaining_seconds(episode.turn_deadline, now),
        "play_left": (deadlines.get_remaining_seconds(episode.play_deadline, now) or 0) // 60,
        "watching": spectator_count,
        "seats": seats if access.get_spectator_permissions(roster, identity).gallery else None,
    }


def _describe_seat(seat: Seat, connected_seats: set[int], moved_seats: set[int] | None) -> list[str]:
    """Return the status labels of `seat`. `moved_seats` is None in a self-paced game."""
    if seat.left:
        return ["removed" if seat.removed else "left"]
    if seat.kind == Seat.Kind.BOT:
        return [seat.kind]
    states = [seat.kind]
    if seat.is_external:
        states = ["connected" if seat.number in connected_seats else "not connected"]
    if seat.away:
        states.append("away")
    elif moved_seats is not None:
        states.append("moved" if seat.number in moved_seats else "waiting for its move")
    return states


def _handle_action(request: HttpRequest) -> str:
    code = request.POST.get("code", "")
    # A faulty table cannot be played, so its entrant may delete it.
    if "remove" not in request.POST and moderation.is_own_rated_game(code, request.user.pk):
        raise RequestError("own_rated_game", "That is your own rated game, so only another admin can do that.", 403)
    if "advance" in request.POST:
        moderation.end_turn_early(code, parse_posted_int(request, "advance"))
        return "The turn was played, with a bot moving for each seat that had not."
    if "seat" in request.POST:
        if moderation.remove_player(code, parse_posted_int(request, "seat"), require_playing=True).done:
            return "The game could not go on without that player, so it has ended."
        return "The seat was taken from its player, and the game goes on."
    if "remove" in request.POST:
        moderation.delete_failed_table(code)
        return "The table was deleted."
    moderation.stop_table(code)
    return "The game was stopped."
