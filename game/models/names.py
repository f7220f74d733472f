"""The short names that players pick from a list and programs type: those of presets, models, policies and banks."""

from typing import Any, override

from django import forms
from django.core.validators import RegexValidator
from django.db import models

validate_name = RegexValidator(
    r"^[A-Za-z0-9][A-Za-z0-9._-]*\Z",
    "Use the letters A to Z, digits, and . - _, and begin with a letter or a digit: year-9 or gpt-4.1, say.",
)


class NameFormField(forms.CharField):
    @override
    def to_python(self, value: Any) -> str:
        return "-".join(str(super().to_python(value)).split())


class NameField(models.CharField[str, str]):
    """Allows dots, unlike a slug. Its form field turns spaces into hyphens, so `Year 9` is saved as `Year-9`."""

    default_validators = [validate_name]

    @override
    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        return super().formfield(**{"form_class": NameFormField, **kwargs})
