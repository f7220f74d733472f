"""The entries of a leaderboard."""

import msgspec
from django.conf import settings
from django.db import models

from game.common.average import Average
from game.common.formatting import format_count
from game.models.episode import Seat
from game.models.preset import Revision

MIN_ESTABLISHED_GAMES = 10


class RatingManager(models.Manager["Rating"]):
    def order_by_rank(self) -> models.QuerySet[Rating]:
        """Order by descending mean score, with provisional ratings last."""
        provisional = models.Q(games__lt=MIN_ESTABLISHED_GAMES)
        return self.alias(new=provisional, mean=models.F("total") / models.F("games")).order_by("new", "-mean", "pk")


class Rating(models.Model):
    """One entry on a revision's leaderboard, updated in the transaction that ends a rated game.

    An account has one entry for its own play, one for all its agents and one for all its policies. With an entry for
    each name, an owner could abandon every name that started with low scores.
    """

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="ratings", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="ratings")
    kind = models.CharField(max_length=10, choices=Seat.Kind)
    name = models.CharField(max_length=200, help_text="The name under which it last played.")
    by_name = models.JSONField(default=dict, help_text="The sums below, for each name that it has used.")
    games = models.PositiveIntegerField(default=0)
    total = models.FloatField(default=0)
    squares = models.FloatField(default=0)

    objects = RatingManager()

    class Meta:
        constraints = [models.UniqueConstraint("revision", "user", "kind", name="one_rating_an_entrant")]

    def __str__(self) -> str:
        return self.name

    @property
    def score(self) -> Average:
        return Average(self.games, self.total, self.squares)

    @property
    def scores_by_name(self) -> dict[str, Average]:
        return msgspec.convert(self.by_name, dict[str, Average])

    @property
    def remarks(self) -> list[str]:
        """The labels that the leaderboard shows beside the name."""
        remarks = ["policy" if self.kind == Seat.Kind.MODEL else self.kind]
        if len(self.by_name) > 1:
            remarks.append(f"with {format_count(len(self.by_name) - 1, 'other name')}")
        if self.provisional:
            remarks.append("provisional")
        return remarks

    def add_score(self, name: str, score: float) -> None:
        scores = self.scores_by_name
        scores[name] = scores.get(name, Average()) + Average.from_value(score)
        self.name, self.by_name = name, msgspec.to_builtins(scores)
        self.games += 1
        self.total += score
        self.squares += score * score
        self.save()

    @property
    def provisional(self) -> bool:
        return self.games < MIN_ESTABLISHED_GAMES
