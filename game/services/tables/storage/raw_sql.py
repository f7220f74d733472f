"""Raw SQL, for the statements that run at every turn.

The ORM takes several times longer to compile one of these than the database takes to execute it.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cache
from itertools import chain
from typing import Any

import msgspec
from django.db import connection
from django.db.models import JSONField, Model


def select_rows(sql: str, values: Iterable[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, list(values))
        return list(cursor.fetchall())


def select_models[M: Model](model: type[M], where: str, values: Iterable[Any]) -> list[M]:
    """Equivalent to `model.objects.raw`, but caches the column converters that it looks up for every query."""
    sql, names, converters = _prepare_select(model)
    instances = []
    for row in map(list, select_rows(f"{sql} WHERE {where}", values)):
        for index, column, convert in converters:
            row[index] = convert(row[index], column, connection)
        instances.append(model.from_db(connection.alias, names, row))
    return instances


def insert_rows(target: str, rows: Sequence[Sequence[object]]) -> None:
    if rows:
        _execute_sql(
            f"INSERT INTO {target} VALUES {', '.join([build_placeholders(rows[0])] * len(rows))}", chain(*rows)
        )


def update_row(row: Model, fields: dict[str, Any], **expected: int) -> bool:
    """Write `fields` to `row` if its stored columns equal `expected`. Return whether it was updated."""
    where = {"id": row.pk, **expected}
    columns: list[Any] = [row._meta.get_field(name) for name in fields]
    assignments = ", ".join(f'"{field.column}" = %s' for field in columns)
    values = [field.get_db_prep_save(fields[field.attname], connection) for field in columns]
    sql = f"UPDATE {row._meta.db_table} SET {assignments} WHERE {' AND '.join(f'{name} = %s' for name in where)}"
    return bool(_execute_sql(sql, [*values, *where.values()]))


def copy_row[M: Model](row: M) -> M:
    """Copy `row` and deep-copy its JSON fields, so that `get_changed_fields` detects in-place mutations."""
    duplicate = copy(row)
    for name in _get_json_field_names(type(row)):
        # For JSON values, `to_builtins` is a much faster `deepcopy`.
        setattr(duplicate, name, msgspec.to_builtins(getattr(row, name)))
    return duplicate


def get_changed_fields(old: Model, new: Model) -> dict[str, Any]:
    """Return the fields of `new` that differ from those of `old`. `new` must come from `copy_row(old)`."""
    old_values = vars(old)
    return {name: value for name, value in vars(new).items() if name[0] != "_" and old_values[name] != value}


def build_placeholders(values: Sequence[object]) -> str:
    return f"({', '.join(['%s'] * len(values))})"


def _execute_sql(sql: str, values: Iterable[Any]) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, list(values))
        return int(cursor.rowcount)


@cache
def _get_json_field_names(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields if isinstance(field, JSONField)]


@cache
def _prepare_select(model: type[Model]) -> tuple[str, list[str], list[tuple[int, Any, Callable[..., Any]]]]:
    """Return the SELECT clause for `model`, its field names, and the converters that the ORM would use."""
    fields, table = model._meta.concrete_fields, model._meta.db_table
    columns = [field.get_col(table) for field in fields]
    converters = [
        (index, column, convert)
        for index, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    column_list = ", ".join(f'"{field.column}"' for field in fields)
    return f"SELECT {column_list} FROM {table}", [field.attname for field in fields], converters
