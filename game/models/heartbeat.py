"""The stored heartbeat, from which outages are measured."""

from datetime import datetime

from django.db import models


class Heartbeat(models.Model):
    """A single row, with the last time at which any referee, and any web process, wrote to the database."""

    referee_at = models.DateTimeField()
    web_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"last available at {self.available_at}"

    @property
    def available_at(self) -> datetime:
        """The last time at which the site is known to have worked. Play needs a referee and a web process."""
        return min(self.referee_at, self.web_at)
