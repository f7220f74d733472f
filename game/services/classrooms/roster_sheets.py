"""Reading a roster's file or pasted text into small tables, from which the teacher selects the students."""

import re
from enum import StrEnum
from itertools import islice

import msgspec

from game.common import spreadsheets
from game.common.spreadsheets import FileFormatError, SpreadsheetRow, Worksheet
from game.services.classrooms.design import MAX_STUDENTS
from game.services.classrooms.labels import normalize_label

MAX_BYTES = 500_000
MAX_ROWS = MAX_STUDENTS + 100
"""This leaves room for titles and totals, and keeps a checkbox for each row under Django's limit of 1,000 fields."""
MAX_PREVIEW_COLUMNS = 12
MAX_SHEETS = 20
MAX_CELL_LENGTH = 80
HEADER_SEARCH_CELLS = 20_000
WORKBOOK_LIMITS = spreadsheets.WorkbookLimits(
    cells=200_000, characters=2_000_000, memory_bytes=128_000_000, cpu_seconds=2
)


class ColumnRole(StrEnum):
    LABEL = "label"
    NAME = "name"
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    ID = "ID"
    EMAIL = "email"


HEADINGS = {
    ColumnRole.LABEL: "label labels participant participantlabel",
    ColumnRole.NAME: "name names fullname student students studentname displayname pupil nom nombre nome naam "
    "namn navn "
    "nombrecompleto nomcomplet 姓名 氏名",
    ColumnRole.FIRST_NAME: "firstname firstnames first givenname givennames forename forenames "
    "studentfirstname vorname "
    "prénom prenom voornaam förnamn fornavn etunimi imię",
    ColumnRole.LAST_NAME: "lastname last surname familyname studentlastname nachname familienname nomdefamille "
    "apellido "
    "apellidos cognome sobrenome achternaam efternamn efternavn etternavn sukunimi nazwisko",
    ColumnRole.ID: "id studentid studentnumber studentno idnumber username userid sisuserid sisloginid orgdefinedid "
    "matrikelnummer 学号",
    ColumnRole.EMAIL: "email emailaddress mail emailadresse courriel correo",
}
ROLES_BY_HEADING = {heading: role for role, headings in HEADINGS.items() for heading in headings.split()}
INVERTED_NAME = re.compile(r"[^,\d@]+, [^,\d@]+")


class RosterSheet(msgspec.Struct, frozen=True, array_like=True):
    """The columns of a sheet that may identify a student. Every row has the same number of cells."""

    name: str
    rows: list[SpreadsheetRow]
    header_index: int | None
    """The index in `rows` of the headings, if any were recognized."""
    overflow_lines: list[int]
    """The lines of the rows that had more cells than there are headings."""

    @property
    def column_count(self) -> int:
        return len(self.rows[0].cells)

    @property
    def headings(self) -> list[str]:
        return [""] * self.column_count if self.header_index is None else self.rows[self.header_index].cells


def get_role(heading: str) -> ColumnRole | None:
    return ROLES_BY_HEADING.get(spreadsheets.normalize_heading(heading[:MAX_CELL_LENGTH]))


def read_roster_file(data: bytes, file_name: str) -> list[RosterSheet]:
    """Return at least one sheet, or raise `FileFormatError`. If any sheet has known headings, omit the others."""
    _check_size(len(data))
    if not spreadsheets.is_workbook(data, file_name):
        return [parse_roster_text(spreadsheets.decode_text(data))]
    sheets = spreadsheets.read_workbook(data, WORKBOOK_LIMITS)
    if len(sheets) > MAX_SHEETS:
        raise FileFormatError(f"The workbook has {len(sheets)} sheets. The limit is {MAX_SHEETS}.")
    if not sheets:
        raise FileFormatError("The roster is empty.")
    with_headings = [sheet for sheet in sheets if _find_header(sheet.rows) is not None]
    return [_reduce_sheet(sheet) for sheet in with_headings or sheets]


def parse_roster_text(text: str) -> RosterSheet:
    _check_size(len(text))
    rows = spreadsheets.parse_delimited(text, _choose_delimiter(text))
    return _reduce_sheet(Worksheet("", list(islice(rows, MAX_ROWS + 1))))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FileFormatError(
            f"The limit for a roster is {MAX_BYTES // 1000} kB. Keep only the columns with names and IDs."
        )


def _choose_delimiter(text: str) -> str:
    """Prefer the delimiter that reveals the most headings, and then the one that splits the most rows."""

    def score_delimiter(delimiter: str) -> tuple[int, int]:
        rows = spreadsheets.sample_rows(text, delimiter)
        header_index = _find_header(rows)
        heading_count = 0 if header_index is None else _count_headings(rows[header_index])
        split_rows = [row for row in rows if len(row.cells) > 1]
        is_name_list = delimiter == "," and heading_count < 2 and all(map(INVERTED_NAME.fullmatch, comma_lines))
        return heading_count, -1 if is_name_list else len(split_rows)

    # In a list of `Lee, Sam`, the comma is part of the name.
    comma_lines = [line for line in text.splitlines() if "," in line]
    # On a tie the first wins, so text with no delimiter is read as tab-separated, with one column.
    return max(spreadsheets.DELIMITERS, key=score_delimiter)


def _count_headings(row: SpreadsheetRow) -> int:
    return len({get_role(cell) for cell in row.cells if cell} - {None})


def _find_header(rows: list[SpreadsheetRow]) -> int | None:
    """Return the index of the first row with the most known headings."""
    counts, cell_count = [], 0
    for row in rows[: spreadsheets.HEADER_SEARCH_ROWS]:
        counts.append(_count_headings(row))
        if (cell_count := cell_count + len(row.cells)) > HEADER_SEARCH_CELLS:
            break
    return counts.index(max(counts)) if any(counts) else None


def _reduce_sheet(sheet: Worksheet) -> RosterSheet:
    rows = sheet.rows
    if not rows:
        raise FileFormatError("The roster is empty.")
    if len(rows) > MAX_ROWS:
        raise FileFormatError(f"The roster has over {MAX_ROWS} rows. The limit is {MAX_STUDENTS} students in a class.")
    header_index = _find_header(rows)
    headings = [] if header_index is None else rows[header_index].cells
    used_columns = {index for row in rows for index, cell in enumerate(row.cells) if cell.strip()}
    known_columns = {index for index, heading in enumerate(headings) if get_role(heading)}
    by_priority = sorted(used_columns, key=lambda index: (index not in known_columns, index))
    columns = sorted(by_priority[:MAX_PREVIEW_COLUMNS])

    def reduce_row(row: SpreadsheetRow) -> SpreadsheetRow:
        cells = (row.cells[index] if index < len(row.cells) else "" for index in columns)
        return SpreadsheetRow(row.line, [normalize_label(cell.strip()[:MAX_CELL_LENGTH]) for cell in cells])

    overflow_lines = [row.line for row in rows if headings and any(map(str.strip, row.cells[len(headings) :]))]
    return RosterSheet(
        normalize_label(sheet.name)[:MAX_CELL_LENGTH], list(map(reduce_row, rows)), header_index, overflow_lines
    )
