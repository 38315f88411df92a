"""What a file is: a document, a picture that carries one, a demo's own input, or a table."""

from pathlib import Path

from playground.data.dataset import Dataset
from playground.data.input import Input
from playground.data.reading.text import read_bytes
from playground.demos.catalog import DEMO_FOR_TASK, DEMOS
from playground.document import changes, files
from playground.document.embedding import PNG, extract
from playground.document.state import Document, View
from playground.document.switching import takes_table
from playground.engine.base import Task
from playground.engine.errors import InputError


def start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1000)
    except OSError as error:
        raise InputError(f"Could not read “{path}”: {error.strerror}.") from None


def saved_in(path: Path, stand_in: bool = False) -> tuple[Document, View] | None:
    """The document that a file is or carries. None if it is something else."""
    start = start_of(path)
    if files.DOCUMENT.marks(start) or path.suffix.lower() == files.SUFFIX:
        return files.loads(read_bytes(path), stand_in)
    if start.startswith(PNG) or b"<svg" in start:
        content = extract(read_bytes(path))
        return None if content is None else files.loads(content, stand_in)
    return None


def input_kinds(document: Document) -> tuple[type[Input], ...]:
    """What to try a file as, in order. A lab that reads nothing can still make way for a table."""
    own = document.demo.inputs
    return own if own and document.task is Task.OTHER else (*own, Dataset)


def is_picture(path: Path) -> bool:
    return start_of(path).startswith((PNG, b"\xff\xd8\xff"))


def demo_for_picture(document: Document) -> Document:
    """The present demo if it takes pictures, or else the first that does."""
    for demo in (document.demo, *DEMOS.values()):
        if any(kind.kind == "picture" for kind in demo.inputs):
            return changes.choose_demo(document, demo.id)
    raise InputError("This picture carries no document. Export it again with the data inside.")


def demo_for_table(document: Document, table: Dataset) -> Document:
    """The present demo if it can take this table, or else one that can.

    Only for a target that the user chose, or where they chose no demo that takes a table.
    """
    suited = changes.with_task_for(document, table)
    if takes_table(suited.task, table):
        return suited
    task = next((task for task in DEMO_FOR_TASK if takes_table(task, table)), None)
    return document if task is None else changes.choose_demo(document, DEMO_FOR_TASK[task])
