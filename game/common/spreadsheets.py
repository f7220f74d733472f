"""Reading delimited text and workbooks into rows of strings. Rosters and banks share this reader."""

import csv
import io
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePath
from typing import NamedTuple

import charset_normalizer
import msgspec

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""The magic numbers of ZIP and OLE files, which identify a workbook whatever its name."""
WORKBOOK_WORKER = Path(__file__).with_name("workbook_worker.py")
DELIMITERS = "\t;,|"
MAX_COLUMNS = 2000
HEADER_SEARCH_ROWS = 100


class FileFormatError(ValueError):
    """A file that cannot be used. Its message has a line for each error, with its location and cause."""


class SpreadsheetRow(NamedTuple):
    line: int
    """The line of text on which the row starts, or its row number in a workbook. The first is 1."""
    cells: list[str]


class Worksheet(NamedTuple):
    name: str
    rows: list[SpreadsheetRow]


class WorkbookLimits(NamedTuple):
    """The resource limits for parsing one workbook. A file of 5 kB can describe a sheet of 17 billion cells."""

    cells: int
    characters: int
    memory_bytes: int
    cpu_seconds: int


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, and convert every line ending to LF."""
    match = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in (text := str(match)):
        raise FileFormatError(
            'The file is not text in UTF-8, UTF-16 or Windows-1252. Save it again as "CSV UTF-8" or as .xlsx.'
        )
    return io.StringIO(text, newline=None).read()


def normalize_heading(heading: str) -> str:
    """Reduce a heading such as `Rule ID` or `ruleId` to lower-case letters and digits."""
    return re.sub(r"[\W_]", "", heading).casefold()


def parse_delimited(text: str, delimiter: str) -> Iterator[SpreadsheetRow]:
    """Yield the rows of `text` that are not blank. Raise `FileFormatError` on reaching a malformed or oversized row."""
    # Without `strict`, an unclosed quote would silently merge every later row into one cell.
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS and any(map(str.strip, cells[MAX_COLUMNS:])):
                raise FileFormatError(f"line {line}: there are {len(cells):,} columns. The limit is {MAX_COLUMNS:,}.")
            if any(map(str.strip, cells)):
                yield SpreadsheetRow(line, cells[:MAX_COLUMNS])
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileFormatError(
            f"line {line}: {error}. Check the quotation marks: double any inside a quoted cell."
        ) from None


def sample_rows(text: str, delimiter: str) -> list[SpreadsheetRow]:
    """Return the first rows of `text`, for choosing among `DELIMITERS`.

    Each line is parsed alone and leniently, so an error is left for `parse_delimited` to report with the right one.
    """
    first_lines = islice(io.StringIO(text, newline=None), 10 * HEADER_SEARCH_ROWS)
    lines = ((number, line) for number, line in enumerate(first_lines, 1) if line.strip())
    rows = []
    for number, line in islice(lines, HEADER_SEARCH_ROWS):
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
        rows.append(SpreadsheetRow(number, cells[:MAX_COLUMNS]))
    return rows


def is_workbook(data: bytes, file_name: str) -> bool:
    return data.startswith(WORKBOOK_SIGNATURES) or PurePath(file_name).suffix.lower() in WORKBOOK_SUFFIXES


def read_workbook(data: bytes, limits: WorkbookLimits) -> list[Worksheet]:
    """Return the visible sheets that have data, without their blank rows.

    calamine allocates a sheet's whole rectangle and aborts the process if it cannot, so it runs in a subprocess.
    """
    arguments = map(str, (MAX_COLUMNS, *limits))
    message = "The workbook is too large to read, or is damaged. Copy the cells that you need to a new one."
    try:
        result = subprocess.run(
            [sys.executable, "-P", WORKBOOK_WORKER, *arguments],
            input=data,
            capture_output=True,
            timeout=5 * limits.cpu_seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise FileFormatError(message) from None
    if result.returncode:
        raise FileFormatError(message)
    sheets: list[Worksheet] | str = msgspec.json.decode(result.stdout, type=list[Worksheet] | str)
    if isinstance(sheets, str):
        raise FileFormatError(sheets)
    return sheets
