"""Work that asks the worker for reports, behind a progress dialog that can cancel it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from playground.course.claims import Reporter, report_of
from playground.course.exercises.homework import Progress
from playground.document.state import Document
from playground.engine.errors import InputError
from playground.figure.panels import Report
from playground.runner.drawing import ViewSpec
from playground.ui.messages import tell
from playground.ui.window.controller import Controller
from playground.ui.window.worker_calls import Canceled, WorkerCalls

T = TypeVar("T")


def in_worker(calls: WorkerCalls) -> Reporter:
    def reporter(document: Document, step: int | None, working: bool = False) -> Report:
        work = partial(report_of, working=working)
        return calls.run(ViewSpec({}, step), work, document, strict=False)

    return reporter


class Waiter:
    def __init__(self, window: QWidget, controller: Controller) -> None:
        self._window = window
        self._controller = controller
        self.busy = False

    def run(self, work: Callable[[Reporter, Progress], T], failure: str) -> T | None:
        """None if it was canceled, or refused, in which case the user has been told why."""
        if self.busy:
            return None
        calls = WorkerCalls(self._controller.worker)
        dialog = QProgressDialog("Working…", "Cancel", 0, 0, self._window)
        dialog.setBar(QProgressBar(textVisible=False))
        dialog.setRange(0, 0)
        dialog.setMinimumWidth(360)
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.setMinimumDuration(500)
        dialog.setAutoReset(False)
        dialog.canceled.connect(calls.cancel)
        dialog.setValue(0)

        def progress(doing: str, done: int, total: int) -> None:
            dialog.setLabelText(f"{doing}: {done} of {total}")
            dialog.setMaximum(total)
            dialog.setValue(done)
            if dialog.wasCanceled():
                raise Canceled

        self.busy = True
        try:
            return work(in_worker(calls), progress)
        except Canceled:
            return None
        except InputError as error:
            problem = str(error)
        finally:
            self.busy = False
            dialog.reset()
            dialog.deleteLater()
        tell(self._window, failure, problem)
        return None
