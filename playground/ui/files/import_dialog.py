"""The preview of a table: how it was read, and which columns to use."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from playground.data import roles
from playground.data.dataset import Dataset
from playground.data.input import Input
from playground.data.questions import Choice, Undecided
from playground.data.reading import Reading
from playground.data.reading.options import DELIMITERS, ReadOptions
from playground.data.targets import any_target, default_target, named_like_targets
from playground.document.changes import all_features, fits_all_columns, replace_input
from playground.document.opening import demo_for_table, input_kinds
from playground.document.state import Document
from playground.engine.base import Task
from playground.engine.errors import InputError
from playground.figure.text import count
from playground.runner.reading import BackgroundRead
from playground.ui.actions import push_button
from playground.ui.sidebar.controls import ChoiceBox
from playground.ui.sidebar.points_table import TableModel, table_view
from playground.ui.style import clear_layout, label, stack

Buttons, Check = QDialogButtonBox.StandardButton, Qt.CheckState
MOST_BUTTONS = 7
OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "header": ("Header", {"yes": "First row", "no": "None"}),
    "delimiter": ("Separator", {name: name.capitalize() for name in DELIMITERS}),
    "decimal": ("Decimals", {"point": "1.5", "comma": "1,5"}),
    "encoding": (
        "Encoding",
        {name: name for name in ("utf-8", "cp1252", "cp1250", "cp1251", "shift_jis", "gb18030")},
    ),
}


class ImportDialog(QDialog):
    """Once accepted, `document` is the old one with this table as its input.

    It accepts itself if the source turns out to be one of the demo's own kinds of input.
    """

    def __init__(self, parent: QWidget, source: Path | str, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Open {source.name}" if isinstance(source, Path) else "Paste a table")
        self._source, self._before, self.document = source, document, document
        self.options, self.model = ReadOptions(), TableModel()
        self._read: BackgroundRead | None = None
        self._target_chosen = False  # by the user, and not by a guess
        self._target_question: Undecided | None = None
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self._poll)

        self.sheet, self.target, self.features = (
            ChoiceBox("Sheet"),
            ChoiceBox("Target"),
            QListWidget(),
        )
        self.sheet.activated.connect(lambda: self._choose("sheet", self.sheet.currentData()))
        self.target.activated.connect(lambda: self._choose("target", self.target.currentData()))
        self.features.setAccessibleName("Features")
        self.features.itemChanged.connect(self._update)
        self.pickers = {name: ChoiceBox(title) for name, (title, _) in OPTIONS.items()}
        self._sheet_label, top = label("Sheet", "hint"), QHBoxLayout()
        top.addWidget(self._sheet_label)
        top.addWidget(self.sheet, 1)
        for name, picker in self.pickers.items():
            picker.activated.connect(
                lambda _, n=name: self._choose(n, self.pickers[n].currentData())
            )
            top.addWidget(label(OPTIONS[name][0], "hint"))
            top.addWidget(picker, 1)
        self.view = table_view(self.model, "Preview")
        side, middle = QVBoxLayout(), QHBoxLayout()
        for widget in (
            label("TARGET", "heading"),
            self.target,
            label("FEATURES", "heading"),
            self.features,
        ):
            side.addWidget(widget)
        side.addWidget(push_button("All or none", "Check or clear every feature", self._toggle_all))
        middle.addWidget(self.view, 3)
        middle.addLayout(side, 1)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Reading")
        self.problem, self.notes = label(name="problem", wrap=True), label(name="hint", wrap=True)
        self.choices = QHBoxLayout()
        self.buttons = QDialogButtonBox(Buttons.Open | Buttons.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        column = stack(self, margin=14)
        column.addLayout(top)
        column.addLayout(middle, 1)
        for report in (self.progress, self.notes, self.problem):
            column.addWidget(report)
        column.addLayout(self.choices)
        column.addWidget(self.buttons)
        self.resize(900, 600)
        self.finished.connect(self._stop)
        self._show_sheets(())
        self._start()

    def _choose(self, option: str, value: Any) -> None:
        if option == "target":
            self._target_chosen, self._target_question = True, None
            self._offer_targets(value or None)
            return
        old = getattr(self.options, option)
        value = (*old, value) if isinstance(old, tuple) else value
        self.options = replace(self.options, **{option: value})
        self._start()

    def _start(self) -> None:
        self._stop()
        for name, picker in self.pickers.items():
            picker.offer({None: "Automatic"} | OPTIONS[name][1], getattr(self.options, name))
        self.model.show(None)
        self._say("Reading…")
        self._read = BackgroundRead(self._source, input_kinds(self._before), self.options)
        self._timer.start()
        self._poll()

    def _stop(self) -> None:
        self._timer.stop()
        if self._read:
            self._read.cancel()

    def _poll(self) -> None:
        assert self._read
        self._read.poll()
        outcome = self._read.outcome
        self.progress.setVisible(outcome is None)
        self.progress.setValue(round(100 * self._read.share))
        if outcome is None:
            return
        self._timer.stop()
        if isinstance(outcome, Reading):
            self._show(outcome)
        elif isinstance(outcome, Input):
            self.document = replace_input(self._before, outcome)
            self.accept()
        else:
            self._say("", outcome)

    def _show_sheets(self, sheets: tuple[str, ...], sheet: str | None = None) -> None:
        self.sheet.offer({name: name for name in sheets}, sheet)
        self.sheet.setVisible(bool(sheets))
        self._sheet_label.setVisible(bool(sheets))

    def _show(self, reading: Reading) -> None:
        table, task = reading.table, self._before.task
        self._show_sheets(reading.sheets, reading.sheet)
        self.model.show(table)
        self.view.resizeColumnsToContents()
        # Reading it in another way keeps the user's choice.
        target = self.target.currentData()
        self._target_chosen &= target in (None, *table.names)
        self._target_question = None
        try:
            if not self._target_chosen:
                target = any_target(table) if task is Task.OTHER else default_target(table, task)
        except Undecided as question:
            target, self._target_question = None, _with_other_demos(question, table)
        self._offer_targets(target)

    def _demo_for(self, table: Dataset) -> Document:
        """The demo changes only for a target that the user chose, or if it takes no table."""
        may_change = self._target_chosen or self._before.task is Task.OTHER
        return demo_for_table(self._before, table) if may_change else self._before

    def _offer_targets(self, target: str | None) -> None:
        """The features that the canvas can show are checked, so that it has the whole fit."""
        if self.model.table is None:
            return
        table = replace(self.model.table, target=target)
        none = "None: find clusters" if self._before.task in roles.SUPERVISED else "None"
        self.target.offer({None: none} | {name: name for name in table.names}, target)
        if self._target_question:
            self.target.setCurrentIndex(-1)  # "None" would look like an answer
        document = self._demo_for(table)
        checked = all_features(document.spec, table)
        if not fits_all_columns(document.spec, table):
            numeric_first = sorted(checked, key=lambda name: table.column(name).type == "category")
            checked = tuple(numeric_first[: 1 if document.task is Task.REGRESS else 2])
        self.features.blockSignals(True)
        self.features.clear()
        for column in table.columns:
            if column.name != target and (column.type != "text" or column.question):
                item = QListWidgetItem(column.name, self.features)
                item.setCheckState(Check.Checked if column.name in checked else Check.Unchecked)
        self.features.blockSignals(False)
        self._update()

    def _items(self) -> list[QListWidgetItem]:
        return [self.features.item(row) for row in range(self.features.count())]

    def _toggle_all(self) -> None:
        every = all(item.checkState() == Check.Checked for item in self._items())
        self.features.blockSignals(True)
        for item in self._items():
            item.setCheckState(Check.Unchecked if every else Check.Checked)
        self.features.blockSignals(False)
        self._update()

    def _update(self) -> None:
        if self.model.table is None:
            return
        table = replace(self.model.table, target=self.target.currentData())
        names = tuple(item.text() for item in self._items() if item.checkState() == Check.Checked)
        summary = [
            f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}.",
            *table.notes,
        ]
        if self._target_question:
            self._say(" ".join(summary), self._target_question)
            return
        try:
            document = self._demo_for(table)
            self.document = replace_input(document, _using(table, names, document))
        except InputError as error:
            self._say(" ".join(summary), error)
            return
        needed = (
            *names,
            *filter(None, [table.target if document.task in roles.SUPERVISED else None]),
        )
        if gaps := int(np.isnan(table.matrix(needed)).any(axis=1).sum()):
            summary.append(f"Most demos will leave out {count(gaps, 'row')} with a missing value.")
            summary.append("To keep them, fill the gaps afterward, under Data.")
        if document.demo is not self._before.demo:
            suited = "this target" if table.target else "a table without a target"
            summary.append(f"It will open in “{document.demo.title}”, which suits {suited}.")
        self._say(" ".join(summary), ready=True)

    def _say(self, notes: str, problem: InputError | None = None, ready: bool = False) -> None:
        self.notes.setText(notes[:900])
        self.problem.setText(str(problem or ""))
        self.problem.setVisible(problem is not None)
        self.buttons.button(Buttons.Open).setEnabled(ready)
        clear_layout(self.choices)
        choices: tuple[Choice, ...] = problem.choices if isinstance(problem, Undecided) else ()
        # Where many columns would do, a few buttons would hide the rest. The list has them all.
        for choice in choices if len(choices) <= MOST_BUTTONS else ():
            settle = partial(self._choose, choice.option, choice.value)
            self.choices.addWidget(push_button(choice.label, "Read it this way", settle))


def _with_other_demos(question: Undecided, table: Dataset) -> Undecided:
    """The preview can change the demo, so it also offers other kinds of target, and none."""
    suited = [choice.value for choice in question.choices]
    names = list(dict.fromkeys([*named_like_targets(table), *suited]))
    if len(names) >= MOST_BUTTONS:
        names = named_like_targets(table)[: MOST_BUTTONS - 1]
    choices = [Choice(f"Predict {name}", "target", name) for name in names]
    return Undecided(str(question), (*choices, Choice("Find clusters", "target", "")))


def _using(table: Dataset, names: tuple[str, ...], document: Document) -> Dataset:
    """If the chosen columns just fill a canvas of points, the fit follows whichever are shown."""
    table = roles.with_features(table, names, document.task)
    fills = len(names) == (1 if document.task is Task.REGRESS else 2)
    follows = fills and not fits_all_columns(document.spec, table)
    return replace(table, features=None) if follows else table
