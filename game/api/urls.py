from django.urls import path, re_path

from game.api import reference
from game.api.episode_views import EpisodeViewSet
from game.api.views import ReferenceDataViewSet

urlpatterns = [
    path("", reference.show_reference, name="api-reference"),
    path("schema/", reference.show_schema),
    path("episodes/", EpisodeViewSet.as_view({"get": "list", "post": "create"})),
    path("episodes/<slug:id>/", EpisodeViewSet.as_view({"get": "retrieve"})),
    path("episodes/<slug:id>/observation/", EpisodeViewSet.as_view({"get": "observation"})),
    path("episodes/<slug:id>/replay/", EpisodeViewSet.as_view({"get": "replay"}), name="api-replay"),
    *(
        path(f"episodes/<slug:id>/{name}/", EpisodeViewSet.as_view({"post": name}))
        for name in ("moves", "messages", "join", "start", "leave")
    ),
    path("rated/", EpisodeViewSet.as_view({"post": "rated"})),
    path("presets/", ReferenceDataViewSet.as_view({"get": "presets"})),
    path("catalogues/<slug:name>/", ReferenceDataViewSet.as_view({"get": "catalogue"})),
    path("leaderboard/", ReferenceDataViewSet.as_view({"get": "leaderboard"})),
    re_path("", reference.reject_unknown_endpoint),
]
