"""From rows of cells to a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from playground.data.dataset import Column, Dataset
from playground.data.limits import check_shape
from playground.data.reading import cells
from playground.data.reading.columns import ColumnReader
from playground.data.reading.options import Progress, ReadOptions, no_progress
from playground.data.reading.outline import Outline, Row, footer, outline
from playground.data.roles import TARGET_NAMES
from playground.engine.errors import InputError

INDEX_NAMES = ("id", "index", "row", "rownames", "row.names", "unnamed: 0", "#")
EMPTY = "The file has no rows of data."


def unique_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = base = cells.unguard(cells.clean(cell)) or f"column {position}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


def header_of(found: Outline) -> list[str]:
    """A cell for each column, empty where the file gives none."""
    header = found.header or [""] * found.width
    # R leaves out the header's cell over the row names.
    return ["", *header] if len(header) == found.width - 1 else header


def table_of_rows(
    rows: list[Row], options: ReadOptions, progress: Progress = no_progress, european: bool = False
) -> Dataset:
    """`rows` has no blank ones. In a `european` file, 1.234 may well be a thousand and more."""
    if not rows:
        raise InputError("The file is empty.")
    found = outline(rows, options)
    cut, notes = footer(rows[found.start :], found)
    body, header = rows[found.start : len(rows) - cut], header_of(found)
    if not body:
        raise InputError(EMPTY)
    if found.header and len(header) == found.width and len(found.header) < found.width:
        header = header if any(row.cells[-1].strip() for row in body) else [*found.header, ""]
    width, short = max(found.width, len(header)), []
    check_shape(len(body), width)
    for row in body:
        if len(row.cells) != width:
            if any(cell.strip() for cell in row.cells[width:]):
                raise InputError(
                    f"Row {row.number} has {len(row.cells)} cells, and the table has {width} "
                    "columns. Put quotes around any cell that holds the separator."
                )
            short += [row.number] * (len(row.cells) < found.width)
            row.cells[:] = (row.cells + [""] * width)[:width]
    if short:
        which = f"Row {short[0]}" + (f" and {len(short) - 1:,} more" if short[1:] else "")
        notes.append(f"{which} ended early. The cells that are not there count as missing.")

    reader = ColumnReader(options, [row.number for row in body], point_by_default=not european)
    step = len(body) * width // 20_000 + 1
    reader.learn_decimal([cell for row in body[::step] for cell in row.cells])
    header, columns = [*header, *[""] * width][:width], []
    for index, name in enumerate(unique_names(header)):
        columns.append(reader.read(name, [row.cells[index] for row in body]))
        progress(0.4 + 0.6 * index / width)
    return finished(
        columns, header if found.header else None, [*found.notes, *notes, *reader.notes], options
    )


def finished(
    columns: list[Column],
    header: list[str] | None,
    notes: list[str],
    options: ReadOptions,
    target: str | None = None,
) -> Dataset:
    """The table without empty columns, and with its first as row names if that is what it is."""
    if not columns or not len(columns[0].values):
        raise InputError(EMPTY)
    given = header or [""] * len(columns)
    empty = [bool(np.isnan(column.values).all()) for column in columns]
    if all(empty):
        raise InputError(EMPTY)
    if named := [
        c.name for c, cell, gone in zip(columns, given, empty, strict=True) if gone and cell
    ]:
        notes = [
            *notes,
            f"Left out for having no values: {', '.join(f'“{n}”' for n in named[:5])}.",
        ]
    first_cell = given[empty.index(False)]
    columns = [column for column, gone in zip(columns, empty, strict=True) if not gone]
    first = columns[0]
    row_names: tuple[str, ...] = ()
    wanted = [name.casefold() for name in (*options.keep, *TARGET_NAMES, target or "")]
    if len(columns) > 1 and first.name.casefold() not in wanted:
        distinct = (
            len(np.unique(first.values)) == len(first.values) and np.isfinite(first.values).all()
        )
        unnamed = header is not None and not first_cell and (first.values % 1 == 0).all()
        indexes = unnamed or first_cell.casefold() in INDEX_NAMES
        names_rows = distinct and (indexes or (not first.numeric and len(first.values) > 2))
        if names_rows or first.type == "text":
            row_names, columns = tuple(map(first.text, range(len(first.values)))), columns[1:]
            notes = [
                *notes,
                f"The first column{f', “{first.name}”,' if first_cell else ''} names the rows.",
            ]
    if not any(column.name == target for column in columns):
        target = None
    return replace(Dataset.of(columns, target), row_names=row_names, notes=tuple(notes))
