"""The WebSocket routes."""

from typing import Any

from django.urls import path, re_path

from game.api.consumers import PlayerConsumer, SpectatorConsumer
from game.web.classrooms.consumers import ClassNoticeConsumer, ClassroomConsumer
from game.web.consumers import HouseConsumer, LobbyConsumer, NotFoundConsumer, TableConsumer

websocket_urlpatterns: list[Any] = [
    path("ws/pages/lobby/", LobbyConsumer.as_asgi()),
    path("ws/pages/house/", HouseConsumer.as_asgi()),
    path("ws/pages/t/<slug:code>/", TableConsumer.as_asgi()),
    path("ws/pages/t/<slug:code>/class/", ClassNoticeConsumer.as_asgi()),
    path("ws/pages/c/<slug:code>/", ClassroomConsumer.as_asgi()),
    path("ws/episodes/<slug:code>/player/", PlayerConsumer.as_asgi()),
    path("ws/episodes/<slug:code>/global/", SpectatorConsumer.as_asgi()),
    re_path("", NotFoundConsumer.as_asgi()),
]
