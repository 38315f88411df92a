"""Ways to damage a file or a text. Most keep its outer form, so that a reader gets well into it."""

import io
import json
import re
import struct
import zipfile
import zlib

from playground.data.reading import matlab
from tests.workbooks import zipped

NUMBERS = ["0", "1", "2", "7", "0.0", "1e-320", "1e308", "1e999", "9" * 11, "199999", "9" * 320]
DTYPES = [
    "<f2", ">f8", "<f16", "<c8", "|b1", "<u8", "|S4", "|S0", "<U2", "<U0", "|V8", "|O", "<M8[D]",
    "<m8[s]", "<M8", "<f4,<i4", "(2,)<f4",
]  # fmt: skip
PIECES = [
    *"\"',;\t\n\r\0 ([{}])#%@:^*-.e9x²٣\ufeff\u202e", "**9", "1e999", "nan", "-inf", "99999999999",
    "9" * 5000, "\\ud800", "{train.rmse}", "<b>", "0001-01-01", "31/12/9999",
]  # fmt: skip
VALUES = [
    None, True, -1, 0, 1, 2, 7, 0.5, 10**6, 10**30, 1e-300, 1e99, -1e299, "", "x", "\ud800", "svm",
    "coin", "table", "canvas", "{9.x}", "w " * 900, [], [0], [[1]], [None, "x"], {},
    {"demo": "knn"},
]  # fmt: skip


def mangled(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(content))
        end = start + rng.choice((0, 0, 1, 1, 4, 30))
        new = rng.choice([content[start:end], b"", rng.randbytes(1), *[None] * 3])
        new = rng.choice(PIECES).encode() if new is None else new
        new = (new * rng.choice((1, 1, 1, 2, 40, 3000)))[:200_000]
        content = content[:start] + new + content[end:]
    return content


def rearranged(content, rng):
    """Still JSON, with some of its values replaced, dropped or repeated."""
    root = json.loads(content)
    for _ in range(rng.randint(1, 2)):
        # Most places are settings, which all pass one check.
        found = list(places(root, skip="settings" if rng.random() < 0.8 else ""))
        plain = [(h, k) for h, k in found if isinstance(h[k], str | int | float)]
        holder, key = rng.choice(plain if plain and rng.random() < 0.7 else found)
        move, old = rng.random(), holder[key]
        if move > 0.4 and type(old) in (int, float):
            holder[key] = rng.choice([each for each in VALUES if type(each) in (int, float)])
        elif move > 0.4 and isinstance(old, str):
            holder[key] = reworded(old.encode(errors="replace"), rng).decode(errors="replace")
        elif move > 0.4 and isinstance(old, bool):
            holder[key] = not old
        elif move < 0.1:
            del holder[key]
        elif move < 0.2 and isinstance(holder, list):
            holder.append(holder[key])
        else:
            holder[key] = json.loads(json.dumps(rng.choice(VALUES)))
    return json.dumps(root).encode()


def places(value, skip):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[:4]:
            yield value, key
            yield from places(value[key], skip) if key != skip else ()


def damaged_json(content, rng):
    return (rearranged if rng.random() < 0.85 else mangled)(content, rng)


def damaged_table(content, rng):
    if not content.startswith(b"PK") or rng.random() < 0.2:
        return mangled(content, rng)
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = {name: archive.read(name) for name in archive.namelist()}
    name = max(parts, key=lambda name: len(parts[name]))
    parts[name] = mangled(parts[name], rng)
    if rng.random() < 0.3:  # a few bytes that stand for very many cells
        repeats = rb'\g<0> table:number-\1s-repeated="%d"' % 10 ** rng.randint(1, 9)
        parts[name] = re.sub(rb"<table:table-(row|cell)", repeats, parts[name])
        parts[name] = parts[name].replace(b"cells-rep", b"columns-rep")
    return zipped(parts)


def reworded(content, rng):
    """A number, a word or a sign gives way to another of its kind."""
    if rng.random() < 0.25:
        return mangled(content, rng)
    text = content.decode()
    for _ in range(rng.randint(1, 2)):
        pattern, others = rng.choice([
            (r"(?<!\w)\d[\d.]*", NUMBERS),
            (r"[A-Za-z]\w*", ["null", "nan", "inf", "é", *re.findall(r"[A-Za-z]\w*", text)]),
            (r"[-+*/<>=]+", ["+", "-", "*", "/", "**", "<", "==", "!=", " in "]),
        ])  # fmt: skip
        if found := list(re.finditer(pattern, text)):
            start, end = rng.choice(found).span()
            text = text[:start] + rng.choice(others) + text[end:]
    return text.encode()


def overwritten(content, rng, start):
    """The length stays, so whatever follows is still in its place."""
    changed = bytearray(content)
    for _ in range(rng.randint(1, 2)):
        new = rng.choice([rng.randbytes(1), bytes([rng.randrange(20)]), b"\xff\xff\xff\x7f"])
        place = rng.randrange(start, len(content), rng.choice((1, 4)))
        changed[place : place + len(new)] = new
    return bytes(changed)


def damaged_npy(content, rng):
    end = content.index(b"\n", 10)
    if rng.random() < 0.4:
        return overwritten(content, rng, end)
    header = content[10:end].decode().rstrip()
    pattern, others = rng.choice([
        (r"(?<=')[<>|][\w\[\]]+", DTYPES),
        (r"(?<=[( ])\d+", ["0", "1", "2", "3", "-1", "1, 1", "99999999999", "0, 99999999999"]),
        (r"True|False|(?<=\(')\w+", ["True", "False", "y", ""]),
    ])  # fmt: skip
    start, stop = rng.choice(list(re.finditer(pattern, header))).span()
    header = (header[:start] + rng.choice(others) + header[stop:]).encode()
    return content[:8] + struct.pack("<H", len(header) + 1) + header + content[end:]


def damaged_arrays(content, rng):
    """An archive is damaged inside, and a MATLAB file is compressed afterward if at all."""
    if rng.random() < 0.15:
        return mangled(content, rng)
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        parts = {name: archive.read(name) for name in archive.namelist()}
        name = rng.choice(list(parts))
        return zipped(parts | {name: damaged_npy(parts[name], rng)})
    if not content.startswith(b"MATLAB"):
        return damaged_npy(content, rng)
    damaged = overwritten(content, rng, matlab.HEADER)
    if rng.random() < 0.5:
        return damaged
    packed, start = content[: matlab.HEADER], matlab.HEADER
    while start < len(content):
        end = start + 8 + struct.unpack_from("<I", content, start + 4)[0]
        variable = zlib.compress(damaged[start:end])
        packed += struct.pack("<II", matlab.COMPRESSED, len(variable)) + variable
        start = end
    return packed
