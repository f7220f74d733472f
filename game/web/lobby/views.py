"""The front page, and the ways to start a game."""

from django.contrib.auth.decorators import login_required
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from game.engines.core.contract import GameDefinition
from game.engines.registry import GAMES, MAIN_GAME
from game.models import Preset
from game.server import identity
from game.server.htmx import HtmxRequest
from game.services.daily import streaks
from game.services.tables import limits, listing, progress
from game.services.tables.seating import creation, levels, occupants
from game.web.lobby.screen import Lobby, LobbyAudience
from game.web.rendering import render_screen
from game.web.shortcuts import get_game_or_404, persist_identity, redirect_with_htmx


@require_safe
def show_lobby(request: HttpRequest) -> HttpResponse:
    request_identity = identity.get_identity(request)
    playing_levels = levels.get_level_game_keys()
    offers = {
        key: {"ladder": ladder, "present": ladder.current_level if key in playing_levels else None}
        for key, ladder in progress.load_level_progress(request_identity).items()
    }
    context = {
        "live": render_screen(LobbyAudience().build_screen(Lobby.load())),
        "main": offers[MAIN_GAME.key],
        "others": [offer for key, offer in offers.items() if key != MAIN_GAME.key],
        "daily": streaks.load_daily_status(request_identity),
        "resumable": listing.list_resumable_tables(request_identity),
        "hosting": listing.get_hosted_episodes(request_identity).count(),
    }
    return render(request, "lobby/front.html", context)


@require_safe
def show_levels(request: HttpRequest) -> HttpResponse:
    ladders = progress.load_level_progress(identity.get_identity(request)).values()
    games = [(ladder, _get_offered_presets(ladder.game)) for ladder in ladders]
    return render(request, "levels/levels.html", {"games": games})


def _get_offered_presets(game: GameDefinition) -> QuerySet[Preset]:
    return Preset.objects.filter(Q(name__in=list(game.rules.presets)) | Q(play_now=True), game=game.key)


@require_POST
def start_practice_game(request: HtmxRequest) -> HttpResponse:
    """Create a practice table for the posted `level` or `preset`, or else for the requester's current level."""
    limits.reject_if_overloaded()  # Before any progress query, so that rejecting requests under load is cheap.
    game, request_identity = get_game_or_404(request.POST.get("game")), persist_identity(request)
    if level := request.POST.get("level"):
        episode = levels.create_level_table(request_identity, game, levels.parse_level_number(game, level))
    elif preset := request.POST.get("preset"):
        episode = creation.create_practice_table(request_identity, creation.find_preset(game.key, preset))
    else:
        episode = levels.resume_or_create_table(request_identity, game)
    return redirect_with_htmx(request, episode.get_absolute_url())


@require_POST
@login_required
def start_rated_game(request: HttpRequest) -> HttpResponse:
    request_identity, policy = persist_identity(request), request.POST.get("policy")
    entrant = (
        occupants.build_chosen_seat(MAIN_GAME, f"policy:{policy}", request_identity)
        if policy
        else occupants.build_person_seat(request_identity)
    )
    return redirect(
        creation.create_rated_table(
            request_identity, creation.find_preset(MAIN_GAME.key, request.POST.get("preset", "")), entrant
        )
    )


@require_safe
def show_rules(request: HtmxRequest, game: str = "", *, in_class: bool = False) -> HttpResponse:
    """A class's pages link to the rules without the presets, where a student could look up their treatment's name."""
    selected_game = get_game_or_404(game)
    presets = [] if in_class else Preset.objects.filter(game=selected_game.key).select_related("current")
    body = f"{selected_game.key}/rules.html"
    context = {"game": selected_game, "games": GAMES.values(), "presets": presets, "body": body}
    return render(request, body if request.htmx else "site/rules.html", context)
