"""The Data card's part for an assignment: columns, gaps, a test file and a file to predict."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from playground.data.dataset import Dataset
from playground.data.editing import chosen
from playground.data.roles import SUPERVISED
from playground.document import table_changes
from playground.document.changes import all_features
from playground.engine.base import Task
from playground.engine.settings import Settings, setting, settings_of
from playground.figure.text import count
from playground.ui.actions import action, push_button
from playground.ui.files.second_files import SecondFiles
from playground.ui.sidebar.columns_view import ColumnsView
from playground.ui.sidebar.controls import ListControl
from playground.ui.style import stack
from playground.ui.window.controller import Controller


@dataclass(frozen=True, kw_only=True)
class GapChoices(Settings):
    gaps: str = setting(
        "none", "Gaps",
        "Gaps are filled from the training rows alone, and a category's with its commonest level.",
        choices={"none": "Not filled", "median": "Fill with median", "mean": "Fill with mean"},
    )  # fmt: skip


class TableBox(QWidget):
    """`file_actions` and `edit_actions` are for the menus."""

    def __init__(
        self, window: QWidget, controller: Controller, files: SecondFiles, history: list[QAction]
    ) -> None:
        super().__init__(window)
        self._history = history  # undo and redo, which also work in the Columns view
        self._window, self.controller = window, controller
        self.columns_view: ColumnsView | None = None
        item, change = partial(action, window), controller.change_data
        self.columns = item(
            "Columns…", self.show_columns,
            help="Each column’s type, role and gaps, and the best pairs to look at",
        )  # fmt: skip
        self.fit_all = item(
            "Fit on all columns", partial(controller.change, table_changes.fit_on_all),
            help="Learn from every column but IDs and free text",
        )  # fmt: skip
        self.add_test = item(
            "Add a test file…", files.add_test, help="Score the model on another file’s rows"
        )
        self.add_new = item(
            "Add a file to predict…", files.add_to_predict, help="Rows that need no target"
        )
        self.remove_test = item("Remove the test file", partial(change, Dataset.without_test_rows))
        self.remove_new = item("Remove the file to predict", partial(change, _without_new_rows))
        self.export = item(
            "Export predictions…", files.export_predictions,
            help="The ID and the prediction of each row of the file to predict, as CSV",
        )  # fmt: skip
        self.edit_actions = [self.columns, self.fit_all]
        self.file_actions = [self.add_test, self.remove_test, self.add_new, self.remove_new]
        self.gaps = ListControl(settings_of(GapChoices)["gaps"])
        self.gaps.changed.connect(self._set_gaps)
        files_shown = (self.add_test, self.remove_test, self.add_new, self.export)
        self._buttons = {each: _button(each) for each in (*self.edit_actions, *files_shown)}
        self._lay_out()
        self.file_actions.append(self.export)
        controller.document_changed.connect(self.sync)

    def _lay_out(self) -> None:
        column, top = stack(self, spacing=7), QHBoxLayout()
        column.addLayout(top)
        column.addWidget(self.gaps)
        for each, button in self._buttons.items():
            (top if each in self.edit_actions else column).addWidget(button)

    def show_columns(self) -> None:
        if self.columns_view is None:
            self.columns_view = ColumnsView(self._window, self.controller)
            self.columns_view.addActions(self._history)
        self.columns_view.show()
        self.columns_view.sync()
        self.columns_view.activateWindow()

    def _set_gaps(self, impute: Any) -> None:
        self.controller.change_data(lambda data: chosen(replace(data, impute=impute)))

    def sync(self) -> None:
        document = self.controller.document
        if self.controller.undo.in_gesture:
            return
        data = None if document.task is Task.OTHER else document.dataset
        self.setVisible(data is not None and _is_assignment(data))
        for each in (*self.edit_actions, *self.file_actions):
            each.setEnabled(data is not None)
        if data is None:
            return
        every, new = all_features(document.spec, data), data.to_predict
        predicts = document.demo.predicts(document.task)
        self.fit_all.setEnabled(data.features is None and not set(every) <= set(data.shown))
        self.add_test.setEnabled(document.task in SUPERVISED and data.test_file is None)
        self.remove_test.setEnabled(data.test_file is not None)
        self.add_new.setEnabled(predicts)
        self.remove_new.setEnabled(new is not None)
        self.export.setEnabled(predicts and new is not None)
        self._buttons[self.fit_all].setText(f"Fit on all {len(every):,}")
        if new:
            self._buttons[self.export].setText(f"Export {count(len(new.names), 'prediction')}…")
        offers_files = data.origin.kind == "imported"
        for each, button in self._buttons.items():
            adds = each in (self.add_test, self.add_new)
            button.setVisible(each.isEnabled() and (not adds or (offers_files and new is None)))
        self.gaps.show_value(data.impute)
        self.gaps.setVisible(data.impute != "none" or _has_gaps(data))


def _button(of: QAction) -> QPushButton:
    return push_button(of.text(), of.toolTip(), of.trigger)


def _without_new_rows(data: Dataset) -> Dataset:
    return replace(data, to_predict=None)


def _has_gaps(data: Dataset) -> bool:
    columns = (*data.columns, *(data.to_predict.columns if data.to_predict else ()))
    return any(column.known < len(column.values) for column in columns)


def _is_assignment(data: Dataset) -> bool:
    """Plain points in a plane need none of this."""
    is_table = data.origin.kind in ("imported", "builtin") or len(data.columns) > 3
    return bool(is_table or data.to_predict or data.test_file or _has_gaps(data))
