"""The ASGI application. Under Daphne it starts the fan-out and, without Redis, the referee."""

import os
import sys

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "eleusis_site.settings")
django.setup(set_prefix=False)

from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402

from eleusis_site.routing import websocket_urlpatterns  # noqa: E402
from game.realtime import background, tasks  # noqa: E402
from game.server.handler import PooledHandler  # noqa: E402
from game.server.request_limits import RequestLimitsMiddleware  # noqa: E402

routes = {"http": PooledHandler(), "websocket": URLRouter(websocket_urlpatterns)}
limited_routes = RequestLimitsMiddleware(ProtocolTypeRouter(routes))
application = ProtocolTypeRouter(dict.fromkeys(routes, limited_routes) | {"lifespan": background.handle_lifespan})

if "daphne.server" in sys.modules:
    from game.server import daphne_hooks

    daphne_hooks.install_hooks(
        lambda: background.start_tasks(referee=settings.REFEREE_IN_DAPHNE, pages=True), tasks.stop_all
    )
