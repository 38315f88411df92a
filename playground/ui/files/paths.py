"""Asking for a file, starting from the folder that was used last."""

import os
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from playground.ui.files.home import preferences
from playground.ui.messages import may_replace

OPENABLE = (
    "*.playground *.lesson *.csv *.tsv *.txt *.data *.dat *.tab *.arff *.xlsx *.xls *.ods *.json "
    "*.jsonl *.libsvm *.svm *.basket *.npy *.npz *.mat *.gz *.png *.svg *.jpg *.jpeg"
)


def _chosen(dialog: QFileDialog) -> Path | None:
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(dialog.selectedFiles()[0])
    if os.path.isdir(path.parent):
        preferences().setValue("folder", str(path.parent))
    return path


def _folder() -> str:
    return str(preferences().value("folder", ""))


def path_to_open(parent: QWidget, title: str = "Open", kinds: str = "") -> Path | None:
    kinds = kinds or f"Documents, lessons, tables and pictures ({OPENABLE});;All files (*)"
    dialog = QFileDialog(parent, title, _folder(), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def path_to_save(parent: QWidget, title: str, name: str, kind: str) -> Path | None:
    """The path always ends like `name`."""
    suffix = Path(name).suffix
    dialog = QFileDialog(parent, title, _folder(), f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix[1:])
    dialog.selectFile(name)
    path = _chosen(dialog)
    if path is None or path.suffix.lower() == suffix:
        return path
    # The dialog only asked about replacing the name that was typed.
    fuller = path.with_name(path.name + suffix)
    return path_to_save(parent, title, fuller.name, kind) if os.path.exists(fuller) else fuller


@dataclass(frozen=True)
class Stamp:
    """A file as it was when a window last read or wrote it."""

    path: Path
    state: tuple[int, int, int] | None  # None if there is no such file

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        try:
            status = path.stat()
        except OSError:
            return cls(path, None)
        return cls(path, (status.st_ino, status.st_mtime_ns, status.st_size))

    def may_overwrite(self, parent: QWidget) -> bool:
        """It asks if another window or program has written the file since."""
        if Stamp.of(self.path).state in (None, self.state):
            return True
        return may_replace(
            parent,
            f"“{self.path.name}” has been changed by another window or program.",
            "Replacing it loses those changes. To keep both, cancel and save under another name.",
        )
