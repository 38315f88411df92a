"""How large a compressed file would become, judged before it is unpacked.

The library for workbooks fills the whole rectangle around a sheet's cells, and copies a text into
every cell that repeats or refers to it. So a file of a kilobyte could take all of the memory.
"""

import gzip
import re
import zipfile
import zlib
from io import BytesIO

from playground.data.limits import MAX_BYTES, MAX_CELLS, check_bytes, check_shape
from playground.engine.errors import InputError

GZIP = b"\x1f\x8b"
PIECE = 1 << 20  # bytes


def gunzipped(content: bytes) -> bytes:
    """Anything but a .gz stays as it is. Its stated size may be false, so that is counted."""
    if not content.startswith(GZIP):
        return content
    try:
        with gzip.open(BytesIO(content)) as file:
            while file.read(PIECE):
                check_bytes(file.tell(), unpacked=True)
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error):
        raise InputError("The compressed file is damaged or cut short.") from None


def check_unpacked(content: bytes) -> None:
    with zipfile.ZipFile(BytesIO(content)) as archive:
        check_bytes(sum(entry.file_size for entry in archive.infolist()), unpacked=True)
        names = archive.namelist()
        texts = b"".join(archive.read(name) for name in names if name.endswith("Strings.xml"))
        lengths = list(map(len, re.split(rb"<(?:\w+:)?si\b", texts)[1:]))
        for name in names:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                _check_excel(archive.read(name), lengths)
            elif name == "content.xml":
                _check_open_document(archive.read(name))


def _check_rectangle(rows: int, columns: int) -> None:
    """With room to spare, since empty rows and columns will be left out."""
    if rows * columns > 2 * MAX_CELLS:
        check_shape(rows, columns)


def _check_excel(sheet: bytes, text_lengths: list[int]) -> None:
    rows = [int(n) for n in re.findall(rb'<(?:\w+:)?row [^<>]*?r="(\d{1,9})"', sheet)]
    letters = set(re.findall(rb'<(?:\w+:)?c [^<>]*?r="([A-Z]{1,3})\d+"[^<>/]*>', sheet))
    columns = [sum((c - 64) * 26**i for i, c in enumerate(each[::-1])) for each in letters]
    _check_rectangle(max(rows, default=0), max(columns, default=0))
    if max(text_lengths, default=0) * sheet.count(b't="s"') > MAX_BYTES:
        used = map(int, re.findall(rb't="s"[^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<', sheet))
        check_bytes(sum(text_lengths[i] for i in used if i < len(text_lengths)), unpacked=True)


def _repeats(element: bytes) -> int:
    found = re.match(rb"[^>]*?-repeated=.(\d{1,30})", element)
    return int(found[1]) if found else 1


def _check_open_document(content: bytes) -> None:
    """Sheets end in a million repeats of an empty row, which cost nothing."""
    size = sum(map(int, re.findall(rb"text:c=.(\d{1,30})", content)))  # runs of spaces
    for sheet in re.split(rb"<table:table[\s>]", content):
        height = rows = columns = 0
        for row in re.split(rb"<table:table-row\b", sheet)[1:]:
            height, width, copies = height + _repeats(row), 0, _repeats(row)
            for cell in re.split(rb"<table:(?:covered-)?table-cell\b", row)[1:]:
                width += _repeats(cell)
                if b"value" in cell:
                    rows, columns = height, max(columns, width)
                    size += copies * _repeats(cell) * len(cell)
        _check_rectangle(rows, columns)
    check_bytes(size, unpacked=True)
