"""Excel and OpenDocument workbooks."""

import re
import zipfile
from io import BytesIO
from typing import Any

from playground.data.limits import check_bytes, check_shape
from playground.data.reading.outline import Row
from playground.engine.errors import InputError, unknown

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
DAMAGED = "The workbook is damaged, protected by a password, or not a workbook."


def is_workbook(content: bytes) -> bool:
    return content.startswith(SIGNATURES)


def _check_size(content: bytes) -> None:
    """Before the library sees it, as that fills the whole rectangle around a sheet's cells."""
    if not content.startswith(SIGNATURES[0]):
        return
    with zipfile.ZipFile(BytesIO(content)) as archive:
        check_bytes(sum(entry.file_size for entry in archive.infolist()), unpacked=True)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                sheet = archive.read(name)
                rows = [int(n) for n in re.findall(rb'<(?:\w+:)?row [^>]*?r="(\d{1,9})"', sheet)]
                letters = set(re.findall(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})\d+"[^>/]*>', sheet))
                columns = [
                    sum((c - 64) * 26**i for i, c in enumerate(each[::-1])) for each in letters
                ]
                if rows and columns and max(rows) * max(columns) > 40_000_000:
                    check_shape(max(rows), max(columns))


def read_sheet(content: bytes, sheet: str | None) -> tuple[list[Row], str, list[str]]:
    """The rows of the named or the first sheet, its name, and the names of all."""
    from python_calamine import CalamineWorkbook

    try:
        _check_size(content)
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
    return [row for row in rows if "".join(row.cells).strip()], chosen.name, names


def cell_text(value: Any) -> str:
    """A typed value as text that has only one reading."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # One more zero keeps 1.234 from looking like a thousand and more.
        return text + "0" if re.fullmatch(r"-?\d{1,3}\.\d{3}", text) else text
    return "" if value is None else str(value)
