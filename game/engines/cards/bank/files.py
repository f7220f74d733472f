"""Reading a bank from CSV, a workbook, JSON or JSON Lines, as spreadsheets and editors save them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath

from game.common import spreadsheets
from game.common.formatting import UNPRINTABLE
from game.common.structs import to_json
from game.engines.cards.bank.rules import Bank, Rule
from game.engines.cards.judge.language import RuleCodeError, RuleProgram, translate_rule
from game.engines.cards.judge.secret import iter_opening_errors
from game.engines.core.replies import quote_value

type LocatedRows = Iterator[tuple[str, object]]
"""Pairs of a row's location in the file, such as "line 3", and its content."""

COLUMNS = ("rule_id", "code", "family", "label", "split")
REQUIRED_COLUMNS = COLUMNS[:2]
MAX_REPORTED_ERRORS = 10
NO_HEADER_MESSAGE = "No row has the headings rule_id and code."
WORKBOOK_LIMITS = spreadsheets.WorkbookLimits(
    cells=2_000_000, characters=50_000_000, memory_bytes=1_000_000_000, cpu_seconds=30
)


class BankError(spreadsheets.FileFormatError):
    """A bank that cannot be used. Its message has a line for each error, with its location and cause."""


def parse_bank(data: bytes, file_name: str, *, deal: bool = False) -> Bank:
    """Parse a bank in the format that its file name implies, or raise `BankError`. For `deal`, see `build_bank`."""
    try:
        return build_bank(read_rows(data, file_name), deal=deal)
    except spreadsheets.FileFormatError as error:
        raise BankError(str(error)) from None


def read_rows(data: bytes, file_name: str) -> LocatedRows:
    """Read a file's rows for `build_bank`. An id like `001` stays a string. Iterating may raise `FileFormatError`."""
    if spreadsheets.is_workbook(data, file_name):
        return _read_workbook_rows(data)
    suffix = PurePath(file_name).suffix.lower()
    if suffix not in READERS:
        raise BankError(f"The file's name must end in one of {', '.join(SUFFIXES)}.")
    if not (text := spreadsheets.decode_text(data)).strip():
        raise BankError("The file is empty.")
    return READERS[suffix](text)


def serialize_upload(data: bytes, file_name: str) -> tuple[int, str]:
    """Parse an upload and deal each of its rules. Return the rule count and the JSON to store."""
    rules = parse_bank(data, file_name, deal=True).rules
    return len(rules), to_json(rules)


def build_bank(rows: Iterable[tuple[str, object]], *, deal: bool = False) -> Bank:
    """Check each row's columns and syntax. With `deal`, also run each rule on the first few cards of a game."""
    rules, errors = [], []
    locations: dict[str, str] = {}
    programs: dict[str, RuleProgram] = {}
    for location, row in rows:
        try:
            rule = _parse_rule(row)
            if rule.rule_id in locations:
                raise BankError(f"rule_id {quote_value(rule.rule_id)} is already used at {locations[rule.rule_id]}.")
            locations[rule.rule_id] = location
            programs[rule.rule_id] = translate_rule(rule.code)
            rules.append(rule)
        except RuleCodeError as error:
            errors.append(f"{location}: the code is refused. {error}")
        except BankError as error:
            errors.append(f"{location}: {error}")
    if len(errors) > MAX_REPORTED_ERRORS:
        errors[MAX_REPORTED_ERRORS:] = [f"…and {len(errors) - MAX_REPORTED_ERRORS:,} more."]
    if deal and not errors:
        errors = list(_iter_deal_errors(programs, locations))
    if errors or not rules:
        raise BankError("\n".join(errors) or "The bank has no rules.")
    return Bank(rules)


def _iter_deal_errors(programs: Mapping[str, RuleProgram], locations: Mapping[str, str]) -> Iterator[str]:
    """Yield an error for each of the first `MAX_REPORTED_ERRORS` rules that cannot be dealt.

    The rest are not run, because detecting a non-terminating rule is slow.
    """
    error_count = 0
    for rule_id, error_message in zip(programs, iter_opening_errors(list(programs.values())), strict=True):
        if not error_message:
            continue
        if error_count == MAX_REPORTED_ERRORS:
            yield "…and more."
            return
        error_count += 1
        yield f"{locations[rule_id]}: {quote_value(rule_id)} cannot be dealt. {error_message}"


