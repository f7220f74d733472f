"""Uploading and deleting banks of Cards rules."""

from typing import Any, override

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from game.engines.cards.bank.files import BankError
from game.models import Bank
from game.services.tables import banks


class BankForm(forms.ModelForm[Bank]):
    file = forms.FileField(
        help_text="CSV, a workbook, JSON or JSON lines of up to 20 MB, with the columns rule_id and code, and "
        "optionally family, label and split. Each rule is run, which can take a minute for the largest files. "
        "Saving also makes a Cards preset of the same name."
    )

    class Meta:
        model = Bank
        fields = ["name"]

    def clean_file(self) -> None:
        upload = self.cleaned_data["file"]
        try:
            banks.populate_bank(self.instance, upload.read(), upload.name)
        except BankError as error:
            raise forms.ValidationError(str(error).splitlines()) from None


class BankAdmin(admin.ModelAdmin[Bank]):
    form = BankForm
    list_display = ["name", "size", "created_at"]
    list_display_links = None

    @override
    def get_queryset(self, request: HttpRequest) -> QuerySet[Bank]:
        return super().get_queryset(request).defer("rules")

    @override
    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        """Skip the transaction in which Django validates a form. On SQLite it would block every move on the site."""
        return self._changeform_view(request, None, form_url, extra_context)  # type: ignore[attr-defined, no-any-return]

    @override
    def save_model(self, request: HttpRequest, obj: Bank, form: Any, change: bool) -> None:
        banks.add_bank(obj)

    @override
    def has_change_permission(self, request: HttpRequest, obj: Bank | None = None) -> bool:
        return False

    @override
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Add the banks' presets to the confirmation page. The Play now preset is protected."""
        deleted, counts, permissions, protected = super().get_deleted_objects(objs, request)
        for preset in (preset for bank in objs for preset in banks.list_bank_presets(bank)):
            if preset.play_now:
                protected.append(f"Preset: {preset}, which Play now uses. Give Play now another preset first.")
            deleted.append(f"Preset: {preset}")
            counts["presets"] = counts.get("presets", 0) + 1
        return deleted, counts, permissions, protected

    @override
    def delete_model(self, request: HttpRequest, obj: Bank) -> None:
        banks.delete_bank(obj)

    @override
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Bank]) -> None:
        for bank in queryset:
            banks.delete_bank(bank)
