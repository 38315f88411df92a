"""Setting the document's query, from typed text, from fields or from a place on the canvas."""

from dataclasses import replace

import numpy as np

from playground.data.dataset import Column
from playground.data.editing import rows_of, typical_value
from playground.data.roles import fitted_features
from playground.demos.core.query import checked_entries, entry
from playground.document.state import Document
from playground.engine.base import Array, Task
from playground.engine.errors import InputError, unknown
from playground.figure.annotations import Entries
from playground.figure.text import count, listing


def query_columns(document: Document) -> list[Column]:
    """The features that a query gives. There are none without a table of points."""
    table = document.dataset
    if table is None or document.task is Task.OTHER:
        return []
    return [table.column(name) for name in fitted_features(table, document.task)]


def with_query(document: Document, entries: Entries) -> Document:
    """No entries remove the query."""
    return replace(document, query=entries and checked_entries(query_columns(document), entries))


def without_stale_query(document: Document) -> Document:
    """Keep only what the present features use of it, if it has them all."""
    try:
        return with_query(document, document.query)
    except InputError:
        return replace(document, query=())


def with_typed_query(document: Document, text: str) -> Document:
    """From the features' values in their order, `3, 7`, or by name, `wind=strong, …`."""
    text = text.strip()
    if not text:
        return with_query(document, ())
    columns = query_columns(document)
    if not columns:
        raise InputError(f"A query is a row of a table, and {document.demo.id} is given no table.")
    levels = {level for column in columns for level in column.levels}
    if text.startswith("(") and text.endswith(")") and text not in levels:
        text = text[1:-1]
    separator = next((sign for sign in "\t;," if sign in text), None)
    is_one = separator is None and len(columns) == 1
    parts = [text] if is_one else [part.strip() for part in text.split(separator)]
    names = [column.name for column in columns]
    if any("=" in part and part not in levels for part in parts):
        return with_query(document, _by_name(names, parts))
    if len(parts) != len(names):
        raise InputError(
            f"The query has {count(len(parts), 'value')}, and the model has "
            f"{count(len(names), 'feature')}: {listing(names, 8)}."
        )
    return with_query(document, tuple(zip(names, parts, strict=True)))


def _by_name(names: list[str], parts: list[str]) -> Entries:
    folded = {name.casefold(): name for name in names}
    given: dict[str, str] = {}
    for part in parts:
        typed, equals, value = (each.strip() for each in part.partition("="))
        if not equals:
            raise InputError(f"Write each entry of the query as NAME=VALUE, not “{part[:40]}”.")
        name = typed if typed in names else folded.get(typed.casefold())
        if name is None:
            raise unknown("feature", typed, names)
        if name in given:
            raise InputError(f"The query gives “{name}” twice.")
        given[name] = value
    return tuple(given.items())


def with_query_at(document: Document, xy: Array, pixel: Array, row_id: int | None) -> Document:
    """The row of the point there, or else this place, with no more digits than a pixel has."""
    table = document.dataset
    if table is None or (table.projected and row_id is None):
        return document
    rows = None if row_id is None else rows_of(table, np.array([row_id]))
    if rows is not None and not len(rows):  # the picture is of earlier points
        return document
    entries = []
    for column in query_columns(document):
        value = np.nan if rows is None else column.values[rows[0]]
        if row_id is None and column.name in table.shown:
            axis = table.shown.index(column.name)
            value = round(float(xy[axis]), -int(np.ceil(np.log10(abs(pixel[axis])))))
            if not column.numeric:
                value = np.clip(round(xy[axis]), 0, len(column.levels) - 1)
        entries.append(entry(column, typical_value(column) if np.isnan(value) else value))
    return with_query(document, tuple(entries))
