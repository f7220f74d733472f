"""The form that sets up a class."""

from typing import Any, override

import msgspec
from django import forms
from django.http import QueryDict
from msgspec import inspect

from game.common.figures import MAX_LABEL_COLUMNS
from game.common.structs import JsonStruct
from game.engines.core.constants import ConstantError, ConstantSpec, apply_config_changes, get_constant_specs
from game.engines.core.contract import SetupError, SetupParams, SimultaneousGame
from game.models import Revision
from game.services.classrooms import labels
from game.services.classrooms.design import MAX_GAMES, MAX_TREATMENTS, ClassroomDesign, Treatment
from game.services.classrooms.studies.base import Study
from game.services.tables import uploads
from game.services.tables.refereeing import deadlines


def _build_boolean_field(label: str, false_label: str, true_label: str, *, initial: bool) -> forms.Field:
    return forms.TypedChoiceField(
        label=label,
        choices=[("no", false_label), ("yes", true_label)],
        coerce=lambda choice: choice == "yes",
        initial="yes" if initial else "no",
        widget=forms.RadioSelect,
    )


def _build_constant_field(constant: ConstantSpec) -> forms.Field:
    """Build an optional field for `constant`. Empty keeps the preset's value. `TreatmentForm.clean` validates it."""
    common: dict[str, Any] = {"label": constant.name, "help_text": constant.help, "required": False}
    if choices := ["true", "false"] if isinstance(constant.kind, inspect.BoolType) else constant.choices:
        return forms.ChoiceField(choices=[("", "as in the preset"), *zip(choices, choices, strict=True)], **common)
    return forms.CharField(widget=forms.TextInput({"placeholder": "as in the preset"}), **common)


class TreatmentForm(forms.Form):
    """One treatment: a preset's revision, with any constants changed. It is unused if no preset is chosen."""

    use_required_attribute = False
    revision = forms.ChoiceField(label="Preset", required=False)
    name = forms.CharField(label="Its name in your charts", max_length=MAX_LABEL_COLUMNS, required=False)

    def __init__(self, study: Study, number: int, data: QueryDict | None) -> None:
        super().__init__(data, prefix=f"t{number}")
        self.game, self.number = study.game, number
        self.config: JsonStruct | None = None
        self.treatment: Treatment | None = None
        revisions = Revision.objects.filter(preset__game=self.game.key).select_related("preset")
        self.revisions = {str(revision.pk): revision for revision in revisions.order_by("preset", "-number")}
        current = {
            key: revision.preset.name
            for key, revision in self.revisions.items()
            if revision.preset.current_id == revision.pk
        }
        earlier = [
            (key, f"{revision.preset}, {revision}") for key, revision in self.revisions.items() if key not in current
        ]
        choices: list[Any] = [("", "Not used"), *current.items()] + [("Earlier revisions", earlier)] * bool(earlier)
        self.fields["revision"].choices = choices  # type: ignore[attr-defined]
        default_presets = study.default_treatments[number - 1 : number]
        self.initial["revision"] = next((key for key, name in current.items() if name in default_presets), "")
        self.constants = get_constant_specs(self.game.rules.config_type)
        self.fields.update({name: _build_constant_field(constant) for name, constant in self.constants.items()})

    def get_constant_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.constants]

    def has_changes(self) -> bool:
        return any(field.value() for field in (self["name"], *self.get_constant_fields()))

    @override
    def clean(self) -> None:
        if not (revision := self.revisions.get(self.cleaned_data.get("revision", ""))):
            return
        config = revision.typed_config
        changes = {name: value for name in self.constants if (value := self.cleaned_data.get(name))}
        for name, value in changes.items():
            try:
                config = apply_config_changes(config, {name: value})
            except ConstantError as error:
                self.add_error(name, str(error))
        values = msgspec.to_builtins(config)
        try:
            self.game.rules.draw_setup(
                SetupParams(config, 0, self.game.rules.seats[0], upload=uploads.find_upload(self.game, values))
            )
        except SetupError as error:
            raise forms.ValidationError(str(error)) from None
        preset_values = revision.constants
        differences = [
            f"{name} {raw_value}" for name, raw_value in changes.items() if values[name] != preset_values[name]
        ]
        default_name = ", ".join([revision.preset.name, *differences])
        self.config = config
        self.treatment = Treatment(
            name=labels.normalize_label(self.cleaned_data.get("name", "")) or default_name,
            constants=values,
            preset=revision.preset.name,
            revision=None if differences else revision.number,
        )


