"""The roster's part of a form: a file or pasted text, and then a preview in which the teacher selects the students.

A browser does not resend a file, so the preview carries the parsed sheets in a signed field. The site stores nothing.
"""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, override

import msgspec
from django import forms
from django.core import signing
from django.http import HttpRequest, QueryDict

from game.common.spreadsheets import FileFormatError
from game.services.classrooms import labels, roster, roster_sheets
from game.services.classrooms.roster import RosterColumns
from game.services.classrooms.roster_sheets import RosterSheet

SIGNING_SALT = "roster preview"
MAX_AMBIGUITIES_SHOWN = 5


class RosterSourceForm(forms.Form):
    roster_file = forms.FileField(label="A file: CSV, text or a workbook", required=False)
    roster = forms.CharField(
        label="Or paste names, or columns from a spreadsheet",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 3}),
    )
    roster_required = forms.BooleanField(required=False)
    """The page sets this after an error, since its file input is then empty and would otherwise mean no roster."""

    @override
    def clean(self) -> None:
        if self.errors:
            return
        file, text = self.cleaned_data["roster_file"], self.cleaned_data["roster"]
        if file and text.strip():
            raise forms.ValidationError("Paste a roster or choose a file, but not both.")
        try:
            if file:
                self.cleaned_data["sheets"] = roster_sheets.read_roster_file(file.read(), file.name)
            elif text.strip():
                self.cleaned_data["sheets"] = [roster_sheets.parse_roster_text(text)]
            elif self.cleaned_data["roster_required"]:
                raise forms.ValidationError("The roster was not read. Give it again, or press Discard this roster.")
        except FileFormatError as error:
            raise forms.ValidationError(f"{file.name}: {error}" if file else str(error)) from None


class PreviewRow(NamedTuple):
    line: int
    cells: list[str]
    label: str
    is_selected: bool
    note: str


class RosterSelectionForm(forms.Form):
    """It is unbound, and shows the preselection, until `data` has a selection for the sheet that is chosen."""

    prefix = "roster"
    use_required_attribute = False
    sheet = forms.ChoiceField(label="Sheet", required=False)
    name = forms.TypedChoiceField(label="Name, or first name", coerce=int)
    last_name = forms.TypedChoiceField(label="Last name", coerce=int, empty_value=None, required=False)
    identifier = forms.TypedChoiceField(label="Tell equal names apart by", coerce=int, empty_value=None, required=False)
    lines = forms.TypedMultipleChoiceField(coerce=int, required=False)

    def __init__(self, sheets: list[RosterSheet], data: QueryDict, existing_labels: Collection[str]) -> None:
        sheet_choices = {str(index): sheet.name for index, sheet in enumerate(sheets)}
        selected_sheet = data.get("roster-sheet", "")
        self.sheet_index = int(selected_sheet) if selected_sheet in sheet_choices else 0
        self.sheets, self.current_sheet = sheets, sheets[self.sheet_index]
        self.existing_keys = set(map(labels.get_exact_key, existing_labels))
        self.preselection = roster.build_preselection(self.current_sheet)
        super().__init__(
            data if data.get("roster-previewed_sheet") == str(self.sheet_index) else None,
            initial={"sheet": self.sheet_index, "lines": self.preselection.lines} | self.preselection.columns._asdict(),
        )
        column_choices = list(enumerate(self.column_titles))
        choices: dict[str, Any] = {
            "sheet": sheet_choices,
            "name": column_choices,
            "last_name": [("", "No separate column"), *column_choices],
            "identifier": [("", "Numbering them"), *column_choices],
            "lines": [(row.line, row.line) for row in self.current_sheet.rows],
        }
        for name, field_choices in choices.items():
            self.fields[name].choices = field_choices  # type: ignore[attr-defined]

    @property
    def signed_sheets(self) -> str:
        return signing.dumps(msgspec.to_builtins(self.sheets), salt=SIGNING_SALT, compress=True)

    @property
    def column_titles(self) -> list[str]:
        return [heading or f"Column {number}" for number, heading in enumerate(self.current_sheet.headings, 1)]

    @override
    def clean(self) -> None:
        if self.errors:
            raise forms.ValidationError("The preview was out of date. Check the columns and rows again.")
        try:
            self.cleaned_data["labels"] = roster.build_labels(
                roster.select_students(self.current_sheet, *self._get_selection())
            )
        except FileFormatError as error:
            raise forms.ValidationError(str(error)) from None

    def get_ambiguities(self) -> list[str]:
        """Return the preselection's ambiguities, unless the teacher has since chosen other columns."""
        columns, _ = self._get_selection()
        return self.preselection.ambiguities[:MAX_AMBIGUITIES_SHOWN] if columns == self.preselection.columns else []

    def get_preview_rows(self) -> list[PreviewRow]:
        sheet, (columns, lines) = self.current_sheet, self._get_selection()
        students = {row.line: roster.get_student(row, columns) for row in sheet.rows}
        selected = {line: student for line, student in students.items() if line in lines}
        labels_by_line = dict(zip(selected, roster.build_labels(list(selected.values())), strict=True))
        name_counts = Counter(labels.get_exact_key(student.name) for student in selected.values())
        rows = []
        for index, (line, cells) in enumerate(sheet.rows):
            label = labels_by_line.get(line, students[line].name)
            if labels.get_exact_key(label) in self.existing_keys:
                note = "already in the class"
            elif index == sheet.header_index:
                note = "headings"
            elif line in lines and name_counts[labels.get_exact_key(students[line].name)] > 1:
                note = "shares a name"
            else:
                note = ""
            rows.append(PreviewRow(line, cells, label, line in lines, note))
        return rows

    def _get_selection(self) -> tuple[RosterColumns, set[int]]:
        if self.is_bound and self.errors.keys().isdisjoint(self.fields):
            data = self.cleaned_data
            return RosterColumns(data["name"], data["last_name"], data["identifier"]), set(data["lines"])
        return self.preselection.columns, set(self.preselection.lines)


@dataclass(frozen=True)
class RosterPicker:
    """The state of `classes/roster_picker.html`, which shows `selection` if there is one and otherwise `source`."""

    source: RosterSourceForm
    selection: RosterSelectionForm | None = None

    @classmethod
    def from_request(cls, request: HttpRequest, existing_labels: Collection[str] = ()) -> RosterPicker:
        if request.method != "POST" or "discard" in request.GET:
            return cls(RosterSourceForm())
        data = request.POST.copy()
        if signed_sheets := data.get("roster-sheets"):
            with suppress(signing.BadSignature):
                sheets = msgspec.convert(signing.loads(signed_sheets, salt=SIGNING_SALT), list[RosterSheet])
                return cls(RosterSourceForm(), RosterSelectionForm(sheets, data, existing_labels))
            data["roster_required"] = "on"
        source = RosterSourceForm(data, request.FILES)
        if source.is_valid() and "sheets" in source.cleaned_data:
            return cls(source, RosterSelectionForm(source.cleaned_data["sheets"], QueryDict(), existing_labels))
        return cls(source)

    def get_confirmed_labels(self) -> list[str] | None:
        """Return the labels selected in a preview, `[]` if no roster was given, or None if it is unconfirmed."""
        if self.selection:
            return self.selection.cleaned_data["labels"] if self.selection.is_valid() else None
        return [] if self.source.is_valid() else None
