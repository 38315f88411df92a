"""The `.playground` file: versioned JSON with the data inside."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from secrets import token_hex
from typing import Any

from playground.data.limits import check_bytes
from playground.demos.spec import build
from playground.document.codec import decode, encode
from playground.document.comparing import comparable
from playground.document.state import Document, View
from playground.engine.base import Task
from playground.engine.errors import InputError

SUFFIX = ".playground"
FORMAT = "ml-playground"
VERSION = 1
# Version n -> the function that turns a file of version n into one of version n + 1.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {}


def dumps(document: Document, view: View) -> str:
    content = {"format": FORMAT, "version": VERSION, "document": document, "view": view}
    text = json.dumps(encode(content), allow_nan=False, separators=(",", ":"))
    check_bytes(len(text))
    return text


def loads(text: str | bytes) -> tuple[Document, View]:
    try:
        content = json.loads(text, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The file is damaged or is not a document: {error}.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("The file is not an ML Playground document.")
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise InputError("The file is damaged: it has no format version.")
    if version > VERSION:
        raise InputError(
            f"The file was saved by a newer ML Playground (format {version}; this one reads up "
            f"to {VERSION}). Update to open it."
        )
    for old in range(version, VERSION):
        content = MIGRATIONS[old](content)
    try:
        document = decode(Document, content.get("document"), "document")
        _check_input(document)
        return document, decode(View, content.get("view", {}), "view")
    except RecursionError:
        raise InputError("The file is damaged: it is nested too deeply.") from None
    except InputError as error:
        raise InputError(f"The file is damaged, or from a newer version: {error}") from None


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON number")


def _check_input(document: Document) -> None:
    demo, algorithm, data = document.demo, build(document.spec), document.input
    if data is None:
        suited = algorithm.task is Task.OTHER and demo.example is None
    else:
        suited = demo.suits(algorithm, data)
    table = document.dataset
    if len(document.specs) > 1:
        suited &= table is not None and all(comparable(spec, document) for spec in document.specs)
    if not suited or (table is not None and not 1 <= len(table.shown) <= 2):
        raise InputError(f"its data does not suit {demo.id}.")


def save(path: Path, document: Document, view: View) -> None:
    write_atomically(path, dumps(document, view).encode())


def write_atomically(path: Path, content: bytes) -> None:
    """The file is either whole and new, or as it was."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{token_hex(6)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise InputError(
            f"Could not write “{path}”: {error.strerror}. Choose another place."
        ) from None
    finally:
        if os.path.exists(partial):
            partial.unlink()