def _parse_rule(row: object) -> Rule:
    if not isinstance(row, Mapping):
        raise BankError(f"a rule must be an object with rule_id and code, not {quote_value(row)}.")
    cells: dict[str, str] = {}
    for heading, value in row.items():
        if (column := _match_column(heading)) and value is not None:
            if not isinstance(value, str | int) or isinstance(value, bool):
                raise BankError(f"{column} must be text, not {quote_value(value)}.")
            text = UNPRINTABLE.sub("", str(value))
            if stripped := text.strip():
                # The first line of indented code must keep its indent.
                cells[column] = text.rstrip() if column == "code" and "\n" in stripped else stripped
    if missing_columns := [column for column in REQUIRED_COLUMNS if column not in cells]:
        raise BankError(f"there is no {' or '.join(missing_columns)}.")
    return Rule(**{column: text.lower() if column in ("family", "split") else text for column, text in cells.items()})


def _match_column(heading: str) -> str | None:
    """Match a heading such as `Rule ID` or `ruleId` to its column."""
    normalized = spreadsheets.normalize_heading(heading)
    return next((column for column in COLUMNS if column.replace("_", "") == normalized), None)


def _read_csv_rows(text: str) -> LocatedRows:
    for delimiter in spreadsheets.DELIMITERS:
        if header := _find_header(spreadsheets.sample_rows(text, delimiter)):
            return _read_records(spreadsheets.parse_delimited(text, delimiter), header, "line")
    raise BankError(NO_HEADER_MESSAGE)


def _read_workbook_rows(data: bytes) -> LocatedRows:
    """Read every sheet that has the required headings."""
    sheets = spreadsheets.read_workbook(data, WORKBOOK_LIMITS)
    tables = [(sheet, header) for sheet in sheets if (header := _find_header(sheet.rows))]
    if not tables:
        raise BankError(NO_HEADER_MESSAGE)
    for sheet, header in tables:
        yield from _read_records(sheet.rows, header, f"sheet {quote_value(sheet.name)}, row")


def _find_header(rows: Sequence[spreadsheets.SpreadsheetRow]) -> spreadsheets.SpreadsheetRow | None:
    candidates = rows[: spreadsheets.HEADER_SEARCH_ROWS]
    return next((row for row in candidates if set(REQUIRED_COLUMNS) <= set(map(_match_column, row.cells))), None)


def _read_records(
    rows: Iterable[spreadsheets.SpreadsheetRow], header: spreadsheets.SpreadsheetRow, location_prefix: str
) -> LocatedRows:
    """Yield each row below `header` as a mapping from column to cell, skipping repeats of the header."""
    indexes: dict[str, int] = {}
    for index, heading in enumerate(header.cells):
        if (column := _match_column(heading)) and indexes.setdefault(column, index) != index:
            raise BankError(f"{location_prefix} {header.line}: two columns are headed {column}.")
    for line, cells in rows:
        if line <= header.line:
            continue
        location = f"{location_prefix} {line}"
        if any(map(str.strip, cells[len(header.cells) :])):
            raise BankError(f"{location}: there are more cells than headings. Quote text that contains the delimiter.")
        record = {column: cells[index] for column, index in indexes.items() if index < len(cells)}
        if any(_match_column(record.get(column, "")) != column for column in REQUIRED_COLUMNS):
            yield location, record


def read_jsonl_rows(text: str) -> LocatedRows:
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"line {line_number}", _parse_json(line, line_number)


def _read_json_rows(text: str) -> LocatedRows:
    document = _parse_json(text, 1)
    if isinstance(document, dict) and len(lists := [v for v in document.values() if isinstance(v, list)]) == 1:
        document = lists[0]
    if not isinstance(document, list):
        raise BankError('A JSON bank is a list of rules: [{"rule_id": "…", "code": "…"}, …].')
    for rule_number, row in enumerate(document, 1):
        yield f"rule {rule_number}", row


def _parse_json(text: str, first_line: int) -> object:
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        excerpt = quote_value(text[max(0, error.pos - 10) : error.pos + 10])
        raise BankError(
            f"line {first_line + error.lineno - 1}: this is not JSON: {error.msg} near {excerpt}. "
            "A .json file holds one list, and a .jsonl file an object on each line, with no comments or spare commas."
        ) from None
    except RecursionError:
        raise BankError(f"line {first_line}: the JSON is nested too deeply.") from None


READERS = {
    ".csv": _read_csv_rows,
    ".tsv": _read_csv_rows,
    ".json": _read_json_rows,
    ".jsonl": read_jsonl_rows,
    ".ndjson": read_jsonl_rows,
}
SUFFIXES = (*READERS, *spreadsheets.WORKBOOK_SUFFIXES)
