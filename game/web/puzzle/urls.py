"""The URLs under /puzzle/. A practice puzzle is a table, and uses the table URLs."""

from datetime import date

from django.urls import include, path, register_converter

from game.web.puzzle import challenge_views, views


class DayConverter:
    regex = "[0-9]{4}-[0-9]{2}-[0-9]{2}"

    def to_python(self, value: str) -> date:
        return date.fromisoformat(value)

    def to_url(self, value: date) -> str:
        return str(value)


register_converter(DayConverter, "day")
register_converter(challenge_views.ChallengeConverter, "challenge")

day_patterns = [
    path("", views.show_daily_puzzle, name="daily"),
    path("move/", views.submit_daily_move, name="daily-move"),
    path("hint/", views.take_daily_hint, name="daily-hint"),
    path("give-up/", views.give_up_daily_puzzle, name="daily-give-up"),
    path("check/", views.check_daily_rule, name="daily-check"),
]
urlpatterns = [
    path("", views.show_daily_puzzle, name="daily"),
    path("<day:day>/", include(day_patterns)),
    path("past/", views.show_archive, name="daily-archive"),
    path("past/<day:day>/", views.show_archive, name="daily-archive"),
    path("beat/<challenge:challenge>/", challenge_views.show_challenge, name="puzzle-challenge"),
]
