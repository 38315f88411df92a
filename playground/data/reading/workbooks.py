"""Excel and OpenDocument workbooks."""

import re
from contextlib import suppress
from datetime import timedelta
from io import BytesIO
from typing import Any

from playground.data.limits import check_shape
from playground.data.reading.cells import blank
from playground.data.reading.outline import Row
from playground.data.reading.unpacked import check_unpacked
from playground.engine.errors import InputError, unknown

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
DAMAGED = "The workbook is damaged, protected by a password, or not a workbook."


def is_workbook(content: bytes) -> bool:
    return content.startswith(SIGNATURES)


def read_sheet(content: bytes, sheet: str | None) -> tuple[list[Row], str, list[str]]:
    """The rows of the named sheet or the first with a table, its name, and the names of all."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(SIGNATURES[0]):
            check_unpacked(content)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        names = list(book.sheet_names)
        wanted = [name for name in names if sheet is None or name.casefold() == sheet.casefold()]
        if not wanted:
            raise unknown("sheet", sheet or "", names)
        visible = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
        chosen = None
        for name in sorted(wanted, key=lambda name: name not in visible):
            each = book.get_sheet_by_name(name)
            if _holds_table(each) and (name in visible or chosen is None):
                chosen = each
                break
            if each.height and chosen is None:
                chosen = each
        if chosen is None:
            raise InputError("The sheet is empty." if sheet else "The workbook is empty.")
        check_shape(chosen.height - 100, chosen.width)
        first, grid = (chosen.start or (0, 0))[0] + 1, chosen.to_python(skip_empty_area=True)
        with suppress(CalamineError):  # it cannot list an OpenDocument sheet's merged cells
            _fill_merged(grid, chosen.merged_cell_ranges or [], chosen.start or (0, 0))
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the library is not an Exception
        raise InputError(f"{DAMAGED} ({error})") from None
    rows = [
        Row(number, [cell_text(value) for value in row]) for number, row in enumerate(grid, first)
    ]
    return [row for row in rows if not blank(row.cells)], chosen.name, names


def _holds_table(sheet: Any) -> bool:
    """A line of text, or a column of them, is a read-me."""
    if sheet.height < 2 or sheet.width > 1:
        return bool(sheet.height >= 2)
    return any(isinstance(row[0], int | float) for row in sheet.to_python(nrows=20) if row)


def _fill_merged(grid: list[list[Any]], ranges: list[Any], corner: tuple[int, int]) -> None:
    """A cell that is merged over several rows holds for each of them."""
    for (top, left), (bottom, right) in ranges:
        rows, column = grid[max(0, top - corner[0]) : bottom - corner[0] + 1], left - corner[1]
        # One that spans columns too is a title.
        if left == right and rows and 0 <= column < len(rows[0]):
            for row in rows[1:]:
                row[column] = rows[0][column]


def cell_text(value: Any) -> str:
    """A typed value as text that has only one reading."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # One more zero keeps 1.234 from looking like a thousand and more.
        return text + "0" if re.fullmatch(r"-?\d{1,3}\.\d{3}", text) else text
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
