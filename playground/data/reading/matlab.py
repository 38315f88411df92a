"""The check of a MATLAB file before SciPy reads it.

SciPy unpacks a variable of any size, and crashes on one that names a type that does not exist.
"""

import struct
import zlib

from playground.data.limits import check_bytes
from playground.data.reading.unpacked import PIECE

HEADER, COMPRESSED, COMPLEX_FLAG = 128, 15, 0x800
NUMERIC_CLASSES = range(6, 16)
NUMERIC_TYPES = (1, 2, 3, 4, 5, 6, 7, 9, 12, 13)


def numeric_variables(content: bytes) -> bytes:
    """The file with only its arrays of numbers. Damage raises ValueError or a library's error.

    Each variable is a tag, which gives a type and a length, and then that many bytes.
    """
    tag = struct.Struct("<II" if content[126:128] == b"IM" else ">II")
    kept, position, size = [content[:HEADER]], HEADER, 0
    while position + tag.size <= len(content):
        kind, length = tag.unpack_from(content, position)
        stored = content[position : position + tag.size + length]
        variable = _unpacked(stored[tag.size :], size) if kind == COMPRESSED else stored
        if _is_numeric(variable, tag):
            kept.append(stored)
        position += len(stored)
        size += len(variable)
    return b"".join(kept)


def _unpacked(packed: bytes, size_so_far: int) -> bytearray:
    stream, unpacked = zlib.decompressobj(), bytearray()
    while piece := stream.decompress(packed, PIECE):
        unpacked += piece
        check_bytes(size_so_far + len(unpacked), unpacked=True)
        packed = stream.unconsumed_tail
    return unpacked


def _is_numeric(variable: bytes | bytearray, tag: struct.Struct) -> bool:
    """After its flags come its shape, its name, its numbers and any imaginary parts."""
    flags, _ = tag.unpack_from(variable, 2 * tag.size)
    if flags & 0xFF not in NUMERIC_CLASSES:
        return False
    position = 3 * tag.size
    for part in range(4 if flags & COMPLEX_FLAG else 3):
        kind, length = tag.unpack_from(variable, position)
        if kind >> 16:  # up to four bytes are kept inside the tag
            kind, length = kind & 0xFFFF, 0
        if part >= 2 and kind not in NUMERIC_TYPES:
            raise ValueError("an array has an unknown type of number")
        position += tag.size + length + -length % 8
    return True
