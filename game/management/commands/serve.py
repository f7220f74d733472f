import os
import socket
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any, override

import ifaddr
from django.conf import settings
from django.core.management import BaseCommand, CommandError

from game.management.database import prepare_database, require_redis
from game.server import file_limit
from game.web.accounts import first_admin

BACKLOG = 4096
MAX_FRAME_BYTES = 4_000_000
"""Daphne's one limit covers outgoing frames too. Incoming ones are held to the documented limit by their socket."""


class Command(BaseCommand):
    help = "Bring the database up to date, then run the site and its referee."
    requires_system_checks = []  # The checks open the database, so prepare_database runs them and reports its errors.

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets in other machines (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
        parser.add_argument(
            "--in-container",
            action="store_true",
            help="keep this machine's own address out of invitations, since nobody outside can reach it",
        )

    @override
    def handle(self, *, host: str, port: int, in_container: bool, **options: Any) -> None:
        from twisted.logger import globalLogPublisher

        from game.server.daphne_hooks import SiteServer

        listener = _create_listener(host, port)
        port = listener.getsockname()[1]
        is_wildcard_address = ip_address(listener.getsockname()[0]).is_unspecified
        if listener.family == socket.AF_INET6:
            url = f"http://[{'::1' if is_wildcard_address else host}]:{port}"
        else:
            url = f"http://{'127.0.0.1' if is_wildcard_address else host}:{port}"
        if (
            is_wildcard_address
            and listener.family == socket.AF_INET
            and not in_container
            and (address := _find_lan_address())
        ):
            settings.LAN_URL = f"http://{address}:{port}"
        prepare_database(self)
        require_redis()
        startup_message = format_startup_message(url)

        settings.REFEREE_IN_DAPHNE = True
        from eleusis_site.asgi import application

        globalLogPublisher.addObserver(file_limit.report_dropped_connections)  # type: ignore[arg-type]
        file_limit.load_error_pages()
        SiteServer(
            application,
            [_build_endpoint(listener)],
            websocket_timeout=-1,
            websocket_handshake_timeout=20,
            websocket_max_message_size=MAX_FRAME_BYTES,
            websocket_max_frame_size=MAX_FRAME_BYTES,
            ready_callable=lambda: print(startup_message, file=self.stdout, end="", flush=True),
        ).run()


def format_startup_message(url: str) -> str:
    url = settings.PUBLIC_URL or url
    lines = [f"Eleusis is at {url}/"]
    if settings.LAN_URL and not settings.PUBLIC_URL:
        lines.append(f"On your network: {settings.LAN_URL}/")
    if first_admin.needs_first_admin():
        lines.append(f"To create the first admin, open {url}{first_admin.create_first_admin_link()}")
    return "\n".join(lines)


def _create_listener(host: str, port: int) -> socket.socket:
    """Daphne's own listener has a backlog of 50, and reports a busy port only in its log."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try another --host or --port.") from None
    listener.setblocking(False)
    return listener


def _build_endpoint(listener: socket.socket) -> str:
    """Return Daphne's endpoint for `listener`. It can adopt only IPv4 sockets, so an IPv6 one is bound again."""
    if listener.family == socket.AF_INET:
        return f"fd:fileno={os.dup(listener.fileno())}"
    host, port = listener.getsockname()[:2]
    listener.close()
    escaped = host.replace(":", r"\:")
    return f"tcp6:port={port}:interface={escaped}:backlog={BACKLOG}"


def _find_lan_address() -> str | None:
    for adapter in ifaddr.get_adapters():
        for ip in adapter.ips:
            if isinstance(ip.ip, str) and not (ip_address(ip.ip).is_loopback or ip_address(ip.ip).is_link_local):
                return ip.ip
    return None
