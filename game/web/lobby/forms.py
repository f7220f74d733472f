"""The New table form."""

from typing import Any

from django import forms

from game.common.formatting import format_duration
from game.engines.core.contract import GameDefinition
from game.models import Episode, Preset
from game.services.tables.names.nicknames import MAX_NICKNAME_LENGTH
from game.services.tables.refereeing import deadlines
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import creation, occupants


class NewTableForm(forms.Form):
    preset: forms.ModelChoiceField[Preset] = forms.ModelChoiceField(None, to_field_name="name", empty_label=None)
    nickname = forms.CharField(
        label="Your nickname",
        max_length=MAX_NICKNAME_LENGTH,
        required=False,
        help_text="For the others at your table. Strangers see a made-up name.",
    )
    turn_seconds = forms.IntegerField(
        label="Seconds a turn",
        help_text="Leave it empty for no turn clock.",
        min_value=deadlines.TURN_SECONDS_RANGE[0],
        max_value=deadlines.TURN_SECONDS_RANGE[-1],
        initial=deadlines.DEFAULT_TURN_SECONDS,
        required=False,
    )
    play_minutes = forms.IntegerField(
        label="Minutes for the whole game",
        min_value=1,
        max_value=deadlines.PLAY_SECONDS_RANGE[-1] // 60,
        required=False,
    )
    gallery = forms.ChoiceField(
        label="Spectators", choices=Episode.Gallery.choices, initial=Episode.Gallery.SEALED, widget=forms.RadioSelect
    )
    listed = forms.BooleanField(
        label="List the table in the lobby, where anyone can join", initial=True, required=False
    )
    own_names = forms.BooleanField(label="Play under your own names, not aliases", required=False)
    seed = forms.IntegerField(
        help_text=(
            "The same seed draws the same rule, which stays hidden until all your tables with that seed have ended. "
            "Players are told if you type one."
        ),
        min_value=0,
        max_value=creation.MAX_SEED,
        required=False,
    )

    def __init__(self, game: GameDefinition, host: RequestIdentity, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.game = game
        self.presets = Preset.objects.filter(game=game.key).select_related("current")
        self.fields["preset"].queryset = self.presets  # type: ignore[attr-defined]
        self.fields["preset"].initial = next((preset.name for preset in self.presets if preset.play_now), None)
        default_durations = [
            format_duration(game.rules.get_play_seconds(seats)) for seats in (game.rules.seats[-1], game.rules.seats[0])
        ]
        solo_suffix = f", or {default_durations[1]} alone" if default_durations[0] != default_durations[1] else ""
        self.fields["play_minutes"].help_text = f"Leave it empty for {default_durations[0]}{solo_suffix}."
        if not get_turn_handler(game).HAS_TURN_CLOCK:
            del self.fields["turn_seconds"]
        self._add_seat_fields(occupants.list_seat_choices(game, host))

    def _add_seat_fields(self, choices: list[tuple[str, str]]) -> None:
        """Offer the host the first seat. The second, and any more that the game needs, start open."""
        min_seats, max_seats = self.game.rules.seats[0], self.game.rules.seats[-1]
        self.fields["seat_1"] = forms.ChoiceField(choices=[("you", "You"), *choices], initial="you")
        for number in range(2, max_seats + 1):
            is_required = number <= min_seats
            self.fields[f"seat_{number}"] = forms.ChoiceField(
                choices=choices if is_required else [("", "Nobody"), *choices],
                initial="open" if is_required or number == 2 else None,
                required=is_required,
            )

    def get_seat_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("seat_")]

    def build_table_spec(self, host: RequestIdentity) -> creation.TableSpec:
        data = self.cleaned_data
        choices = [data[field.name] for field in self.get_seat_fields()]
        seats = [
            occupants.build_person_seat(host)
            if choice == "you"
            else occupants.build_chosen_seat(self.game, choice, host)
            for choice in choices
            if choice
        ]
        return creation.TableSpec(
            preset=data["preset"],
            seats=seats,
            turn_seconds=data.get("turn_seconds"),
            play_seconds=data["play_minutes"] * 60 if data["play_minutes"] else None,
            gallery=data["gallery"],
            listed=data["listed"],
            own_names=data["own_names"],
            seed=data["seed"],
        )
