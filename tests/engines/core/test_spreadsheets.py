import io
import sys
import zipfile
from datetime import datetime

import pytest

from game.common.spreadsheets import (
    FileFormatError,
    SpreadsheetRow,
    WorkbookLimits,
    Worksheet,
    decode_text,
    parse_delimited,
    read_workbook,
)
from tests.workbooks import build_workbook

LIMITS = WorkbookLimits(cells=1000, characters=10_000, memory_bytes=128_000_000, cpu_seconds=2)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the memory limit.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_decoded_without_its_byte_order_mark_or_carriage_returns(encoding):
    assert decode_text("Inès Lefèvre\r\nBjörn Åberg\r".encode(encoding)) == "Inès Lefèvre\nBjörn Åberg\n"


def test_a_row_has_the_line_on_which_it_starts():
    assert list(parse_delimited('a,"b\nc"\n\n , \nd', ",")) == [
        SpreadsheetRow(1, ["a", "b\nc"]),
        SpreadsheetRow(5, ["d"]),
    ]


def test_a_workbook_gives_its_visible_cells_as_they_are_shown():
    rows = [[], [None, "007", 1001, 2.5, datetime(2026, 3, 1)]]  # noqa: DTZ001
    data = build_workbook(Old=[["x"]], Empty=[], Current=rows, hidden=["Old"])
    assert read_workbook(data, LIMITS) == [
        Worksheet("Current", [SpreadsheetRow(2, ["007", "1001", "2.5", "2026-03-01"])])
    ]


def test_an_opendocument_spreadsheet_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>Inès</text:p></table:table-cell>'
    table = f'<table:table table:name="Class"><table:table-row>{cell}</table:table-row></table:table>'
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    assert read_workbook(output.getvalue(), LIMITS) == [Worksheet("Class", [SpreadsheetRow(1, ["Inès"])])]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"A1": "a", "J500": "b"}, "spans 500 rows and 10 columns"),
        ({"A1": "a" * 6000, "A2": "a" * 6000}, "over 10,000 characters"),
        ({"A1": "a", "XFD1048576": "b"}, "Cell limit exceeded"),
        pytest.param({"A1": "a", "CV300000": "b"}, "too large", marks=linux_only),
    ],
)
def test_a_workbook_over_a_limit_is_refused(cells, message):
    with pytest.raises(FileFormatError, match=message):
        read_workbook(build_workbook(Sheet=cells), LIMITS)


@linux_only
def test_a_workbook_that_inflates_past_the_memory_limit_is_refused():
    original = zipfile.ZipFile(io.BytesIO(build_workbook(Sheet=[["MARKER"]])))
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as inflated:
        for name in original.namelist():
            inflated.writestr(name, original.read(name).replace(b"MARKER", b"a" * 70_000_000))
    with pytest.raises(FileFormatError, match="too large to read"):
        read_workbook(output.getvalue(), LIMITS._replace(characters=10**9))
