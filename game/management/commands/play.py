import os
import re
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any, override

import httpx2
from django.core.management import BaseCommand, CommandError

from game.common.average import Average
from game.engines.registry import GAMES, MAIN_GAME
from game.research.client.seats import RemoteAgent, RemoteSeat
from game.research.client.site import SiteClient, SiteError, SiteUrl
from game.research.runner.functions import BotError, BotFile
from game.research.runner.headless import get_default_preset

LOCAL_SITE = "http://127.0.0.1:8000"
TOKEN_VARIABLE = "ELEUSIS_TOKEN"


class Command(BaseCommand):
    help = "Play on a site with your function: against the house bots, for the leaderboard, or by invitation."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("function", metavar="FILE.py:NAME", help="A function that takes an observation and returns a move.")
        add("link", nargs="?", metavar="LINK", help="An invitation: the address of a table with an open seat.")
        add(
            "--site",
            metavar="URL",
            help=f"The site, which is sent {TOKEN_VARIABLE} if it is set. Default: {LOCAL_SITE}",
        )
        add("--rated", action="store_true", help=f"Play for the leaderboard. It needs {TOKEN_VARIABLE}.")
        add("--games", type=int, metavar="N", help="Play this many, one after another. Default: 1.")
        add("--game", choices=list(GAMES), help=f"Default: {MAIN_GAME.key}.")
        add("--preset", help="One of the site's. Default: standard, or the first of a game that has no such preset.")
        add("--seed", type=int, metavar="S", help="Play the games that simulate plays from seed S upwards.")
        add("--name", help="The bot's name on the site. Default: its file's.")

    @override
    def handle(self, *, function: str, **options: Any) -> None:
        try:
            address, token = _resolve_destination(options["link"], options["site"])
            _validate_options(options, address, token)
            if not (decide := BotFile.from_specifier(function)):
                raise CommandError(f"{function!r} names no function. Give FILE.py:NAME, like ./mybot.py:decide.")
            name = options["name"] or re.sub(r"[^A-Za-z0-9_.-]", "_", decide.path.stem)[:32]
            scores = Average()
            with httpx2.Client() as http:
                agent = RemoteAgent(
                    site=SiteClient(http, address.origin, self.print_status), name=name, account_token=token
                )
                for seat in _iter_seats(agent, address, options):
                    self.print_status(f"Seated at {seat.url}")
                    scores += Average.from_value(self.print_result(seat.play(function, decide)))
        except (BotError, SiteError) as error:
            raise CommandError(error) from None
        except KeyboardInterrupt:
            raise CommandError("Stopped.", returncode=130) from None
        if scores.standard_error is not None:
            mean = f"{scores.mean:.2f} ± {scores.standard_error:.2f}"
            self.stdout.write(f"Mean of {scores.count} games: {mean} (standard error)")

    def print_status(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def print_result(self, final_observation: dict[str, Any]) -> float:
        """Print the seat's outcome, and return its score."""
        seat_outcome = final_observation["placings"][final_observation["seat"]]
        missed_text = (
            f", with {seat_outcome['botTurns']} of its turns played by a house bot" if seat_outcome["botTurns"] else ""
        )
        self.stdout.write(
            f"Scored {seat_outcome['score']:.2f} ({seat_outcome['finish']}{missed_text}) at {final_observation['url']}"
        )
        self.stdout.flush()
        return float(seat_outcome["score"])


def _resolve_destination(link: str | None, site: str | None) -> tuple[SiteUrl, str]:
    """Return the address and the account's token. `link` is untrusted, so the token needs a matching `site`."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise CommandError(f"{TOKEN_VARIABLE} has a space or a character that no token has. Copy it again.")
    site_address = SiteUrl.parse(site or LOCAL_SITE)
    if not link:
        return site_address, token
    invitation = SiteUrl.parse(link)
    if not invitation.table_id:
        raise CommandError(f"{link} is not a table's link. Give a site's address after --site.")
    if site and invitation.origin != site_address.origin:
        raise CommandError(f"The link is to {invitation.origin}, but --site is {site_address.origin}.")
    return invitation, token if site else ""


def _validate_options(options: dict[str, Any], address: SiteUrl, token: str) -> None:
    provided_options = [name for name in ("games", "game", "preset", "seed") if options[name] is not None]
    if address.table_id and (provided_options or options["rated"]):
        raise CommandError(
            f"An invitation is to one game that its host set up. Leave out --{[*provided_options, 'rated'][0]}."
        )
    if options["games"] is not None and options["games"] < 1:
        raise CommandError("--games must be at least 1.")
    if options["rated"]:
        if options["game"] not in (None, MAIN_GAME.key) or options["seed"] is not None:
            raise CommandError(f"A rated game is of {MAIN_GAME.title}, on a seed that the site chooses.")
        if not token:
            raise CommandError(f"--rated needs a token from your account page, in {TOKEN_VARIABLE}.")


def _iter_seats(agent: RemoteAgent, address: SiteUrl, options: dict[str, Any]) -> Iterator[RemoteSeat]:
    """Yield seats lazily, so that each is taken only after the previous game has ended."""
    if address.table_id:
        yield agent.join_table(address.table_id)
        return
    game = GAMES[options["game"] or MAIN_GAME.key]
    preset, first_seed = options["preset"] or get_default_preset(game), options["seed"]
    for game_index in range(options["games"] or 1):
        if options["rated"]:
            yield agent.start_rated_game(game, preset)
        else:
            yield agent.create_table(game, preset, None if first_seed is None else first_seed + game_index, game_index)
