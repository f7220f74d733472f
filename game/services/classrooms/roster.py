"""Selecting students from a roster's sheet: what the preview preselects, and the labels that a selection gives."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from game.common.spreadsheets import FileFormatError, SpreadsheetRow, normalize_heading
from game.engines.core.replies import quote_value
from game.models.classroom import MAX_LABEL_LENGTH
from game.services.classrooms import labels
from game.services.classrooms.design import MAX_STUDENTS
from game.services.classrooms.roster_sheets import ColumnRole, RosterSheet, get_role

NAME_ROLES = (
    (ColumnRole.LABEL,),
    (ColumnRole.FIRST_NAME, ColumnRole.LAST_NAME),
    (ColumnRole.NAME, ColumnRole.LAST_NAME),
    (ColumnRole.FIRST_NAME, ColumnRole.NAME),
    (ColumnRole.NAME,),
    (ColumnRole.FIRST_NAME,),
    (ColumnRole.LAST_NAME,),
    (ColumnRole.ID,),
    (ColumnRole.EMAIL,),
)
"""The headings that can give a student's name, best first. Beside `Vorname`, `Name` is the last name."""
GRADEBOOK_ROWS = {"pointspossible", "teststudent", "total", "totals", "average", "classaverage", "overallaverage"}
"""Rows that gradebooks add to their students."""
ID_DIGITS_SHOWN = 4


class CellKind(Enum):
    EMPTY = auto()
    WORDS = auto()
    EMAIL = auto()
    OTHER = auto()


class RosterColumns(NamedTuple):
    """Column indexes in a `RosterSheet`."""

    name: int
    last_name: int | None = None
    identifier: int | None = None


class RosterStudent(NamedTuple):
    name: str
    identifier: str


@dataclass(frozen=True)
class Preselection:
    columns: RosterColumns
    lines: list[int]
    ambiguities: list[str]
    """What the teacher must check. If it is empty, the sheet has only one sensible reading."""


def get_student(row: SpreadsheetRow, columns: RosterColumns) -> RosterStudent:
    name = row.cells[columns.name]
    if columns.last_name is None or columns.last_name == columns.name:
        name = labels.reorder_name(name)
    else:
        name = f"{name} {row.cells[columns.last_name]}".strip()
    return RosterStudent(name, "" if columns.identifier is None else row.cells[columns.identifier])


def select_students(sheet: RosterSheet, columns: RosterColumns, lines: Collection[int]) -> list[RosterStudent]:
    """Return the students on `lines` in the sheet's order, or raise `FileFormatError`."""
    students = []
    for row in sheet.rows:
        if row.line in lines:
            student = get_student(row, columns)
            if not labels.get_exact_key(student.name):
                raise FileFormatError(f"Row {row.line} has no name in the chosen columns.")
            if len(student.name) > MAX_LABEL_LENGTH:
                raise FileFormatError(
                    f"Row {row.line}: {quote_value(student.name)} has over {MAX_LABEL_LENGTH} characters."
                )
            students.append(student)
    if not students:
        raise FileFormatError("The roster has no students.")
    if len(students) > MAX_STUDENTS:
        raise FileFormatError(f"The roster has {len(students)} students. The limit is {MAX_STUDENTS} in a class.")
    return students


def build_labels(students: Sequence[RosterStudent]) -> list[str]:
    """Return a unique label for each student. Equal names gain the end of their ID, or else a number."""
    indexes_by_key = defaultdict(list)
    for index, student in enumerate(students):
        indexes_by_key[labels.get_exact_key(student.name)].append(index)
    result = [student.name for student in students]
    for indexes in indexes_by_key.values():
        if len(indexes) > 1:
            qualifiers = _build_qualifiers([students[index].identifier for index in indexes])
            for index, qualifier in zip(indexes, qualifiers, strict=True):
                result[index] = labels.add_qualifier(result[index], qualifier)
    used_keys: set[labels.LabelKey] = set()
    for index, label in enumerate(result):
        result[index] = labels.make_unique(label, used_keys)
        used_keys.add(labels.get_exact_key(result[index]))
    return result


