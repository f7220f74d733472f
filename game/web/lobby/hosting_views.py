"""Opening tables, and inviting people to them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from game.engines.registry import GAMES
from game.models import Episode
from game.server import identity
from game.server.htmx import HtmxRequest
from game.services.tables import access, listing
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import creation
from game.services.tables.storage import store
from game.services.tables.table import TableRoster
from game.web.lobby.forms import NewTableForm
from game.web.shortcuts import get_game_or_404, persist_identity, render_qr_code


def create_custom_table(request: HttpRequest) -> HttpResponse:
    game = get_game_or_404(request.GET.get("game"))
    initial = {"nickname": identity.get_nickname(request)}
    form = NewTableForm(game, identity.get_identity(request), request.POST or None, initial=initial)
    if form.is_valid():
        try:
            host = persist_identity(request)
            return redirect(creation.create_table(form.build_table_spec(host), host))
        except RequestError as error:
            form.add_error(None, error.detail)
    return render(request, "lobby/new_table.html", {"form": form, "game": game, "games": GAMES.values()})


@require_safe
def show_hosted_tables(request: HtmxRequest) -> HttpResponse:
    """Show a host all their unfinished tables, with the links to hand out."""
    request_identity, origin = identity.get_identity(request), identity.get_origin(request)
    episodes = listing.get_hosted_episodes(request_identity).prefetch_related("seats")
    tables = [
        _build_hosted_context(TableRoster.from_prefetched(episode), request_identity, origin) for episode in episodes
    ]
    return render(request, "lobby/hosted.html" if request.htmx else "lobby/hosting.html", {"tables": tables})


def _build_hosted_context(table: TableRoster, host: RequestIdentity, origin: str) -> dict[str, object]:
    episode = table.episode
    return {
        "row": listing.build_lobby_row(episode, table.seats),
        "link": origin + episode.get_absolute_url(),
        "gallery_link": access.build_gallery_url(episode, origin)
        if access.should_show_gallery_link(table, host)
        else "",
        "keeps_sealed": episode.get_sibling_episodes().filter(status=Episode.Status.DONE).count(),
    }


@require_safe
def show_table_invitation(request: HttpRequest, code: str) -> HttpResponse:
    """Render a table's link as a QR code."""
    return render_qr_code(identity.get_origin(request) + store.load_table(code).episode.get_absolute_url())
