"""Choosing homework: which exercises, how many sheets, and in what form."""

from collections.abc import Sequence
from secrets import randbelow

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from playground.course.claims import Reporter
from playground.course.exercises.exercise import Exercise
from playground.course.exercises.homework import MOST_SHEETS, Progress, draw_sheets, keys_csv
from playground.ui.classroom.handout_dialog import paper_choices
from playground.ui.classroom.homework_pdf import homework_pdf
from playground.ui.classroom.moodle import check_markable, question_bank
from playground.ui.sidebar.controls import ChoiceBox
from playground.ui.style import label

# By the usual name of the file.
FORMATS = {
    "homework.pdf": "Sheets, as a PDF",
    "homework-keys.pdf": "Keys, as a PDF",
    "homework-keys.csv": "Keys, as a CSV table",
    "homework.xml": "Moodle XML question bank",
}
ADVICE = "The same seed gives the keys that match the sheets. Note the seed, and keep it private."


class HomeworkDialog(QDialog):
    """It keeps its choices, so that the keys can be saved after the sheets."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Homework")
        self._offered: list[Exercise] = []
        self.exercises = QListWidget()
        self.count = QSpinBox(minimum=1, maximum=MOST_SHEETS, value=30)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setValue(randbelow(10**6))
        self.format, self.paper = ChoiceBox("Format"), paper_choices()
        self.format.offer(FORMATS, "homework.pdf")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._save = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.exercises.itemChanged.connect(self._sync)
        form = QFormLayout(self)
        fields = {"Exercises": self.exercises, "Students": self.count, "Seed": self.seed}
        for name, field in (fields | {"Format": self.format, "Paper": self.paper}).items():
            field.setAccessibleName(name)
            form.addRow(name, field)
        form.addRow(label(ADVICE, "hint", wrap=True))
        form.addRow(buttons)
        self.resize(560, 560)

    def offer(self, exercises: Sequence[Exercise]) -> None:
        chosen = self.chosen
        self.exercises.clear()
        self._offered = list(exercises)
        for exercise in exercises:
            item = QListWidgetItem(f"{exercise.title} ({exercise.kind})")
            ticked = exercise in chosen
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            self.exercises.addItem(item)
        self._sync()
        self._save.setDefault(True)

    def _sync(self) -> None:
        self._save.setEnabled(bool(self.chosen))

    @property
    def chosen(self) -> list[Exercise]:
        states = (self.exercises.item(row).checkState() for row in range(self.exercises.count()))
        pairs = zip(self._offered, states, strict=True)
        return [exercise for exercise, state in pairs if state == Qt.CheckState.Checked]

    @property
    def file_name(self) -> str:
        return str(self.format.currentData())

    def content(self, reporter: Reporter, progress: Progress) -> bytes:
        name = self.format.currentData()
        if name.endswith(".xml"):
            check_markable(self.chosen)
        sheets = draw_sheets(self.chosen, self.count.value(), self.seed.value(), reporter, progress)
        if name.endswith(".pdf"):
            return homework_pdf(sheets, "keys" in name, self.paper.currentData(), progress)
        return keys_csv(sheets) if name.endswith(".csv") else question_bank(sheets, progress)
