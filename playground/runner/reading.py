"""Reading a large table in a process of its own, so that it can be watched and canceled."""

import multiprocessing
from pathlib import Path
from typing import Any

from playground.data.reading import Reading, read
from playground.data.reading.options import Progress, ReadOptions
from playground.engine.errors import InputError

QUICK_BYTES = 200_000  # a smaller source is read at once


def attempt(source: Path | str, options: ReadOptions, progress: Progress) -> Reading | InputError:
    try:
        return read(source, options, progress)
    except InputError as error:
        return error
    except Exception as error:
        return InputError(f"The table could not be read: {type(error).__name__}: {error}.")


def _read_for_parent(connection: Any, source: Path | str, options: ReadOptions) -> None:
    connection.send(attempt(source, options, connection.send))


class BackgroundRead:
    """Call `poll` until `outcome` is set."""

    def __init__(self, source: Path | str, options: ReadOptions) -> None:
        self.share = 0.0
        self.outcome: Reading | InputError | None = None
        self._process = None
        small = len(source) < QUICK_BYTES if isinstance(source, str) else _is_small(source)
        if small:
            self.outcome = attempt(source, options, lambda share: None)
            return
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe(duplex=False)
        self._process = context.Process(
            target=_read_for_parent, args=(theirs, source, options), daemon=True
        )
        self._process.start()
        theirs.close()

    def poll(self) -> None:
        while self._process and self._connection.poll():
            try:
                message = self._connection.recv()
            except (EOFError, OSError):
                message = InputError("Reading stopped. The file may be damaged or too large.")
            if isinstance(message, float):
                self.share = message
            else:
                self.outcome = message
                self.cancel()

    def cancel(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._connection.close()
            self._process = None


def _is_small(path: Path) -> bool:
    """A workbook is compressed, so its size says little."""
    try:
        with path.open("rb") as file:
            start = file.read(QUICK_BYTES)
    except OSError:
        return True
    return len(start) < (QUICK_BYTES // 10 if start.startswith(b"PK") else QUICK_BYTES)
