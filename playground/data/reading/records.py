"""JSON: a list of records or of rows, one record a line, or an object of columns."""

import json
import re
from typing import Any

from playground.data.dataset import Dataset
from playground.data.limits import check_shape
from playground.data.reading.assemble import finished, table_of_rows, unique_names
from playground.data.reading.cells import blank
from playground.data.reading.columns import ColumnReader
from playground.data.reading.options import Progress, ReadOptions
from playground.data.reading.outline import Row
from playground.data.reading.workbooks import cell_text
from playground.engine.errors import InputError

NOT_A_TABLE = 'The JSON is not a table. It should be a list of records: [{"x": 1, "y": 2}, …].'


# Comments above it, or the fence of a block of code, as when it was copied from a page.
_ABOVE = re.compile(r"(?:[ \t]*(?:(?:#|//|```).*)?\n){0,30}")


def _start(text: str) -> int:
    found = _ABOVE.match(text)
    return found.end() if found else 0


def is_json(head: str) -> bool:
    start = "".join(head[_start(head) :][:200].split())
    return start.startswith(('{"', "[{", "[[", "[]", "{}"))


def _parse(text: str) -> list[Any]:
    """Every value in the text, one after another."""
    decoder, position = json.JSONDecoder(), _start(text)
    values: list[Any] = []
    try:
        while True:
            while text[position : position + 1].isspace():
                position += 1
            if text[position : position + 3] in ("", "```"):
                return values
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON breaks at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            "The JSON is nested too deeply, or has a number too long to read."
        ) from None


def _records(value: Any) -> list[Any]:
    """From the shapes that people and pandas write."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        raise InputError(NOT_A_TABLE)
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    tables = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if value and all(isinstance(column, list) for column in value.values()):
        if len({len(column) for column in value.values()}) > 1:
            raise InputError("The JSON's columns are not equally long.")
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if value and all(isinstance(column, dict) for column in value.values()):
        if all(key.isdecimal() for key in value):
            return list(value.values())
        keys = dict.fromkeys(key for column in value.values() for key in column)
        check_shape(len(keys), len(value))
        return [{name: column.get(key) for name, column in value.items()} for key in keys]
    return [value]


def _flat(record: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, str]:
    if depth > 8:
        raise InputError("The JSON is nested too deeply to be a table.")
    flat: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict | list):
            inner = (
                value if isinstance(value, dict) else {str(i): v for i, v in enumerate(value, 1)}
            )
            flat |= _flat(inner, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = cell_text(value)
    return flat


def read_json(text: str, options: ReadOptions, progress: Progress) -> Dataset:
    values = _parse(text)
    records = _records(values[0]) if len(values) == 1 else values
    check_shape(len(records) - 1, 1)
    progress(0.3)
    if records and all(isinstance(record, list) for record in records):
        rows = [Row(number, [*map(cell_text, row)]) for number, row in enumerate(records, 1)]
        return table_of_rows([row for row in rows if not blank(row.cells)], options, progress)
    if not all(isinstance(record, dict) for record in records):
        raise InputError(NOT_A_TABLE)
    flats = [_flat(record) for record in records]
    header = list(dict.fromkeys(key for flat in flats for key in flat))
    check_shape(len(flats), len(header))
    reader, columns = ColumnReader(options, range(1, len(flats) + 1)), []
    reader.learn_decimal([cell for flat in flats[:200] for cell in flat.values()])
    for key, name in zip(header, unique_names(header), strict=True):
        columns.append(reader.read(name, [flat.get(key, "") for flat in flats]))
        progress(0.4 + 0.6 * len(columns) / len(header))
    return finished(columns, header, reader.notes, options)
