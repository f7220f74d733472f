"""The idempotency keys of team messages."""

from django.db import models

from game.models.episode import Seat


class MessageKey(models.Model):
    """The key of one accepted message. Both hashes are SHA-256, in hexadecimal."""

    seat = models.ForeignKey(Seat, models.CASCADE, related_name="+", db_index=False)
    key_hash = models.CharField(max_length=64)
    message_hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint("seat", "key_hash", name="one_message_per_key")]

    def __str__(self) -> str:
        return self.key_hash
