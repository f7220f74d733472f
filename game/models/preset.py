"""Named sets of constants, which admins edit."""

from typing import Any

import msgspec
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.db import models, transaction
from django.urls import reverse

from game.common.structs import JsonStruct
from game.engines.core.contract import GameDefinition
from game.engines.registry import GAMES
from game.models.names import NameField


def game_choices() -> list[tuple[str, str]]:
    return [(game.key, game.title) for game in GAMES.values()]


class Preset(models.Model):
    game = models.CharField(max_length=20, choices=game_choices)
    name = NameField(max_length=40, help_text="What players pick and programs type, like open-science.")
    summary = models.CharField(max_length=120, blank=True, help_text="One line for the New table page.")
    play_now = models.BooleanField("used by Play now", default=False, help_text="Each game has one such preset.")
    current = models.OneToOneField("Revision", models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint("game", "name", name="one_preset_of_a_name"),
            models.UniqueConstraint("game", condition=models.Q(play_now=True), name="one_play_now_preset"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def revision(self) -> Revision:
        assert self.current is not None, "A preset is saved together with its first revision."
        return self.current

    @property
    def config(self) -> JsonStruct:
        return _decode_config(self.game, self.revision)

    @property
    def constants(self) -> dict[str, Any]:
        """Every constant by its camelCase name. The stored revision lacks any that is newer than itself."""
        return dict(msgspec.to_builtins(self.config))

    def has_admin_edits(self) -> bool:
        log_entries = LogEntry.objects.filter(content_type__model="preset", object_id=str(self.pk))
        return self.revision.number > 1 or log_entries.exists()

    @transaction.atomic
    def save_revision(self, config: JsonStruct, author: Any = None) -> None:
        """Save the preset, with a new revision if `config` differs. Existing tables keep their own copy."""
        if self.play_now:
            Preset.objects.filter(game=self.game).exclude(pk=self.pk).update(play_now=False)
        self.save()
        if self.current is None or self.config != config:
            number = (self.revisions.aggregate(last=models.Max("number"))["last"] or 0) + 1
            self.current = self.revisions.create(number=number, config=msgspec.to_builtins(config), author=author)
            self._sync_shipped_summary(config)
            self.save()

    def _sync_shipped_summary(self, config: JsonStruct) -> None:
        """Keep the shipped summary only while `config` is the shipped one. An admin's own summary is left alone."""
        shipped = GAMES[self.game].rules.presets.get(self.name)
        if shipped and self.summary in ("", shipped.summary):
            self.summary = shipped.summary if config == shipped.config else ""


class Revision(models.Model):
    """A preset's constants at one time, which never change."""

    preset = models.ForeignKey(Preset, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    config = models.JSONField("constants")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    bot_scores = models.JSONField(default=dict, help_text="What each bot scores in a rated seat, as far as is known.")
    created_at = models.DateTimeField("saved", auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint("preset", "number", name="one_revision_of_a_number")]

    def __str__(self) -> str:
        return f"revision {self.number}"

    @property
    def board_url(self) -> str:
        return reverse("leaderboard", query={"preset": self.preset.name, "revision": self.number})

    @property
    def typed_config(self) -> JsonStruct:
        return _decode_config(self.preset.game, self)

    @property
    def constants(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.typed_config))


class InstalledPreset(models.Model):
    """A record that a shipped preset was installed, so that it is not reinstalled if an admin deletes it."""

    key = models.CharField(max_length=61, primary_key=True, help_text="Its game and name, like strips/quick.")
    play_now = models.BooleanField(default=False, help_text="It shipped as the Play now preset.")

    def __str__(self) -> str:
        return self.key


def _decode_config(game: str, revision: Revision) -> JsonStruct:
    config: JsonStruct = msgspec.convert(revision.config, GAMES[game].rules.config_type)
    return config


@transaction.atomic
def install_presets(**signal_kwargs: object) -> None:
    """Add each shipped preset that the site has never had. An admin's own preset of the same name is kept."""
    for game in GAMES.values():
        for index, (name, shipped) in enumerate(game.rules.presets.items()):
            is_first = index == 0
            _, is_new = InstalledPreset.objects.get_or_create(key=f"{game.key}/{name}", defaults={"play_now": is_first})
            if is_new and not Preset.objects.filter(game=game.key, name=name).exists():
                play_now = is_first and not _has_custom_play_now(game)
                Preset(game=game.key, name=name, summary=shipped.summary, play_now=play_now).save_revision(
                    shipped.config
                )


def _has_custom_play_now(game: GameDefinition) -> bool:
    if not (preset := Preset.objects.filter(game=game.key, play_now=True).first()):
        return False
    is_shipped_default = InstalledPreset.objects.filter(key=f"{game.key}/{preset.name}", play_now=True).exists()
    return not is_shipped_default or preset.has_admin_edits()
