"""Uploaded banks of Cards rules."""

from typing import override

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from game.models.names import NameField
from game.models.preset import Preset


class Bank(models.Model):
    """An uploaded bank of Cards rules. It never changes, and each episode keeps a copy of its own rule."""

    name = NameField(
        max_length=40,
        unique=True,
        validators=[RegexValidator("^built-in$", "That is the name of the site's own bank.", inverse_match=True)],
        help_text="What a preset's bank constant names.",
    )
    size = models.PositiveIntegerField("rules", editable=False)
    rules = models.TextField(editable=False, help_text="A JSON list.")
    created_at = models.DateTimeField("added", auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @override
    def clean(self) -> None:
        same_name_preset = Preset.objects.filter(game="cards", name=self.name.lower()).first()
        if same_name_preset and same_name_preset.revision.config["bank"] != self.name:
            raise ValidationError({"name": "A Cards preset that plays another bank has that name."})
