"""What leaves the window: pictures, points and scripts."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QProgressDialog, QWidget

from playground.document.files import write_atomically
from playground.engine.errors import InputError
from playground.engine.work import finish
from playground.figure.panels import CANVAS
from playground.runner.drawing import Drawing, ViewSpec
from playground.runner.predictions import predictions_csv
from playground.runner.script import script
from playground.runner.sizing import Length, Sizing
from playground.ui.canvas.stage import Stage
from playground.ui.files.export_dialog import ExportDialog, copy_picture, order_of, screen_size
from playground.ui.files.exporting import Export
from playground.ui.files.grid_dialog import GridDialog
from playground.ui.files.paths import path_to_save
from playground.ui.messages import tell
from playground.ui.window.worker_calls import Canceled, WorkerCalls


class Exporter(QObject):
    def __init__(self, window: QWidget, stage: Stage) -> None:
        super().__init__(window)
        self._window, self._stage, self._controller = window, stage, stage.controller
        self._busy = False
        stage.export_asked.connect(self.export)
        stage.copy_asked.connect(self.copy)

    def export(self, what: str = "") -> None:
        what = what or self._controller.document.demo.exports
        self._open(ExportDialog(self._window, self._stage, what))

    def export_grid(self) -> None:
        self._open(GridDialog(self._window, self._stage))

    def _open(self, dialog: ExportDialog) -> None:
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def copy(self, what: str = CANVAS) -> None:
        width, height = screen_size(self._stage, what)
        order = order_of(self._stage, what, Sizing(Length(width), Length(height), scale=2))
        self.attempt(lambda calls: copy_picture(*finish(Export(order, calls.figure).still())))

    def export_points(self) -> None:
        self._write("Export points", ".csv", "CSV table", predictions_csv)

    def export_script(self) -> None:
        self._write("Export as Python", ".py", "Python script", script)

    def _write(self, title: str, suffix: str, kind: str, work: Callable[[Drawing], bytes]) -> None:
        name = self._controller.document.demo.id.replace("-", "_") + "_example" + suffix
        view_spec = ViewSpec({}, self._controller.view.step)
        if path := path_to_save(self._window, title, name, kind):
            self.attempt(lambda calls: write_atomically(path, calls.run(view_spec, work)))

    def attempt(self, work: Callable[[WorkerCalls], None]) -> None:
        if self._busy:
            return
        calls, self._busy = WorkerCalls(self._controller.worker), True
        progress = QProgressDialog("Exporting…", "Cancel", 0, 0, self._window)
        progress.setWindowModality(Qt.WindowModality.WindowModal)
        progress.setMinimumDuration(500)
        progress.canceled.connect(calls.cancel)
        progress.setValue(0)
        problem = ""
        try:
            work(calls)
        except Canceled:
            pass
        except InputError as error:
            problem = str(error)
        finally:
            self._busy = False
            progress.reset()
            progress.deleteLater()
        if problem:
            tell(self._window, "Nothing was exported.", problem)
