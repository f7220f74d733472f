"""Daily puzzles and attempts. Only `game.services.daily` writes these rows, and the admin shows neither."""

from django.conf import settings
from django.db import models
from django.db.models import Q


class Daily(models.Model):
    day = models.DateField(primary_key=True)
    setup = models.TextField(help_text="The puzzle's own JSON, which holds its rule.")

    def __str__(self) -> str:
        return str(self.day)


class Attempt(models.Model):
    """One account's or one guest's play of a day's puzzle. It is stored from their first action."""

    daily = models.ForeignKey(Daily, models.CASCADE, related_name="attempts", db_index=False)
    browser = models.CharField(max_length=64, help_text="The browser in which it was begun.")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="attempts", db_index=False
    )
    time_zone = models.CharField(max_length=64, default="UTC", help_text="The IANA time zone in which it was begun.")
    events = models.TextField(help_text="The puzzle's events, as a JSON list.")
    hinted = models.BooleanField(default=False)
    counts = models.BooleanField(help_text="It counts for its player's streak and the day's histogram.")
    finished = models.BooleanField(default=False)
    moves = models.PositiveSmallIntegerField(default=0)
    solved = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint("user", "daily", name="one_attempt_of_an_account"),
            models.UniqueConstraint("browser", "daily", condition=Q(user=None), name="one_attempt_of_a_guest"),
        ]
        indexes = [
            models.Index("browser", "daily", name="attempts_by_browser"),
            models.Index("daily", "solved", "moves", condition=Q(counts=True, finished=True), name="histograms"),
        ]

    def __str__(self) -> str:
        return f"an attempt at the puzzle of {self.daily_id}"
