"""The forms for accounts, API tokens and policies."""

import re
from typing import Any, cast, override

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm

from game.engines.registry import GAMES
from game.models import ApiToken, LanguageModel, Policy, User
from game.models.policy import MAX_STRATEGY_LENGTH

MAX_TOKENS = 20


def validate_username(name: str) -> None:
    """Reject a name that could pass for another account's, an agent's, a guest's or a bot's."""
    if not re.fullmatch("[A-Za-z0-9_-]+", name):
        raise forms.ValidationError("Use only the letters A to Z, digits, - and _.")
    bots = [bot for game in GAMES.values() for bot in game.players.bots]
    if name.lower() in ("guest", "anonymous", *bots):
        raise forms.ValidationError("The site uses that name itself. Choose another.")


class SignUpForm(UserCreationForm[User]):
    username = forms.CharField(
        max_length=24,
        help_text="Shown on leaderboards. Letters, digits, - and _.",
        validators=[validate_username],
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )

    class Meta:
        model = User
        fields = ["username"]


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match. If you have lost yours, an admin can reset it.",
    }


class TokenForm(forms.ModelForm[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["name"]

    @override
    def clean(self) -> None:
        if self.instance.user.tokens.count() >= MAX_TOKENS:
            raise forms.ValidationError(f"The limit is {MAX_TOKENS} tokens. Revoke one first.")


class ConfirmPasswordForm(forms.Form):
    password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))


class MultilineTextField(forms.CharField):
    @override
    def to_python(self, value: object) -> str:
        """Normalize CRLF to LF: a browser counts a line break as one character, but sends two."""
        return str(super().to_python(value)).replace("\r\n", "\n")


class PolicyForm(forms.ModelForm[Policy]):
    class Meta:
        model = Policy
        fields = ["name", "model", "strategy"]
        field_classes = {"strategy": MultilineTextField}
        widgets = {"strategy": forms.Textarea({"maxlength": MAX_STRATEGY_LENGTH})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """A policy keeps a model that has been closed, until its owner chooses another."""
        super().__init__(*args, **kwargs)
        field = cast("forms.ModelChoiceField[LanguageModel]", self.fields["model"])
        open_models = LanguageModel.objects.filter_available_to(self.instance.owner)
        field.queryset = open_models | LanguageModel.objects.filter(pk=self.instance.model_id or 0)
        field.empty_label = None
        if self.instance.pk and not self.instance.model:
            field.empty_label = "Choose a model"
            field.help_text = "Its model was removed, so this policy cannot be seated until you choose another."
        elif self.instance.pk and self.instance.model not in open_models:
            field.help_text = f"{self.instance.model} is closed for now, so it cannot be seated."

    def clean_name(self) -> str:
        name = str(self.cleaned_data["name"])
        if self.instance.owner.policies.filter(name=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("You already have a policy of that name.")
        return name
