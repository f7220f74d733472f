from django.urls import include, path

from game.web import health

urlpatterns = [
    path("", include("game.web.lobby.urls")),
    path("", include("game.web.tables.urls")),
    path("", include("game.web.accounts.urls")),
    path("", include("game.web.leaderboards.urls")),
    path("", include("game.web.classrooms.urls")),
    path("puzzle/", include("game.web.puzzle.urls")),
    path("healthz", health.check_health, name="healthz"),
]
