from django.urls import path

from game.web.lobby import hosting_views, views

urlpatterns = [
    path("", views.show_lobby, name="front"),
    path("play/", views.start_practice_game, name="play"),
    path("levels/", views.show_levels, name="levels"),
    path("new/", hosting_views.create_custom_table, name="new-table"),
    path("hosting/", hosting_views.show_hosted_tables, name="hosting"),
    path("rules/", views.show_rules, name="rules"),
    path("rules/<slug:game>/", views.show_rules, name="rules"),
    path("rules/<slug:game>/class/", views.show_rules, {"in_class": True}, name="class-rules"),
    path("rated/", views.start_rated_game, name="rated"),
]
