from django.urls import path

from game.web.leaderboards import views

urlpatterns = [
    path("leaderboard/", views.show_leaderboard, name="leaderboard"),
    path("u/<str:name>/", views.show_profile, name="profile"),
]
