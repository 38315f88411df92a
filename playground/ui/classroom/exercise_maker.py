"""Making an exercise of the window's document, by ticking quantities of its working."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from playground.course.claims import Reporter
from playground.course.exercises.exercise import MOST_TITLE, Exercise, Question
from playground.course.exercises.homework import Progress
from playground.course.exercises.marking import read_numbers
from playground.course.exercises.quantities import offered_questions
from playground.course.exercises.variants import can_vary, check_settable
from playground.course.exercises.wording import usual_text, with_fixed_settings
from playground.document.state import Document
from playground.engine.errors import InputError
from playground.figure.panels import Report
from playground.figure.sheets import value_text
from playground.ui.classroom.waiting import Waiter
from playground.ui.style import label

COLUMNS = ("Ask for", "Value now", "Question", "Tolerance", "Hint")
NAME, VALUE, TEXT, TOLERANCE, HINT = range(len(COLUMNS))
CONDITIONS = "What every variant must meet, one a line, such as working['margin'] > 0.5"


class ExerciseMaker(QDialog):
    def __init__(
        self, window: QWidget, waiter: Waiter, document: Document, step: int | None, report: Report
    ) -> None:
        super().__init__(window)
        self.setWindowTitle("Make an exercise")
        self._waiter = waiter
        self._document = document = with_fixed_settings(document, report["automatic"])
        self._step = step
        self._offered = offered_questions(report)
        self.made: Exercise | None = None
        self.title = QLineEdit(document.demo.title, maxLength=MOST_TITLE)
        self.text = QPlainTextEdit(usual_text(document, step, report), tabChangesFocus=True)
        self.conditions = QPlainTextEdit(placeholderText=CONDITIONS, tabChangesFocus=True)
        self.text.setMaximumHeight(130)
        self.conditions.setMaximumHeight(56)
        self.varies = QCheckBox("Give each variant other points")
        self.varies.setToolTip(
            "Generated points are drawn again, and whole numbers move by up to 1"
        )
        if not can_vary(document):
            self.varies.setEnabled(False)
            self.varies.setText(
                "Only generated points, or a small table of whole numbers, can vary"
            )
        self.quantities = self._table()
        self.problem = label(name="problem", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Add to the lesson", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._finish)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        fields = {"Title": self.title, "Text": self.text, "Quantities": self.quantities}
        for name, field in (fields | {"": self.varies, "Conditions": self.conditions}).items():
            field.setAccessibleName(name)
            form.addRow(name, field)
        form.addRow(self.problem)
        form.addRow(buttons)
        self.resize(1000, 600)

    def _table(self) -> QTableWidget:
        table = QTableWidget(len(self._offered), len(COLUMNS))
        table.setHorizontalHeaderLabels(COLUMNS)
        table.verticalHeader().hide()
        table.setTabKeyNavigation(False)
        table.horizontalHeader().setSectionResizeMode(TEXT, QHeaderView.ResizeMode.Stretch)
        table.setColumnWidth(TOLERANCE, 80)
        for row, (name, question, value) in enumerate(self._offered):
            shown = value_text(value, 4)
            cells = name, shown, question.text, f"{question.tolerance:g}", question.hint
            for column, text in enumerate(cells):
                item = QTableWidgetItem(text)
                if column in (NAME, VALUE):
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                if column == NAME:
                    item.setCheckState(Qt.CheckState.Unchecked)
                table.setItem(row, column, item)
        table.resizeColumnToContents(NAME)
        table.setColumnWidth(NAME, min(table.columnWidth(NAME), 380))
        return table

    def _cell(self, row: int, column: int) -> QTableWidgetItem:
        item = self.quantities.item(row, column)
        assert item is not None
        return item

    def _questions(self) -> tuple[Question, ...]:
        questions = []
        for row, (_, question, _) in enumerate(self._offered):
            if self._cell(row, NAME).checkState() == Qt.CheckState.Checked:
                text, within, hint = (self._cell(row, c).text() for c in (TEXT, TOLERANCE, HINT))
                (tolerance,) = read_numbers(within, 1)
                questions.append(replace(question, text=text, tolerance=tolerance, hint=hint))
        if not questions:
            raise InputError("Tick at least one quantity to ask for.")
        return tuple(questions)

    def _finish(self) -> None:
        lines = map(str.strip, self.conditions.toPlainText().splitlines())
        try:
            exercise = Exercise(
                self.title.text(), self.text.toPlainText(), self._questions(),
                document=self._document, varies=self.varies.isChecked(),
                conditions=tuple(filter(None, lines)), step=self._step,
            )  # fmt: skip
        except InputError as error:
            self.problem.setText(str(error))
            return

        def checked(reporter: Reporter, _: Progress) -> bool:
            check_settable(exercise, reporter)
            return True

        if self._waiter.run(checked, "The exercise cannot be set."):
            self.made = exercise
            self.accept()
