from django.urls import include, path

from game.web.accounts import policy_views
from game.web.lobby import hosting_views
from game.web.tables import friend_views, replay_views, spectator_views, views

table_patterns = [
    path("", views.show_table, name="table"),
    path("watch/", views.show_table, {"watching": True}, name="watch"),
    path("along/", spectator_views.show_play_along, name="play-along"),
    path("replay/", replay_views.show_replay, name="replay"),
    path("replay/<int:turn>/", replay_views.show_replay, name="replay"),
    path("replay.json", replay_views.download_replay, name="download"),
    path("review/", replay_views.show_review, name="review"),
    path("invitation.svg", hosting_views.show_table_invitation, name="invitation"),
    path("aid/", replay_views.show_aid, name="aid"),
    path("move/", views.submit_move, name="move"),
    path("say/", views.send_message, name="say"),
    path("hint/", views.request_hint, name="hint"),
    path("draft/", views.save_draft, name="draft"),
    path("calls/", policy_views.show_model_calls, name="calls"),
    path("join/", views.join_table, name="join"),
    path("name/", views.rename_player, name="rename"),
    path("start/", views.start_table, name="start"),
    path("free/", views.release_seat, name="free"),
    path("close/", views.close_table, name="close"),
    path("leave/", views.leave_table, name="leave"),
    path("back/", views.resume_seat, name="back"),
    path("again/", views.start_rematch, name="again"),
    path("hand-to-bot/", friend_views.assign_seat_to_bot, name="hand-to-bot"),
    path("ask/", friend_views.request_seat, name="ask-for-seat"),
    path("answer/", friend_views.answer_seat_request, name="answer-for-seat"),
    path("device/", friend_views.show_device_link, name="device"),
    path("device/<slug:key>/", friend_views.transfer_seat, name="take-seat"),
]
urlpatterns = [
    path("friends/", friend_views.create_friends_table, name="friends"),
    path("join/", friend_views.find_by_code, name="find-table"),
    path("watch/", spectator_views.watch_next_game, name="watch-next"),
    path("house/", views.show_house_table, name="house"),
    path("t/<slug:code>/", include(table_patterns)),
]
