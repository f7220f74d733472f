"""The endpoints that read presets, catalogues and the leaderboard."""

from django.core.paginator import Paginator
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from game.api import serializers, structs
from game.api.schema import describe_operation
from game.common.average import Average
from game.engines.registry import MAIN_GAME
from game.engines.strips.catalogue import UnknownCatalogueError, get_catalogue
from game.models import Preset, Seat
from game.services.leaderboards import leaderboard
from game.services.tables.errors import RequestError
from game.services.tables.seating import creation


class ReferenceDataViewSet(ViewSet):
    @describe_operation("list_presets", list[structs.Preset])
    def presets(self, request: Request) -> Response:
        """Every preset, with its current constants."""
        return Response(
            [
                structs.Preset(p.game, p.name, p.summary, p.revision.number, p.play_now, p.constants)
                for p in Preset.objects.select_related("current")
            ]
        )

    @describe_operation("read_catalogue", list[structs.Rule])
    def catalogue(self, request: Request, name: str) -> Response:
        """The rules of a Strips catalogue, with their truth tables. A table's `catalogue` constant names its own."""
        try:
            rules = get_catalogue(name).rules
        except UnknownCatalogueError as error:
            raise RequestError("not_found", str(error), 404) from None
        return Response([structs.Rule(r.id, r.name, r.meaning, f"{r.truth_table:0256b}"[::-1]) for r in rules])

    @describe_operation("read_leaderboard", structs.Leaderboard, parameters=[serializers.LeaderboardQuerySerializer])
    def leaderboard(self, request: Request) -> Response:
        """One revision's board, by mean score. By default, the current one of the preset that a new table gets."""
        serializers.validate_data(serializers.LeaderboardQuerySerializer, request.query_params.dict())
        preset = creation.find_preset(MAIN_GAME.key, request.query_params.get("preset", ""))
        revision = leaderboard.find_revision(preset, request.query_params.get("revision", ""))
        page = Paginator(revision.ratings.order_by_rank(), 100).get_page(request.query_params.get("page"))
        bots = leaderboard.get_bot_scores(revision)
        board = structs.Leaderboard(
            preset=preset.name,
            revision=revision.number,
            page=page.number,
            pages=page.paginator.num_pages,
            entries=[
                _build_score(rating.name, rating.kind, rating.score, provisional=rating.provisional) for rating in page
            ],
            marks=[_build_score(bot, Seat.Kind.BOT, score, provisional=False) for bot, score in bots.items()],
        )
        return Response(board)


def _build_score(name: str, kind: str, score: Average, *, provisional: bool) -> structs.Score:
    return structs.Score(name, kind, score.count, score.mean, score.standard_error, provisional)
