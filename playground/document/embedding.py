"""A document carried inside an exported PNG or SVG."""

import base64
import binascii
import re
import struct
import zlib
from dataclasses import replace

from playground.data.limits import MAX_BYTES
from playground.document import files
from playground.document.state import Document, View
from playground.engine.errors import InputError

PNG = b"\x89PNG\r\n\x1a\n"
# A compressed text chunk: its keyword, a terminator, and 0 for deflate.
KEYWORD = b"ml-playground\0\0"
OPENING = b'<metadata id="ml-playground">'
DAMAGED = "The document inside this picture is damaged."


def embeds_by_default(document: Document) -> bool:
    """A table of the user's own may be private."""
    return document.input is None or document.input.origin.kind != "imported"


def embed(picture: bytes, document: Document, view: View) -> bytes:
    """Only what the picture shows goes in: not the shelved inputs."""
    packed = zlib.compress(files.dumps(replace(document, shelved=(), remembered={}), view).encode())
    if picture.startswith(PNG):
        chunk = b"zTXt" + KEYWORD + packed
        chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        return picture[:-12] + chunk + picture[-12:]  # before the end chunk
    start, end, _ = picture.rpartition(b"</svg>")
    return start + OPENING + base64.encodebytes(packed) + b"</metadata>\n" + end + b"\n"


def extract(picture: bytes) -> bytes | None:
    """The document's JSON, if the picture has one."""
    try:
        packed = _png_chunk(picture) if picture.startswith(PNG) else _svg_metadata(picture)
        if packed is None:
            return None
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(packed, MAX_BYTES)
    except (zlib.error, binascii.Error):
        raise InputError(DAMAGED) from None
    if unpacker.unconsumed_tail:
        raise InputError(
            "The document inside this picture unpacks to more than the limit of 200 MB."
        )
    if not unpacker.eof:
        raise InputError(DAMAGED)
    return content


def _png_chunk(picture: bytes) -> bytes | None:
    position = len(PNG)
    while position + 8 <= len(picture):
        length, kind = struct.unpack_from(">I4s", picture, position)
        if kind == b"zTXt" and picture.startswith(KEYWORD, position + 8):
            return picture[position + 8 + len(KEYWORD) : position + 8 + length]
        position += length + 12
    return None


def _svg_metadata(picture: bytes) -> bytes | None:
    found = re.search(rb'<metadata\s+id="ml-playground"\s*>([^<]*)', picture)
    return base64.b64decode(found[1]) if found else None
