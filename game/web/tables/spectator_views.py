"""What a spectator can do: find a game to watch, and play along with it."""

from datetime import timedelta

from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from game.engines.registry import MAIN_GAME
from game.models import Episode, Seat
from game.server.identity import get_identity
from game.services.tables import access, clock
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.storage import store
from game.web.tables import replay_views

ACTIVITY_WINDOW = timedelta(minutes=1)


@require_safe
def watch_next_game(request: HttpRequest) -> HttpResponse:
    """Redirect to the first table with active human players, or the one after `after`, or the house game."""
    after = request.GET.get("after", "")
    codes = _list_active_table_codes(get_identity(request))
    if after in codes:
        codes = codes[codes.index(after) + 1 :]
    if codes:
        return redirect("watch", codes[0])
    if after:
        messages.info(request, "There are no more people to watch just now, so here are the house bots.")
    return redirect("house")


def _list_active_table_codes(identity: RequestIdentity) -> list[str]:
    """List other people's tables: first those that show everything, then those of the main game, then the newest."""
    seats = Seat.objects.filter(episode=OuterRef("pk"))
    active_seats = seats.filter(kind=Seat.Kind.PERSON, left=False, consecutive_missed_turns=0)
    own_seat_filter = Q(pk=None)
    if identity.browser:
        own_seat_filter |= Q(browser=identity.browser)
    if identity.user_id:
        own_seat_filter |= Q(user=identity.user_id)
    tables = Episode.objects.filter(
        Exists(active_seats),
        ~Exists(seats.filter(own_seat_filter)),
        listed=True,
        secret_group="",
        status=Episode.Status.LIVE,
        turn__gt=1,
        changed_at__gt=clock.now() - ACTIVITY_WINDOW,
    )
    tables = tables.alias(shows_all=Q(gallery=Episode.Gallery.OPEN), main=Q(game=MAIN_GAME.key))
    return list(tables.order_by("-shows_all", "-main", "-pk").values_list("code", flat=True))


@require_safe
def show_play_along(request: HttpRequest, code: str) -> HttpResponse:
    """Mark a spectator's entries against the view that they may have: the live one, or a step of a replay."""
    identity = get_identity(request)
    table = access.get_visible_table(store.load_table(code), identity)
    permissions = access.get_spectator_permissions(table, identity)
    if table.game.pages.build_play_along is None or table.waiting or permissions.is_denied:
        raise Http404
    if (step := replay_views.parse_step(request)) is None:
        view = permissions.build_view(table)
    else:
        view = access.get_replay_permissions(table, None).build_view(table, replay_views.rewind_to_step(table, step))
    panel = table.game.pages.build_play_along(view, request.GET.dict())
    return render(request, panel.template, {**panel.context, "game": table.game.key})
