"""Excel and OpenDocument workbooks."""

import re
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
    """The rows of the named or the first sheet, its name, and the names of all."""
    from python_calamine import CalamineWorkbook

    try:
        if content.startswith(SIGNATURES[0]):
            check_unpacked(content)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        names = list(book.sheet_names)
        wanted = [name for name in names if sheet is None or name.casefold() == sheet.casefold()]
        if not wanted:
            raise unknown("sheet", sheet or "", names)
        sheets = (book.get_sheet_by_name(name) for name in wanted)
        chosen = next((each for each in sheets if each.height), None)
        if chosen is None:
            raise InputError("The sheet is empty." if sheet else "The workbook is empty.")
        check_shape(chosen.height - 100, chosen.width)
        first, grid = (chosen.start or (0, 0))[0] + 1, chosen.to_python(skip_empty_area=True)
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the library is not an Exception
        raise InputError(f"{DAMAGED} ({error})") from None
    rows = [
        Row(number, [cell_text(value) for value in row]) for number, row in enumerate(grid, first)
    ]
    return [row for row in rows if not blank(row.cells)], chosen.name, names


def cell_text(value: Any) -> str:
    """A typed value as text that has only one reading."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # One more zero keeps 1.234 from looking like a thousand and more.
        return text + "0" if re.fullmatch(r"-?\d{1,3}\.\d{3}", text) else text
    return "" if value is None else str(value)