def _build_qualifiers(identifiers: list[str]) -> list[str]:
    """Anyone with the class's link can see a qualifier, so it is the shortest part of an ID that is distinct."""
    identifiers = [re.sub(r"@.*|[(),]", "", identifier) for identifier in identifiers]
    for length in range(ID_DIGITS_SHOWN, MAX_LABEL_LENGTH // 3):
        qualifiers = [text if len(text) <= length else f"…{text[-length:]}" for text in identifiers]
        if all(qualifiers) and len(set(qualifiers)) == len(qualifiers):
            return qualifiers
    return [str(number) for number in range(1, len(identifiers) + 1)]


def build_preselection(sheet: RosterSheet) -> Preselection:
    """Propose the name columns and the rows that are students."""
    if sheet.header_index is None:
        rows = sheet.rows
        columns, ambiguities = _choose_columns_by_content(sheet)
    else:
        rows = [row for row in sheet.rows[sheet.header_index + 1 :] if row.cells != sheet.headings]
        columns, ambiguities = _choose_columns_by_heading(sheet.headings, rows)
    students = {row.line: get_student(row, columns) for row in rows}
    rows = [row for row in rows if normalize_heading(students[row.line].name) not in GRADEBOOK_ROWS]
    outlier_lines = _find_outliers(sheet, rows, columns)
    name_kind = _get_most_common_kind(rows, columns.name)
    lines: list[int] = []
    listed_students: set[RosterStudent] = set()
    for row in rows:
        student = students[row.line]
        if not labels.get_exact_key(student.name):
            if student.identifier:
                ambiguities.append(f"Row {row.line} has the ID {quote_value(student.identifier)} but no name.")
            continue
        if student.identifier and student in listed_students:  # One student, listed once for each section.
            continue
        listed_students.add(student)
        if row.line in sheet.overflow_lines:
            ambiguities.append(f"Row {row.line} has more cells than there are headings. Is its name whole?")
        if row.line in outlier_lines:
            ambiguities.append(f"Row {row.line} is unlike the others. Is {quote_value(student.name)} a student?")
            if _classify_cell(student.name) is not name_kind:
                continue
        lines.append(row.line)
    return Preselection(columns, lines, ambiguities)


def _choose_columns_by_heading(headings: list[str], rows: list[SpreadsheetRow]) -> tuple[RosterColumns, list[str]]:
    indexes: dict[ColumnRole | None, list[int]] = defaultdict(list)
    for index, heading in enumerate(headings):
        if any(row.cells[index] for row in rows):
            indexes[get_role(heading)].append(index)
    roles = next((roles for roles in NAME_ROLES if all(indexes[role] for role in roles)), None)
    if roles is None:
        return RosterColumns(0), []
    if roles == (ColumnRole.NAME, ColumnRole.LAST_NAME) or roles == (ColumnRole.FIRST_NAME, ColumnRole.NAME):
        (part_role,) = set(roles) - {ColumnRole.NAME}
        if all(row.cells[indexes[part_role][0]] in row.cells[indexes[ColumnRole.NAME][0]] for row in rows):
            roles = (ColumnRole.NAME,)
    ambiguities = [
        f"{' and '.join(quote_value(headings[index]) for index in indexes[role])} could each be the {role}."
        for role in roles
        if len(indexes[role]) > 1
    ]
    name_indexes = [indexes[role][0] for role in roles]
    if not {ColumnRole.LABEL, ColumnRole.NAME} & set(roles) and len(roles) == 1:
        other_names = [index for index in indexes[None] if _get_most_common_kind(rows, index) is CellKind.WORDS]
        ambiguities += [f"Does the column {quote_value(headings[index])} hold names?" for index in other_names[:1]]
    identifiers = [index for index in indexes[ColumnRole.ID] + indexes[ColumnRole.EMAIL] if index not in name_indexes]
    # A student is more likely to know their student number or username than a gradebook's own `ID`.
    identifier = min(identifiers, key=lambda index: normalize_heading(headings[index]) == "id", default=None)
    return RosterColumns(name_indexes[0], name_indexes[1] if len(name_indexes) > 1 else None, identifier), ambiguities


def _choose_columns_by_content(sheet: RosterSheet) -> tuple[RosterColumns, list[str]]:
    kinds = {index: _get_most_common_kind(sheet.rows, index) for index in range(sheet.column_count)}
    names = [index for index, kind in kinds.items() if kind is CellKind.WORDS]
    emails = [index for index, kind in kinds.items() if kind is CellKind.EMAIL]
    other_indexes = [index for index, kind in kinds.items() if kind is CellKind.OTHER]
    candidates = names or emails or other_indexes or [0]
    has_full_names = 2 * sum(" " in row.cells[candidates[0]] for row in sheet.rows) > len(sheet.rows)
    last_name = names[1] if len(names) > 1 and not has_full_names else None
    identifier = next((index for index in emails + other_indexes if index != candidates[0]), None)
    ambiguities = []
    if len(candidates) > 1:
        examples = " and ".join(quote_value(sheet.rows[0].cells[index]) for index in candidates[:3])
        ambiguities.append(
            f"No row has a heading such as Name, and {len(candidates)} columns could hold names: "
            f"row {sheet.rows[0].line} has {examples}."
        )
    return RosterColumns(candidates[0], last_name, identifier), ambiguities


def _find_outliers(sheet: RosterSheet, rows: list[SpreadsheetRow], columns: RosterColumns) -> set[int]:
    """Return the lines of the leading and trailing rows whose shape differs from most: titles, totals and footers."""

    def get_shape(row: SpreadsheetRow) -> tuple[object, ...]:
        name_kind = _classify_cell(get_student(row, columns).name)
        if sheet.header_index is None:
            return name_kind, *map(_classify_cell, row.cells)
        return name_kind, columns.identifier is None or bool(row.cells[columns.identifier])

    def take_outliers(ordered: list[SpreadsheetRow]) -> Iterator[SpreadsheetRow]:
        return takewhile(lambda row: get_shape(row) != common_shape, ordered)

    if not rows:
        return set()
    ((common_shape, _),) = Counter(map(get_shape, reversed(rows))).most_common(1)
    return {row.line for row in (*take_outliers(rows), *take_outliers(rows[::-1]))}


def _get_most_common_kind(rows: list[SpreadsheetRow], column: int) -> CellKind:
    counts = Counter(_classify_cell(row.cells[column]) for row in reversed(rows))
    return max(counts, key=counts.__getitem__, default=CellKind.EMPTY)


def _classify_cell(cell: str) -> CellKind:
    if not cell:
        return CellKind.EMPTY
    if "@" in cell:
        return CellKind.EMAIL
    return CellKind.WORDS if any(map(str.isalpha, cell)) and not re.search(r"[\d:#=]", cell) else CellKind.OTHER
