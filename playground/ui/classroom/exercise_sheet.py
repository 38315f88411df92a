"""One variant on the screen: its words, a field for each answer, and a figure to point at."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from playground.course.exercises import statement
from playground.course.exercises.marking import Verdict, point_names, read_numbers, read_points
from playground.course.exercises.variants import Variant
from playground.engine.base import Array
from playground.engine.errors import InputError
from playground.figure.marks import Mark
from playground.figure.panels import Plot
from playground.ui.actions import push_button
from playground.ui.plots.hits import nearest
from playground.ui.plots.plot_view import PlotView
from playground.ui.rich_text import RichLabel
from playground.ui.style import announce, label, stack

REACH = 16.0  # in pixels, from a click to its point
PROMPTS = {
    "number": "Such as 0.75 or 3/4",
    "numbers": "Separate them with commas: 0.75, 3/4",
    "points": "Click them in the figure, or type their names",
    "line": "Drag in the figure, or type two places: 0, 1; 4, 5",
}


def rich(text: str, variant: Variant, name: str = "words") -> RichLabel:
    made = RichLabel(name)
    made.show_markdown(text, variant.fields)
    return made


class QuestionBox(QWidget):
    def __init__(self, variant: Variant, index: int, check: Callable[[], object]) -> None:
        super().__init__()
        self.question = question = variant.questions[index]
        letter = chr(ord("a") + index)
        several = question.form == "number" and np.size(variant.answers[index]) > 1
        prompt = PROMPTS.get("numbers" if several else question.form, "")
        self.field = QLineEdit(placeholderText=prompt, maxLength=400)
        self.field.setAccessibleName(f"Answer {letter}")
        self.field.returnPressed.connect(check)
        self.verdict = label(wrap=True)
        self.field.textChanged.connect(self.verdict.hide)
        self.hint = rich(question.hint, variant, "hint")
        self.hint_button = push_button("Hint", "Show how to begin", self.hint.show)
        answer = statement.answer_text(question, variant.answers[index])
        self._answer, self.answer = f"Answer: {answer}", label(name="answer", wrap=True)
        how = statement.instruction(variant, index)
        row, column = QHBoxLayout(), stack(self, spacing=4)
        row.addWidget(self.field, 1)
        row.addWidget(self.hint_button, 0, Qt.AlignmentFlag.AlignLeft)
        column.addWidget(rich(f"**({letter})** {question.text}", variant))
        column.addWidget(label(how[0].upper() + how[1:] + ".", "hint", wrap=True))
        column.addLayout(row)
        for later in (self.hint, self.verdict, self.answer):
            column.addWidget(later)
            later.hide()
        self.field.setVisible(question.form != "goal")
        self.hint_button.setVisible(bool(question.hint))

    def show_verdict(self, verdict: Verdict) -> None:
        self.verdict.setText(("✓ " if verdict.right else "✗ ") + verdict.sentence)
        self.verdict.setProperty("tone", "answer" if verdict.right else "problem")
        self.verdict.style().polish(self.verdict)
        self.verdict.show()
        announce(self, verdict.sentence)

    def show_answer(self) -> None:
        self.answer.setText(self._answer)
        self.answer.show()


class AnswerFigure(PlotView):
    """A click or a drag writes into a question's field, and the figure draws what that holds."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The exercise’s points")
        self._variant: Variant | None = None
        self._figure = Plot()
        self._box: QuestionBox | None = None
        self._start: Array | None = None

    def show_variant(self, variant: Variant, figure: Plot, boxes: list[QuestionBox]) -> None:
        self._variant, self._figure = variant, figure
        self._box = next((b for b in boxes if b.question.form in ("points", "line")), None)
        if self._box:
            self._box.field.textChanged.connect(self._draw)
        self.setCursor(Qt.CursorShape.CrossCursor if self._box else Qt.CursorShape.ArrowCursor)
        self._draw()

    def _draw(self) -> None:
        table = self._variant.document.dataset if self._variant else None
        overlay: list[Mark] = []
        if self._box and table is not None:
            form, typed = self._box.question.form, self._box.field.text()
            with suppress(InputError):  # it is still being typed
                value = (
                    read_points(typed, point_names(table))
                    if form == "points"
                    else np.reshape(read_numbers(typed, 4), (2, 2))
                )
                overlay = statement.pointed(form, table, value, "accent")
        self.show_panel(self._figure, overlay)

    def _place(self, event: QMouseEvent) -> tuple[float, float]:
        return event.position().x() / self.zoom, event.position().y() / self.zoom

    def mousePressEvent(self, event: QMouseEvent) -> None:
        table = self._variant.document.dataset if self._variant else None
        if self._box is None or table is None or event.button() != Qt.MouseButton.LeftButton:
            return
        at, field = self._place(event), self._box.field
        if self._box.question.form == "line":
            self._start = self.frame.to_data(*self.frame.clamp(*at))
            return
        row = nearest(np.hypot(*(self.frame.to_pixels(table.positions()) - at).T), REACH)
        if row is not None:
            names, chosen = point_names(table), set()
            with suppress(InputError):
                chosen = read_points(field.text(), names)
            field.setText(", ".join(name for name in names if name in chosen ^ {names[row]}))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._start is not None and self._box:
            end = self.frame.to_data(*self.frame.clamp(*self._place(event)))
            self._box.field.setText("; ".join(f"{x:.2f}, {y:.2f}" for x, y in (self._start, end)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._start = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
