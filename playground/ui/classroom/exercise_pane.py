"""Doing an exercise in the window.

While a question is open, this pane takes the place of the canvas and the panels, so nothing can
give the answer away. For a goal, and for the solution, it moves aside.
"""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QDockWidget,
    QGridLayout,
    QHBoxLayout,
    QMainWindow,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from playground.course.exercises import statement
from playground.course.exercises.exercise import Exercise
from playground.course.exercises.goals import attempted
from playground.course.exercises.marking import mark, mark_goal
from playground.course.exercises.variants import Variant, variant
from playground.document.state import Document, View
from playground.document.styling import switch_layer
from playground.figure.panels import CANVAS
from playground.figure.sheets import WORKING
from playground.ui.actions import action, push_button, tool_button
from playground.ui.classroom.deck import Deck
from playground.ui.classroom.exercise_sheet import AnswerFigure, QuestionBox, rich
from playground.ui.classroom.waiting import Waiter
from playground.ui.files.document_file import DocumentFile
from playground.ui.style import Card, current_theme, label, stack, text_scale

ASIDE_WIDTH, WIDEST_TEXT, MOST_SEED = 350, 720, 10**9
ASIDE_LETTERS = 42  # how wide a table may be


class ExercisePane(QDockWidget):
    covering = Signal(bool)  # whether it is in the place of the canvas and the panels

    def __init__(
        self,
        window: QMainWindow,
        deck: Deck,
        files: DocumentFile,
        waiter: Waiter,
        turns: list[QAction],
        settings_column: QAction,
    ) -> None:
        super().__init__("Exercise", window)
        self._window = window
        self._deck = deck
        self._files = files
        self._waiter = waiter
        self._settings_column = settings_column
        self._folded = False  # this pane folded the settings column, and will bring it back
        self._loading = False
        self._demo_behind = ""  # the window's demo when the exercise started
        self._of_slide: Exercise | None = None
        self.variant: Variant | None = None
        self.solved = False
        self.boxes: list[QuestionBox] = []
        self.title = label(name="title", wrap=True)
        self.figure = AnswerFigure()
        self.seed = QSpinBox(prefix="Variant ", maximum=MOST_SEED)
        self.seed.setKeyboardTracking(False)
        self.seed.setAccessibleName("Variant")
        self.seed.valueChanged.connect(self._draw)
        self.check = push_button("Check", "Mark the answers", self._check)
        self.another = push_button(
            "Another variant", "The same with other numbers", self.seed.stepUp
        )
        self.solution = push_button("Show the solution", "Step through the working", self._solve)
        self._turns = [tool_button(turn) for turn in turns]
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._lay_out()
        window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self)
        self.hide()
        deck.moved.connect(self._follow_slide)
        deck.controller.loaded.connect(self._other_document)
        deck.controller.document_changed.connect(self._follow_demo)

    def _lay_out(self) -> None:
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.setTitleBarWidget(QWidget())
        self.toggleViewAction().setVisible(False)
        card, top, buttons = Card(), QHBoxLayout(), QGridLayout()
        top.addWidget(self.title, 1)
        leave = tool_button(action(self, "Close the exercise", self.leave, icon="close"))
        for button in (*self._turns, leave):
            top.addWidget(button)
        for place, control in enumerate((self.check, self.solution, self.another, self.seed)):
            buttons.addWidget(control, *divmod(place, 2))
        card.box.addLayout(top)
        card.box.addWidget(self._scroller, 1)
        card.box.addLayout(buttons)
        card.setMaximumWidth(WIDEST_TEXT)
        whole = QWidget()
        row = QHBoxLayout(whole)
        row.setContentsMargins(8, 0, 0, 6)
        row.addWidget(card, 1)
        row.addWidget(self.figure, 1)
        self.setWidget(whole)

    def start(self, exercise: Exercise, seed: int = 0) -> bool:
        drawn = self._waiter.run(
            lambda reporter, _: variant(exercise, seed, reporter), "The exercise cannot be set."
        )
        if drawn is None or (exercise.kind == "achieve" and not self._load(drawn.document, View())):
            return False
        self.variant, self.solved = drawn, False
        self._demo_behind = self._deck.controller.document.spec.demo
        self._fill(drawn)
        self._arrange()
        self.boxes[0].field.setFocus()
        return True

    def _draw(self, seed: int) -> None:
        if self.variant and seed != self.variant.seed:
            if not self.start(self.variant.exercise, seed):
                self.seed.setValue(self.variant.seed)
            elif self._deck.answered:
                self._deck.show_answer(False)

    def _fill(self, drawn: Variant) -> None:
        exercise, sheet = drawn.exercise, QWidget()
        column = stack(sheet, spacing=12)
        column.setContentsMargins(0, 0, 6, 0)
        column.addWidget(rich(exercise.text, drawn))
        if rows := statement.shown_table(drawn.document, ASIDE_LETTERS):
            column.addWidget(rich(statement.markdown_table(rows), drawn))
        self.boxes = [QuestionBox(drawn, i, self._check) for i in range(len(exercise.questions))]
        for box in self.boxes:
            column.addWidget(box)
        column.addStretch(1)
        if old := self._scroller.takeWidget():
            old.deleteLater()
        self._scroller.setWidget(sheet)
        sheet.setAutoFillBackground(False)
        self.title.setText(exercise.title)
        self.seed.setValue(drawn.seed)
        for control in (self.seed, self.another):
            control.setVisible(exercise.has_variants)

    def _arrange(self) -> None:
        drawn = self.variant
        asking = drawn is not None and not self.solved and drawn.exercise.kind != "achieve"
        plot = statement.data_figure(drawn.document) if drawn and asking else None
        if drawn and plot:
            self.figure.set_theme(current_theme())
            self.figure.show_variant(drawn, plot, self.boxes)
        self.figure.setVisible(plot is not None)
        for button in self._turns:
            button.setVisible(self._of_slide is not None)
        folds = drawn is not None and self.solved and drawn.exercise.kind != "achieve"
        if folds and self._settings_column.isChecked():
            self._folded = True
            self._settings_column.setChecked(False)
        elif self._folded and not folds:
            self._folded = False
            self._settings_column.setChecked(True)
        self._show_workspace(not asking)
        self.setVisible(drawn is not None)
        if drawn and not asking:
            width = round(ASIDE_WIDTH * text_scale(self._window))
            self._window.resizeDocks([self], [width], Qt.Orientation.Horizontal)

    def _show_workspace(self, shown: bool) -> None:
        if workspace := self._window.centralWidget():
            workspace.setVisible(shown)
        self.covering.emit(not shown)

    def _load(self, document: Document, view: View) -> bool:
        """In place of the window's document. An attempt at a goal goes without asking.

        So does a document that the present slide holds.
        """
        drawn, deck = self.variant, self._deck
        is_scratch = drawn is not None and drawn.exercise.kind == "achieve"
        is_kept = deck.slide is not None and not deck.has_unsaved_work()
        if not (is_kept or (is_scratch and self._files.path is None) or self._files.may_discard()):
            return False
        if document.dataset is not None and document.dataset.row_names:
            document = switch_layer(document, CANVAS, "names", True)
        self._loading = True
        self._deck.controller.load(document, view)
        self._files.adopt(None)
        self._loading = False
        return True

    def _check(self) -> None:
        if (drawn := self.variant) is None:
            return
        if drawn.exercise.kind != "achieve":
            wrong = []
            for index, box in enumerate(self.boxes):
                marked = mark(drawn, index, box.field.text())
                box.show_verdict(marked)
                wrong += [] if marked.right else [box]
            self._scroll_to(wrong[0] if wrong else self.boxes[-1])
            return
        made = self._deck.controller.document
        verdict = self._waiter.run(
            lambda reporter, _: mark_goal(drawn, made, reporter), "It could not be checked."
        )
        if verdict:
            self.boxes[0].show_verdict(verdict)
            self._scroll_to(self.boxes[0])

    def _scroll_to(self, box: QuestionBox) -> None:
        """Once the verdicts, which push the questions down, have been laid out."""
        QTimer.singleShot(0, box, lambda: self._scroller.ensureWidgetVisible(box.verdict))

    def _solve(self) -> None:
        """At the first question's step, with the Working panel beside the canvas."""
        if (drawn := self.variant) is None:
            return
        exercise, document = drawn.exercise, replace(drawn.document, guess=None)
        if exercise.kind == "achieve" and drawn.answers[0]:
            document = attempted(document, drawn.answers[0])
        beside = None if exercise.kind == "achieve" else WORKING
        if self._load(document, View(exercise.step_of(exercise.questions[0]), beside=beside)):
            self.solved = True
            for box in self.boxes:
                box.show_answer()
            self._arrange()
            if self._of_slide and not self._deck.answered:
                self._deck.show_answer()

    def leave(self) -> None:
        self.variant, self.solved = None, False
        self._arrange()

    def uncover(self) -> None:
        """Leave, if the exercise is in the canvas's place."""
        if self.variant and not self.solved and self.variant.exercise.kind != "achieve":
            self.leave()

    def _follow_demo(self) -> None:
        """A demo that is chosen from the list or the menu should come into view."""
        if not self._loading and self._deck.controller.document.spec.demo != self._demo_behind:
            self.uncover()

    def _other_document(self) -> None:
        if not self._loading:
            self._of_slide = None
            self.leave()

    def _follow_slide(self) -> None:
        deck = self._deck
        exercise = deck.slide.exercise if deck.slide else None
        if exercise is not self._of_slide:
            self._of_slide = exercise
            self.leave()
            if exercise:
                self._show_workspace(False)  # before the slide's fit can be drawn
                QTimer.singleShot(0, self, self._start_slide)
        elif exercise and self.variant and deck.answered != self.solved:
            if deck.answered:
                self._solve()
            elif not self._waiter.busy:
                self.start(exercise, self.variant.seed)

    def _start_slide(self) -> None:
        """The lesson may move on while a variant is being drawn."""
        if self._waiter.busy or self.variant or (exercise := self._of_slide) is None:
            return
        if not self.start(exercise) or exercise is not self._of_slide:
            self.leave()
            if exercise is not self._of_slide:
                self._start_slide()
