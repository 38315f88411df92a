"""A copy of unsaved work, kept on disk in case of a crash.

Each window has its own file and holds a lock beside it. A file whose lock can be taken belongs
to a window that is gone.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from PySide6.QtCore import QLockFile

from playground.document import files
from playground.document.state import Document, View
from playground.engine.errors import InputError
from playground.ui.home import data_folder


def _folder() -> Path:
    return data_folder() / "recovery"


class Recovery:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or _folder() / f"{token_hex(8)}{files.SUFFIX}"
        self._lock = QLockFile(f"{self.path}.lock")
        self._lock.setStaleLockTime(0)  # stale only when its process has ended, however old

    def keep(self, document: Document, view: View) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Could not make “{self.path.parent}”: {error.strerror}.") from None
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        files.save(self.path, document, view)

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
        self.release()

    def release(self) -> None:
        self._lock.unlock()

    @classmethod
    def orphans(cls) -> Iterator["Recovery"]:
        """Each is locked as it is found, so two windows never offer the same one."""
        for path in sorted(_folder().glob(f"*{files.SUFFIX}")):
            found = cls(path)
            if found._lock.tryLock(0):
                yield found
