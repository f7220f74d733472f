"""Editing presets. A game's constants become form fields by their annotations."""

import json
from typing import Any, override

import msgspec
from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from msgspec import inspect

from game.admin import lab
from game.common.formatting import format_count
from game.engines.core.constants import ConstantError, ConstantSpec, apply_config_changes, get_constant_specs
from game.engines.core.contract import GameDefinition, SetupError, SetupParams
from game.engines.registry import GAMES, MAIN_GAME
from game.models import Preset, Rating, Revision
from game.services.tables import uploads
from game.services.tables.storage import revisions

CONCURRENT_EDIT_MESSAGE = "Someone changed this to {} while your form was open. Save again to keep what you see here."


def build_form_field(constant: ConstantSpec) -> forms.Field:
    kind = constant.kind
    field_options: dict[str, Any] = {"label": constant.name, "help_text": constant.help}
    if constant.choices:
        return forms.ChoiceField(choices=[(value, value) for value in constant.choices], **field_options)
    if isinstance(kind, inspect.BoolType):
        return forms.BooleanField(required=False, **field_options)
    if isinstance(kind, inspect.IntType | inspect.FloatType):
        field_options |= {"min_value": kind.ge, "max_value": kind.le, "step_size": kind.multiple_of}
        field_options["help_text"] += f" {constant.allowed_values_text.capitalize()}."
        return (
            forms.IntegerField(**field_options)
            if isinstance(kind, inspect.IntType)
            else forms.FloatField(**field_options)
        )
    return forms.CharField(**field_options)


