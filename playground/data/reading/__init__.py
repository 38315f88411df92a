"""The one reader: files and pasted text, as people really have them.

The format is told from the content. `read` gives a table, and `read_cells` the same content as rows
of text, from which baskets and distances are made.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from playground.data.dataset import Dataset
from playground.data.input import Origin
from playground.data.limits import check_bytes
from playground.data.reading import arff, arrays, delimited, libsvm, records, unpacked, workbooks
from playground.data.reading.cells import clean
from playground.data.reading.exported import with_exported_roles
from playground.data.reading.options import AUTOMATIC, Progress, ReadOptions, no_progress
from playground.data.reading.orange import table_of_grid
from playground.data.reading.outline import Row
from playground.data.reading.text import decode, read_bytes, tidy
from playground.engine.errors import InputError

Source = Path | str  # a file, or text that was pasted


@dataclass(frozen=True)
class Reading:
    table: Dataset
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cells:
    rows: list[list[str]]  # not blank, and of any lengths
    headed: bool | None  # whether the first row is a header, if the format or the user says


@dataclass(frozen=True)
class _Content:
    """A table if the format declares its columns; otherwise a grid, or delimited text."""

    body: Dataset | list[Row] | str
    notes: tuple[str, ...] = ()
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


def origin_of(source: Source) -> Origin:
    return Origin("imported", clean(source.name) if isinstance(source, Path) else "Pasted table")


def is_packed(start: bytes) -> bool:
    """Whether a file that starts so is binary, and may hold far more than its size suggests."""
    return start.startswith((unpacked.GZIP, *workbooks.SIGNATURES, *arrays.SIGNATURES))


def read(
    source: Source, options: ReadOptions = AUTOMATIC, progress: Progress = no_progress
) -> Reading:
    """A column that cannot be read becomes text, and keeps its question for when it is used."""
    content = _content(source, options, progress)
    table = content.body
    if isinstance(table, str):
        table = delimited.read_delimited(table, options, progress)
    elif isinstance(table, list):
        table = table_of_grid(table, options, progress)
    table = replace(table, origin=origin_of(source), notes=(*content.notes, *table.notes))
    return Reading(with_exported_roles(table, options.keep), content.sheet, content.sheets)


def read_table(source: Source, options: ReadOptions = AUTOMATIC) -> Dataset:
    """For a caller that uses every column."""
    table = read(source, options).table
    table.check_readable(table.names)
    return table


def options_like(first: Dataset, options: ReadOptions = AUTOMATIC) -> ReadOptions:
    """How to read a second file by the rules of the first."""
    return replace(options, like=replace(first, to_predict=None), keep=tuple(first.names))


def read_cells(source: Source, options: ReadOptions = AUTOMATIC) -> Cells:
    body = _content(source, options, no_progress).body
    if isinstance(body, Dataset):
        body.check_readable(body.names)
        columns = [[c.name, *map(c.text, range(len(body)))] for c in body.columns]
        names = [["", *body.row_names]] if body.row_names else []
        return Cells([list(row) for row in zip(*names, *columns, strict=True)], True)
    if isinstance(body, str):
        lines = delimited.lines_of(body)
        body = list(delimited.split_rows(lines, delimited.sniff(lines, options, ragged=True)))
    headed = None if options.header is None else options.header == "yes"
    return Cells([[clean(cell) for cell in row.cells] for row in body], headed)


def _content(source: Source, options: ReadOptions, progress: Progress) -> _Content:
    content = unpacked.gunzipped(read_bytes(source)) if isinstance(source, Path) else b""
    holds_arrays = arrays.holds_arrays(content)
    if workbooks.is_workbook(content) and not holds_arrays:
        rows, sheet, sheets = workbooks.read_sheet(content, options.sheet)
        progress(0.4)
        others = ", ".join(f"“{name}”" for name in sheets if name != sheet)
        note = f"This is sheet “{sheet}”. The workbook also has {others}."
        return _Content(rows, (note,) if others and not options.sheet else (), sheet, tuple(sheets))
    if options.sheet is not None and options.like is None:
        raise InputError("Only a workbook has sheets, and this file is not one.")
    if holds_arrays:
        return _Content(arrays.read_arrays(content, options))
    text, notes = (
        (tidy(source), []) if isinstance(source, str) else decode(content, options.encoding)
    )
    check_bytes(len(text))
    return _Content(_from_text(text, options, progress), tuple(notes))


def _from_text(text: str, options: ReadOptions, progress: Progress) -> Dataset | list[Row] | str:
    head = text[:200_000]
    if not head.strip():
        raise InputError("The file is empty.")
    if head.lstrip()[:15].lower().startswith(("<?xml", "<html", "<!doctype", "<svg")):
        raise InputError("The file is a web page or XML, not a table. Save the table as CSV.")
    if records.is_json(head):
        return records.read_json(text, options, progress)
    if arff.is_arff(head):
        return arff.read_arff(text, options, progress)
    return libsvm.read_libsvm(text, options, progress) if libsvm.is_libsvm(head) else text
