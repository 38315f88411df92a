"""From a file's bytes to text with plain line ends."""

import codecs
import re
from pathlib import Path

from playground.data.limits import MAX_BYTES, check_bytes
from playground.engine.errors import InputError

MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
NOT_TEXT = {
    b"\x89PNG": "a picture", b"\xff\xd8\xff": "a picture", b"GIF8": "a picture",
    b"%PDF": "a PDF", b"\x1f\x8b": "a compressed file (unpack it first)", b"PAR1": "a Parquet file",
}  # fmt: skip


def read_bytes(path: Path) -> bytes:
    try:
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            # A pipe reports no size.
            content = file.read() if path.is_file() else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Could not read “{path}”: {error.strerror}.") from None
    check_bytes(len(content))
    return content


def decode(content: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding was a guess."""
    for start, kind in NOT_TEXT.items():
        if content.startswith(start):
            raise InputError(f"The file is {kind}, not a table.")
    notes, sample = [], content[:4096]
    known = encoding or next(
        (name for mark, name in MARKS.items() if sample.startswith(mark)), None
    )
    if known is None and sample.count(0) > len(sample) / 4:
        known = "utf-16-le" if sample[1::2].count(0) > sample[::2].count(0) else "utf-16-be"
    try:
        text = content.decode(known or "utf-8")
    except LookupError:
        raise InputError(f"There is no text encoding called “{encoding}”. Try cp1250.") from None
    except UnicodeError as error:
        if known:
            raise InputError(f"The file is not valid {known} text: {error}.") from None
        text = content.decode("cp1252", errors="replace")
        notes.append("The file is not UTF-8, so it was read as Windows-1252.")
    if len(re.findall(r"[\x01-\x08\x0e-\x19\ufffd]", text[:4096])) > max(2, len(sample) / 50):
        raise InputError(
            "The file is not text or a workbook, so it holds no table that can be read."
        )
    return tidy(text), notes


def tidy(text: str) -> str:
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "") if "\0" in text else text