class ClassForm(forms.Form):
    title = forms.CharField(label="Title", max_length=80, initial="Today's class", help_text="Students see this.")
    games = forms.IntegerField(label="Games", min_value=1, max_value=MAX_GAMES, initial=2)
    turn_seconds = forms.IntegerField(
        label="Seconds a turn",
        help_text="Leave it empty to wait for everyone.",
        min_value=deadlines.TURN_SECONDS_RANGE[0],
        max_value=deadlines.TURN_SECONDS_RANGE[-1],
        initial=45,
        required=False,
    )
    play_minutes = forms.IntegerField(
        label="Minutes for a game",
        help_text="Optional.",
        min_value=1,
        max_value=deadlines.PLAY_SECONDS_RANGE[-1] // 60,
        required=False,
    )
    rotate = _build_boolean_field(
        "In each new game, students", "keep their treatment", "move on to the next one", initial=False
    )
    regroup = _build_boolean_field("Their tables", "stay together", "are drawn again", initial=True)
    late_seats = forms.BooleanField(label="A latecomer may take a bot's seat", initial=True, required=False)
    share_rules = forms.BooleanField(
        label="All tables of a game play the same rule",
        help_text="It stays hidden until the last table has ended. Treatments that draw from different rules get "
        "one each.",
        required=False,
    )
    hints = forms.BooleanField(label="Students may ask for hints", required=False)
    instructions = forms.CharField(
        label="Instructions or consent",
        help_text="Students must agree to this in order to join.",
        max_length=8000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        super().__init__(data)
        self.game = game = study.game
        self.treatments = [TreatmentForm(study, number, data) for number in range(1, MAX_TREATMENTS + 1)]
        seats = game.rules.seats
        bots = [(name, f"the {name} bot") for name in game.players.bots]
        if len(seats) > 1:
            self.fields["table_size"] = forms.IntegerField(
                label="Seats at a table", min_value=seats[0], max_value=seats[-1], initial=study.default_table_size
            )
            bots.insert(0, ("", "nobody: play with fewer"))
        self.fields["bot"] = forms.ChoiceField(
            label="Fill gaps with", choices=bots, initial=study.default_bot, required=len(seats) == 1
        )
        if not isinstance(game, SimultaneousGame):
            for name in ("turn_seconds", "late_seats", "hints"):
                del self.fields[name]
            self.initial["play_minutes"] = game.rules.get_play_seconds(study.default_table_size) // 60

    def full_clean(self) -> None:
        """Also focus the first invalid field, which can be several screens below the top of the page."""
        super().full_clean()
        if invalid_fields := [field for form in (*self.treatments, self) for field in form if field.errors]:
            invalid_fields[0].field.widget.attrs["autofocus"] = True

    @override
    def clean(self) -> None:
        if [form for form in self.treatments if not form.is_valid()]:
            raise forms.ValidationError("A treatment has a fault, which is shown beside it.")
        names = [treatment.name for treatment in self._get_selected_treatments()]
        if not names:
            raise forms.ValidationError("Choose a preset for at least one treatment.")
        if repeated := [name for name in names if names.count(name) > 1]:
            raise forms.ValidationError(f"Two treatments are named {repeated[0]}. Name one under Change it.")

    def build_design(self) -> ClassroomDesign:
        data = self.cleaned_data
        return ClassroomDesign(
            game_key=self.game.key,
            treatments=self._get_selected_treatments(),
            games=data["games"],
            table_size=data.get("table_size", self.game.rules.seats[0]),
            rotate=data["rotate"],
            regroup=data["regroup"],
            share_rules=data["share_rules"],
            bot=data["bot"],
            late_seats=data.get("late_seats", False),
            hints=data.get("hints", False),
            turn_seconds=data.get("turn_seconds"),
            play_seconds=60 * data["play_minutes"] if data["play_minutes"] else None,
        )

    def _get_selected_treatments(self) -> list[Treatment]:
        return [form.treatment for form in self.treatments if form.treatment]
