"""A copy of unsaved work, kept on disk in case of a crash.

Each window has its own file and holds a lock beside it. A file whose lock can be taken belongs
to a window that is gone.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QWidget

from playground.data.reading.text import read_bytes
from playground.document import files
from playground.engine.errors import InputError
from playground.ui.dialogs.messages import Role, ask
from playground.ui.home import data_folder


def _folder() -> Path:
    return data_folder() / "recovery"


class Recovery:
    def __init__(self, suffix: str, name: str = "") -> None:
        self.path = _folder() / f"{name or token_hex(8)}{suffix}"
        self._lock = QLockFile(f"{self.path}.lock")
        self._lock.setStaleLockTime(0)  # stale only when its process has ended, however old

    def keep(self, text: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Could not make “{self.path.parent}”: {error.strerror}.") from None
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        files.write_atomically(self.path, text.encode())

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
        self.release()

    def release(self) -> None:
        self._lock.unlock()

    @classmethod
    def orphans(cls, suffix: str) -> Iterator["Recovery"]:
        """Each is locked as it is found, so two windows never offer the same one."""
        for path in sorted(_folder().glob(f"*{suffix}")):
            found = cls(suffix, path.stem)
            if found._lock.tryLock(0):
                yield found


def wanted_back(
    window: QWidget, suffix: str, title_of: Callable[[bytes], str]
) -> Iterator[tuple[Recovery, bytes]]:
    """Ask about each orphan, and give those that the user wants, with their contents."""
    for orphan in Recovery.orphans(suffix):
        try:
            title = title_of(content := read_bytes(orphan.path))
        except InputError:
            orphan.release()  # perhaps a newer version's, which can still recover it
            continue
        buttons = {
            "Recover": Role.AcceptRole,
            "Discard": Role.DestructiveRole,
            "Later": Role.RejectRole,
        }
        detail = f"ML Playground closed with unsaved changes in “{title}”."
        answer = ask(window, "Recover your work?", detail, buttons)
        if answer == "Recover":
            yield orphan, content
        elif answer == "Discard":
            orphan.discard()
        else:
            orphan.release()
