from typing import override

from daphne.management.commands import runserver
from django.conf import settings

from game.management.commands.serve import format_startup_message
from game.management.database import prepare_database
from game.server.daphne_hooks import SiteServer


class Command(runserver.Command):
    """Daphne's command. Installing Daphne as an app instead would make every other command import Twisted."""

    help = "Run the site for development, reloading when code changes."
    server_cls = SiteServer

    @override
    def check_migrations(self) -> None:
        prepare_database(self)
        settings.REFEREE_IN_DAPHNE = True
        self.stdout.write(format_startup_message(f"http://{self.addr}:{self.port}"))
