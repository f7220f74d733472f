from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include("game.api.urls")),
    path("", include("game.web.urls")),
]

handler400 = "game.web.errors.handle_bad_request"
handler403 = "game.web.errors.handle_forbidden"
handler404 = "game.web.errors.handle_not_found"
handler500 = "game.web.errors.handle_server_error"
