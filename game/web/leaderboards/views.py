"""Leaderboards and profiles."""

from django.core.paginator import Paginator
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from game.engines.registry import MAIN_GAME
from game.models import LanguageModel, Policy, Preset, User
from game.research.simulation import bot_scores
from game.server.htmx import HtmxRequest
from game.services.leaderboards.leaderboard import find_revision, get_bot_scores
from game.services.leaderboards.profile import COLUMNS, FinishedGame
from game.services.tables.seating import creation

RATINGS_PER_PAGE = 50
GAMES_PER_PAGE = 25


@require_safe
def show_leaderboard(request: HtmxRequest) -> HttpResponse:
    preset = creation.find_preset(MAIN_GAME.key, request.GET.get("preset", ""))
    revision = find_revision(preset, request.GET.get("revision", ""))
    scores = get_bot_scores(revision)
    context = {
        "revision": revision,
        "bot_scores": scores,
        "complete": bot_scores.are_scores_complete(scores),
    }
    if request.htmx:
        return render(request, "boards/bot_scores.html", context)
    ratings = revision.ratings.order_by_rank().annotate(username=F("user__username"))
    context |= {
        "page": Paginator(ratings, RATINGS_PER_PAGE).get_page(request.GET.get("page")),
        "closed": revision != preset.revision,
        "line_up": MAIN_GAME.players.get_lineup(revision.typed_config),
        "presets": Preset.objects.filter(game=MAIN_GAME.key).order_by("-play_now", "pk"),
        "revisions": preset.revisions.values_list("number", flat=True),
        "policies": _get_playable_policies(request.user) if request.user.is_authenticated else [],
    }
    return render(request, "boards/leaderboard.html", context)


def _get_playable_policies(user: User) -> QuerySet[Policy]:
    return user.policies.filter(model__in=LanguageModel.objects.filter_available_to(user))


@require_safe
def show_profile(request: HttpRequest, name: str) -> HttpResponse:
    player = get_object_or_404(User, username__iexact=name, is_active=True)
    is_own_profile = player == request.user
    seats = player.seats.filter(score__isnull=False).order_by("-pk")
    if not is_own_profile:  # An unlisted table is protected only by the secrecy of its URL.
        seats = seats.filter(episode__listed=True)
    if (before := request.GET.get("before", "")[:18]).isdecimal():
        seats = seats.filter(pk__lt=before)
    rows = list(seats.select_related("episode").only(*COLUMNS)[: GAMES_PER_PAGE + 1])
    context = {
        "player": player,
        "own": is_own_profile,
        "games": [FinishedGame.from_seat(seat) for seat in rows[:GAMES_PER_PAGE]],
        "older": rows[GAMES_PER_PAGE - 1].pk if len(rows) > GAMES_PER_PAGE else None,
        "ratings": player.ratings.select_related("revision__preset").order_by("-revision")[:20],
    }
    return render(request, "boards/profile.html", context)