class PresetForm(forms.ModelForm[Preset]):
    game: GameDefinition
    opened_with = forms.JSONField(required=False, widget=forms.HiddenInput)
    """The stored values when the form was opened."""

    class Meta:
        model = Preset
        fields = ["name", "summary", "play_now"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.game = self.game.key
        self.config = self.instance.config if self.instance.current else self.game.rules.config_type()
        self.saved_values = {name: getattr(self.instance, name) for name in PresetForm.Meta.fields}
        self.saved_values |= msgspec.to_builtins(self.config)
        self.initial.update(self.saved_values, opened_with=self.saved_values)

    def clean_name(self) -> str:
        name = str(self.cleaned_data["name"]).lower()
        if Preset.objects.filter(game=self.game.key, name=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(f"{self.game.title} already has a preset of that name.")
        return name

    @override
    def clean(self) -> None:
        self.check_concurrent_edits()
        if self.instance.play_now and self.cleaned_data.get("play_now") is False:
            self.add_error("play_now", "Play now needs a preset. Mark another one, and this mark goes by itself.")
        for name in get_constant_specs(self.game.rules.config_type).keys() & self.cleaned_data.keys():
            try:
                self.config = apply_config_changes(self.config, {name: self.cleaned_data[name]})
            except ConstantError as error:
                self.add_error(name, str(error))
        try:
            upload = uploads.find_upload(self.game, msgspec.to_builtins(self.config))
            self.game.rules.draw_setup(SetupParams(self.config, 0, self.game.rules.seats[0], upload=upload))
        except SetupError as error:
            raise forms.ValidationError(str(error)) from None

    def check_concurrent_edits(self) -> None:
        """Add an error for each concurrently changed field. It takes the stored value unless edited here too."""
        opened_with = self.cleaned_data.get("opened_with")
        if not isinstance(opened_with, dict):
            return
        form_data = self.data = dict(self.data.items())
        for name, stored_value in self.saved_values.items():
            original_value, submitted_value = opened_with.get(name, stored_value), self.cleaned_data.get(name)
            if stored_value not in (original_value, submitted_value):
                if submitted_value == original_value:
                    form_data[name] = stored_value
                self.add_error(name, CONCURRENT_EDIT_MESSAGE.format(json.dumps(stored_value, ensure_ascii=False)))
        form_data["opened_with"] = json.dumps(self.saved_values)


class RevisionInline(admin.TabularInline[Revision, Preset]):
    model = Revision
    fields = readonly_fields = ("number", "created_at", "saved_by", "config")
    classes = ["collapse"]
    can_delete = False
    max_num = 0

    def saved_by(self, revision: Revision) -> str:
        """Django would link to the account's page, which a teacher may not open."""
        return str(revision.author or "")


class PresetAdmin(admin.ModelAdmin[Preset]):
    list_display = ["name", "game", "summary", "play_now", "current"]
    list_select_related = ["current"]
    inlines = [RevisionInline]
    actions = ["restore_defaults"]
    change_form_template = "admin/preset_form.html"
    change_list_template = "admin/preset_list.html"

    @override
    def get_urls(self) -> list[URLPattern]:
        return [path("lab/", self.admin_site.admin_view(lab.show_lab_results), name="lab"), *super().get_urls()]

    def get_game(self, request: HttpRequest, preset: Preset | None) -> GameDefinition:
        return GAMES.get(preset.game if preset else request.GET.get("game", ""), MAIN_GAME)

    @override
    def get_fieldsets(self, request: HttpRequest, obj: Preset | None = None) -> Any:
        note = "Saving new constants makes a new revision, with a leaderboard of its own. Existing tables keep theirs."
        names = list(get_constant_specs(self.get_game(request, obj).rules.config_type))
        return [
            (None, {"fields": [*PresetForm.Meta.fields, "opened_with"]}),
            ("Constants", {"fields": names, "description": note}),
        ]

    @override
    def get_form(self, request: HttpRequest, obj: Preset | None = None, change: bool = False, **kwargs: Any) -> Any:
        game = self.get_game(request, obj)
        fields = {
            name: build_form_field(constant) for name, constant in get_constant_specs(game.rules.config_type).items()
        }
        return super().get_form(request, obj, change, form=type("Form", (PresetForm,), {"game": game, **fields}))

    @override
    def get_inlines(self, request: HttpRequest, obj: Preset | None) -> Any:
        return self.inlines if obj else []

    @override
    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"games": GAMES.values()})

    @override
    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        preset = kwargs.get("obj")
        game = self.get_game(request, preset)
        shipped = game.rules.presets.get(preset.name) if preset else None
        context["defaults"] = msgspec.to_builtins(shipped.config if shipped else game.rules.config_type())
        context["axes"] = lab.list_axes(game)
        return super().render_change_form(request, context, *args, **kwargs)

    @override
    def save_model(self, request: HttpRequest, obj: Preset, form: PresetForm, change: bool) -> None:
        obj.save_revision(form.config, request.user)

    @override
    def has_delete_permission(self, request: HttpRequest, obj: Preset | None = None) -> bool:
        return not (obj and obj.play_now) and super().has_delete_permission(request, obj)

    @override
    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Detach the games here, since `delete_model` runs inside the view's transaction."""
        preset = self.get_object(request, object_id)
        if request.POST and preset and self.has_delete_permission(request, preset):
            revisions.detach_episodes(preset)
        return super().delete_view(request, object_id, extra_context)

    @override
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Preset]) -> None:
        for preset in queryset:
            revisions.detach_episodes(preset)
        super().delete_queryset(request, queryset)

    @override
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Count the entries of each preset's leaderboards. Django would load and list every one."""
        deleted = []
        for preset in objs:
            entry_count_text = format_count(Rating.objects.filter(revision__preset=preset).count(), "line")
            deleted.append(
                f"Preset: {preset}, with its revisions and the {entry_count_text} on its leaderboards. Its games stay."
            )
        protected = [f"Preset: {preset}, which Play now uses" for preset in objs if preset.play_now]
        return deleted, {"presets": len(deleted)}, set(), protected

    @admin.action(description="Restore defaults", permissions=["change"])
    def restore_defaults(self, request: HttpRequest, presets: QuerySet[Preset]) -> None:
        for preset in presets:
            if shipped := GAMES[preset.game].rules.presets.get(preset.name):
                preset.save_revision(shipped.config, request.user)
                self.message_user(request, f"{preset} has its shipped constants, as {preset.revision}.")
            else:
                self.message_user(
                    request, f"{preset} did not ship with the site, so it is unchanged.", messages.WARNING
                )
