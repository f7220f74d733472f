"""Workbooks for the tests of rosters and banks."""

import io

import openpyxl


def build_workbook(hidden=(), **sheets):
    """Return an .xlsx file. Each sheet is a list of rows, or a mapping from cell reference to value."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, content in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        if isinstance(content, dict):
            for reference, value in content.items():
                sheet[reference] = value
        else:
            for row in content:
                sheet.append(row)
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()
