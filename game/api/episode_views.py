"""The endpoints that create, join, play and read episodes."""

from typing import override

from django.http import HttpResponse
from django.urls import reverse
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from game.api import responses, serializers, structs
from game.api.authentication import AUTHENTICATION_CLASSES, get_caller
from game.api.long_polls import PollResult, build_poll_response
from game.api.schema import (
    ACCOUNT_AUTH,
    ANY_AUTH,
    BEARER_AUTH,
    GALLERY_KEY_PARAMETER,
    OPTIONAL_ACCOUNT_AUTH,
    build_ref,
    describe_operation,
)
from game.api.serializers import validate_data
from game.engines.core.constants import ConstantError, apply_config_changes
from game.engines.observation import Terms
from game.engines.registry import GAMES, MAIN_GAME
from game.models import Episode, Seat
from game.server import replay_jobs
from game.server.identity import get_origin
from game.services.tables import access
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import submissions
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.request_identity import RequestIdentity, generate_token
from game.services.tables.seating import creation, joining, occupants
from game.services.tables.storage import store
from game.services.tables.table import Table, TableRoster


class EpisodePagination(CursorPagination):
    ordering, page_size = "-pk", 50


class EpisodeViewSet(GenericViewSet[Episode]):
    authentication_classes = AUTHENTICATION_CLASSES
    pagination_class = EpisodePagination

    @override
    def perform_authentication(self, request: Request) -> None:
        """Authenticate on the first access to `request.user`, so that the public list ignores an invalid token."""

    @describe_operation(
        "list_episodes", Terms, parameters=[serializers.EpisodeFilterSerializer], auth=OPTIONAL_ACCOUNT_AUTH
    )
    def list(self, request: Request) -> Response:
        """Listed tables, or your own, newest first. A page has 50, and `next` is the URL of the next page."""
        filters = validate_data(serializers.EpisodeFilterSerializer, request.query_params.dict())
        if filters.pop("mine"):
            own_seats = Seat.objects.filter(user=_require_account(request).user_id)
            episodes = Episode.objects.filter(pk__in=own_seats.values("episode"), **filters)
        else:
            episodes = Episode.objects.filter(listed=True, **filters)
        try:
            page = self.paginate_queryset(episodes.defer("setup", "results").prefetch_related("seats")) or []
        except ValueError:
            raise RequestError("invalid", "cursor: Use the next or previous address of a page as it is.", 400) from None
        origin = get_origin(request)
        rosters = [TableRoster.from_prefetched(episode) for episode in page]
        return self.get_paginated_response([Terms(**responses.serialize_terms(roster, origin)) for roster in rosters])

    @describe_operation(
        "create_episode", structs.Opened, status=201, body=serializers.NewEpisode, auth=OPTIONAL_ACCOUNT_AUTH
    )
    def create(self, request: Request) -> Response:
        """Make a custom table. It starts when its last open seat is taken."""
        caller, params = get_caller(request), validate_data(serializers.NewEpisode, request.data)
        game = GAMES[params.pop("game")]
        preset = creation.find_preset(game.key, preset_name := params.pop("preset", ""))
        changes = params.pop("config", {}) | {
            name: params.pop(name) for name in serializers.SHORTHAND_FIELDS if name in params
        }
        if not preset_name and (uploads := game.rules.uploads) and uploads.get_upload_name(changes):
            changes = {**uploads.implied_constants, **changes}
        try:
            config = apply_config_changes(preset.config, changes)
        except ConstantError as error:
            raise RequestError("invalid", f"config: {error}", 400) from None
        seats, token = (
            [occupants.build_chosen_seat(game, choice, caller) for choice in params.pop("seats")],
            generate_token(),
        )
        if "seed" in params and not caller.user_id:
            # Only an account's tables are sealed together, so a listed replay would reveal the rule of the others.
            params["listed"] = False
        plan = creation.TableSpec(preset=preset, seats=seats, shuffled=False, config=config, host_token=token, **params)
        episode = creation.create_table(plan, caller)
        origin = get_origin(request)
        opened = structs.Opened(id=episode.code, url=origin + episode.get_absolute_url(), host_token=token)
        if episode.gallery == Episode.Gallery.LINK:
            opened.gallery_url = access.build_gallery_url(episode, origin)
        return Response(opened, 201)

    @describe_operation("start_rated_game", structs.Seated, status=201, body=serializers.Rated, auth=ACCOUNT_AUTH)
    def rated(self, request: Request) -> Response:
        """Start a rated game of Strips against the house line-up. A policy's game has an empty token."""
        caller = _require_account(request)
        params = validate_data(serializers.Rated, request.data)
        if "agent" in params:
            seat = occupants.build_agent_seat(caller, params["agent"], token := params.get("token") or generate_token())
        else:
            seat, token = occupants.build_chosen_seat(MAIN_GAME, f"policy:{params['policy']}", caller), ""
        seat = creation.ensure_rated_seat(caller, creation.find_preset(MAIN_GAME.key, params.get("preset", "")), seat)
        url = get_origin(request) + seat.episode.get_absolute_url()
        return Response(structs.Seated(id=seat.episode.code, url=url, seat=seat.number, token=token), 201)

    @describe_operation("read_episode", structs.Episode, parameters=[GALLERY_KEY_PARAMETER], auth=ANY_AUTH)
    def retrieve(self, request: Request, id: str) -> Response:
        """A table's status, its results, and the view that the caller may have."""
        caller = get_caller(request)
        table = access.get_visible_table(store.load_table(id), caller)
        return Response(
            responses.serialize_episode(table, access.get_player_permissions(table, caller), get_origin(request))
        )

    @describe_operation("join", structs.Seated, status=201, body=serializers.Join, auth=OPTIONAL_ACCOUNT_AUTH)
    def join(self, request: Request, id: str) -> Response:
        """Take an open seat. Keep the token: it is the only way to play the seat."""
        caller, token = get_caller(request), generate_token()
        seat = joining.join_table(
            id, caller, occupants.build_agent_seat(caller, validate_data(serializers.Join, request.data)["name"], token)
        )
        url = get_origin(request) + reverse("table", args=[id])
        return Response(structs.Seated(id=id, url=url, seat=seat.number, token=token), 201)

    @describe_operation("start", structs.Done, auth=BEARER_AUTH)
    def start(self, request: Request, id: str) -> Response:
        """With the host's token, fill the open seats with bots."""
        joining.start_with_bots(id, get_caller(request))
        return Response({"status": store.load_table(id).episode.status})

    @describe_operation("leave", structs.Done, auth=BEARER_AUTH)
    def leave(self, request: Request, id: str) -> Response:
        """Give up a seat for good."""
        joining.leave_table(id, get_caller(request))
        return Response({"status": store.load_table(id).episode.status})

    @describe_operation(
        "observe", build_ref("SeatObservation"), parameters=[serializers.ObservationQuerySerializer], auth=BEARER_AUTH
    )
    def observation(self, request: Request, id: str) -> Response:
        """The seat's view. In Cards, a new message also ends a wait."""
        table, params = (
            store.load_table(id),
            validate_data(serializers.ObservationQuerySerializer, request.query_params.dict()),
        )
        caller, origin = get_caller(request), get_origin(request)
        read_count = params.get("messages", params.get("messages_from"))

        def poll_observation(table: Table) -> PollResult:
            nonlocal read_count
            observation = responses.serialize_observation(table, access.get_seat_permissions(table, caller), origin)
            message_count = len(observation.get("messages", ()))
            read_count = message_count if read_count is None else read_count
            has_news = observation["turn"] > params.get("after", -1) or message_count > read_count or table.done
            return PollResult(responses.slice_messages(observation, params.get("messages_from")), not has_news)

        return build_poll_response(table, poll_observation)

    @describe_operation("move", structs.Accepted, body=build_ref("Reply"), auth=BEARER_AUTH)
    def moves(self, request: Request, id: str) -> Response:
        """Make a move. The answer comes once it is stored, and the same move again changes nothing.

        An illegal move gets 400 with a hint. A move for another turn, or a different second move, gets 409.
        """
        caller, turn = get_caller(request), validate_data(serializers.TurnSerializer, request.data)["turn"]

        def poll_move_result(table: Table) -> PollResult:
            seat = access.require_seat(table, caller)
            result = get_turn_handler(table.game).get_move_result(table, seat, turn)
            return PollResult(
                structs.Accepted(turn, result), get_turn_handler(table.game).is_result_pending(table, seat, turn)
            )

        return build_poll_response(submissions.submit_reply(id, caller, turn, dict(request.data)), poll_move_result)

    @describe_operation("send_message", structs.Done, body=serializers.Message, auth=BEARER_AUTH)
    def messages(self, request: Request, id: str) -> Response:
        """Cards: send a message to the team. A retry with the same `idempotencyKey` has no further effect."""
        caller, body = get_caller(request), validate_data(serializers.Message, request.data)
        key = body.get("idempotency_key") or request.headers.get("Idempotency-Key", "")
        submissions.submit_message(id, caller, body["message"], key)
        return Response(structs.Done("live"))

    @describe_operation("read_replay", build_ref("ReplayFile"), auth=ANY_AUTH)
    def replay(self, request: Request, id: str) -> HttpResponse:
        """The replay file, once the episode has ended."""
        content = replay_jobs.get_replay_file(request, id, get_caller(request))
        return HttpResponse(content, "application/json")


def _require_account(request: Request) -> RequestIdentity:
    caller = get_caller(request)
    if not caller.user_id:
        raise RequestError("no_account", "Send Authorization: Token with a token from your account page.", 401)
    return caller
