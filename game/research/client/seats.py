"""Acquiring a seat through a site's API, and playing it with a function."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import httpx2
import msgspec

from game.engines.core.contract import GameDefinition
from game.engines.core.replies import IllegalMoveError
from game.research.client.site import ApiResponseError, SiteClient, SiteError
from game.research.runner.functions import Decide, add_episode_to_errors, call_bot_function
from game.research.runner.rotation import compute_seat_order


@dataclass(frozen=True, kw_only=True)
class RemoteSeat:
    site: SiteClient
    table_id: str
    url: str
    token: str

    def play(self, name: str, decide: Decide) -> dict[str, Any]:
        """Play until the game ends and return the last observation. On any exception, leave the seat first."""
        try:
            with add_episode_to_errors(f"the game at {self.url}"):
                observation: dict[str, Any] = self._call_api("observation/")
                while observation["status"] != "done":
                    if observation["canMove"]:
                        call_bot_function(name, decide, msgspec.json.encode(observation), self._submit_move)
                    observation = self._call_api(f"observation/?after={observation['turn']}")
                return observation
        except BaseException:
            with suppress(httpx2.RequestError):  # Leaving only saves the other seats a wait, so it is not retried.
                self.site.send_request(f"episodes/{self.table_id}/leave/", {}, f"Bearer {self.token}")
            raise

    def _submit_move(self, reply: dict[str, Any]) -> None:
        """Submitting a move is idempotent on the server, so it is safe to retry."""
        try:
            self._call_api("moves/", reply)
        except ApiResponseError as error:
            if error.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE):
                raise IllegalMoveError(str(error)) from None
            if error.status != HTTPStatus.CONFLICT:
                raise
            if error.code != "game_over":
                self.site.print_status(f"The move for turn {reply['turn']} was not taken. {error}")

    def _call_api(self, path: str, body: dict[str, Any] | None = None) -> Any:
        return self.site.call_api(f"episodes/{self.table_id}/{path}", body, authorization=f"Bearer {self.token}")


@dataclass(frozen=True, kw_only=True)
class RemoteAgent:
    """An API client, identified by `name`, and by its author's account if `account_token` is set."""

    site: SiteClient
    name: str
    account_token: str

    def join_table(self, table_id: str) -> RemoteSeat:
        # Not idempotent: a retry after a lost response would take a second seat.
        return self._build_seat(self._call_api(f"episodes/{table_id}/join/", {"name": self.name}, idempotent=False))

    def start_rated_game(self, game: GameDefinition, preset: str) -> RemoteSeat:
        """A client-generated seat token makes the request idempotent, so a lost response forfeits no game."""
        self._fetch_config(game, preset)  # Requests are retried only after the site has responded once.
        token = secrets.token_urlsafe(24)
        return self._build_seat(self._call_api("rated/", {"preset": preset, "agent": self.name, "token": token}))

    def create_table(self, game: GameDefinition, preset: str, seed: int | None, games_played: int) -> RemoteSeat:
        """Create and join a table of house bots. With `seed`, the seating matches that of `simulate`."""
        players = ["open", *game.players.get_lineup(self._fetch_config(game, preset))]
        seat_order = compute_seat_order(len(players), games_played if seed is None else seed)
        request_body: dict[str, Any] = {
            "game": game.key,
            "preset": preset,
            "seats": [players[index] for index in seat_order],
            "listed": False,
        }
        if seed is not None:
            request_body["seed"] = seed
        while True:
            created_table = self._call_api("episodes/", request_body)
            try:
                return self._build_seat(self._call_api(f"episodes/{created_table['id']}/join/", {"name": self.name}))
            except ApiResponseError as error:
                if error.code != "table_full":  # The table is full only if the response to our own join was lost.
                    raise

    def _fetch_config(self, game: GameDefinition, preset: str) -> Any:
        presets = {item["name"]: item["config"] for item in self.site.call_api("presets/") if item["game"] == game.key}
        if preset not in presets:
            raise SiteError(f"The site has no {game.title} preset {preset!r}. Choose from: {', '.join(presets)}.")
        try:
            return msgspec.convert(presets[preset], game.rules.config_type)
        except msgspec.ValidationError as error:
            raise SiteError(f"This version of Eleusis cannot read the site's preset {preset}: {error}") from None

    def _call_api(self, path: str, body: dict[str, Any], *, idempotent: bool = True) -> Any:
        authorization = f"Token {self.account_token}" if self.account_token else ""
        return self.site.call_api(path, body, authorization=authorization, idempotent=idempotent)

    def _build_seat(self, seat_response: dict[str, Any]) -> RemoteSeat:
        return RemoteSeat(
            site=self.site, table_id=seat_response["id"], url=seat_response["url"], token=seat_response["token"]
        )
