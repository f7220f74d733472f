"""The subprocess of `spreadsheets.read_workbook`. It imports nothing from the project, so that it starts quickly.

It reads a workbook from stdin and writes JSON to stdout: a list of sheets, or an error message.
"""

import io
import json
import sys
from datetime import datetime, time
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

type SheetData = tuple[str, list[tuple[int, list[str]]]]

ADVICE = "Copy the cells that you need to a new workbook, or save the sheet as CSV."


class LimitError(Exception):
    pass


def format_cell(value: object) -> str:
    """Format a value as its cell shows it. A workbook stores the ID 1001 as the float 1001.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def read_sheets(data: bytes, max_columns: int, max_cells: int, max_characters: int) -> list[SheetData]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets: list[SheetData] = []
    cell_count = character_count = 0
    for metadata in workbook.sheets_metadata:
        if metadata.typ != SheetTypeEnum.WorkSheet or metadata.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
        if sheet.start is None:
            continue
        cell_count += sheet.height * sheet.width
        if sheet.width > max_columns or cell_count > max_cells:
            raise LimitError(
                f"The workbook is too large: a sheet spans {sheet.height:,} rows and {sheet.width:,} columns. "
                f"The limits are {max_columns:,} columns, and {max_cells:,} cells in all. {ADVICE}"
            )
        rows = []
        for line, values in enumerate(sheet.to_python(), sheet.start[0] + 1):
            cells = [format_cell(value) for value in values]
            character_count += sum(map(len, cells))
            if character_count > max_characters:
                raise LimitError(f"The workbook is too large: it has over {max_characters:,} characters. {ADVICE}")
            if any(map(str.strip, cells)):
                rows.append((line, cells))
        if rows:
            sheets.append((metadata.name, rows))
    return sheets


def set_resource_limits(memory_bytes: int, cpu_seconds: int) -> None:
    """Only Linux enforces `RLIMIT_AS`. On other systems the parent's timeout is the only bound."""
    if sys.platform == "linux":
        import resource

        # What is already mapped varies by system: a locale archive alone can be over 200 MB.
        address_space = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + memory_bytes
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))


def main() -> None:
    max_columns, max_cells, max_characters, memory_bytes, cpu_seconds = map(int, sys.argv[1:])
    set_resource_limits(memory_bytes, cpu_seconds)
    result: list[SheetData] | str
    try:
        result = read_sheets(sys.stdin.buffer.read(), max_columns, max_cells, max_characters)
    except LimitError as error:
        result = str(error)
    except PasswordError:
        result = "The workbook has a password. Save a copy without one."
    except CalamineError as error:
        result = f"The file cannot be read as a workbook: {str(error)[:100]}. Save it again as .xlsx or CSV."
    sys.stdout.write(json.dumps(result))


if __name__ == "__main__":
    main()
