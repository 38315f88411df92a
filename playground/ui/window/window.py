"""The window: three columns, and what ties their parts together."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QMainWindow, QMenu, QScrollArea, QToolButton, QWidget

from playground.data.assets import ASSETS
from playground.demos.spec import Spec
from playground.document.changes import new_document
from playground.document.state import Document, View
from playground.figure.colors import THEMES
from playground.ui.actions import action, tool_button
from playground.ui.canvas.figure_menu import FigureMenu
from playground.ui.canvas.selection_bar import SelectionBar
from playground.ui.canvas.stage import Stage
from playground.ui.canvas.toolbar import Toolbar
from playground.ui.canvas.tools import CanvasTools
from playground.ui.canvas.working_actions import WorkingActions
from playground.ui.classroom.deck import Deck
from playground.ui.classroom.exercise_menu import ExerciseMenu
from playground.ui.classroom.lesson_menu import LessonMenu
from playground.ui.classroom.presenter import Presenter
from playground.ui.classroom.slide_card import SlideCard
from playground.ui.dividers import ACROSS, Splitter
from playground.ui.files.document_file import DocumentFile
from playground.ui.files.exporter import Exporter
from playground.ui.files.home import preferences
from playground.ui.files.second_files import SecondFiles
from playground.ui.help.finder import Finder
from playground.ui.sidebar.data_card import DataCard
from playground.ui.sidebar.demo_chooser import DemoChooser
from playground.ui.sidebar.demo_list import DemoList
from playground.ui.sidebar.explanation_card import ExplanationCard
from playground.ui.sidebar.forms import SettingsCard
from playground.ui.sidebar.points_table import PointsTable
from playground.ui.sidebar.table_box import TableBox
from playground.ui.sidebar.typing_dialog import ask_for_data
from playground.ui.style import (
    apply_theme,
    choose_theme,
    current_theme,
    set_text_scale,
    stack,
    style_widgets,
)
from playground.ui.window.controller import Controller
from playground.ui.window.evaluate_menu import EvaluateMenu
from playground.ui.window.menus import Menus
from playground.ui.window.notice import Notice
from playground.ui.window.plugins import Plugins
from playground.ui.window.text_keys import TextKeys

Standard = QKeySequence.StandardKey
TITLE_BAR = QSize(0, 30)
TEXT_SIZES = (85, 100, 115, 130, 150, 175, 200)  # percent
LEFT_WIDTH, RIGHT_WIDTH, PRESENTING_WIDTH = 222, 286, 262
ROOM_FOR_LIST = 1580  # the window's width from which the demo list leaves the canvas enough
_OTHER_WINDOWS: set["Window"] = set()  # nothing else refers to them


class Window(QMainWindow):
    def __init__(
        self, document: Document, view: View, setup: Callable[[], None] | None = None
    ) -> None:
        super().__init__()
        controller = self.controller = Controller(document, view, setup)
        controller.setParent(self)
        self._read_preferences()
        self.setWindowIcon(QIcon(str(ASSETS / "icons" / "playground.svg")))
        self.tools = CanvasTools(controller)
        self.demos = DemoList(controller)
        self.chooser = DemoChooser(self.demos)
        self.toolbar = Toolbar(controller, self.tools)
        self.notice = Notice()
        self.stage = Stage(controller, self.tools)
        self.selection_bar = SelectionBar(self.stage)
        self.plugins = Plugins(self, controller, self.notice)
        self.files = DocumentFile(self, controller, self.plugins, lambda: self.another().files)
        self.deck = Deck(controller, self.files)
        self.slide = SlideCard(self.deck)
        self.settings = SettingsCard(controller)
        self.data = DataCard(controller)
        self.explanation = ExplanationCard(controller)
        self.exporter = Exporter(self, self.stage)
        self.presenter = Presenter(self, self.deck, self.stage, self.toolbar)
        self.presenter.changed.connect(self.arrange)
        self.lessons = LessonMenu(
            self, self.slide, self.presenter, self.files, self.exporter, self.notice,
            lambda: self.another().lessons,
        )  # fmt: skip
        self.finder = Finder(self, self.stage, self.settings, self.lessons)
        self.demos.found.connect(self.finder.go_to)
        self.evaluate = EvaluateMenu(self, self.stage)
        self.by_hand = WorkingActions(self, self.stage)
        self.figure_menu = FigureMenu(self, self.stage)
        self.points_table: PointsTable | None = None
        self.data.open_asked.connect(self.files.choose_and_open)
        self.setAcceptDrops(True)
        self._text_keys = TextKeys(self)
        self._make_actions()
        self._make_table_box()
        self._scale = 0.0
        self._covered = False  # an exercise is in the place of all three columns
        self.resize(QSize(1440, 900).boundedTo(self.screen().availableSize() - TITLE_BAR))
        with QSignalBlocker(self.folds[0]):  # there is nothing to arrange yet
            self._fold_list()
        self._lay_out()
        self._make_menus()
        self._restyle()
        controller.document_changed.connect(self._sync)
        self.deck.moved.connect(self._slide_changed)
        self._sync()
        self.stage.canvas.setFocus()

    def _read_preferences(self) -> None:
        stored = self.preferences = preferences()
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme = stored.value("theme", "dark" if system_dark else "light")
        choose_theme(THEMES["dark" if theme == "dark" else "light"])
        sizes = {str(size): size for size in TEXT_SIZES}
        self.text_size = sizes.get(str(stored.value("text-size")), 100)

    def _make_actions(self) -> None:
        history = self.controller.step_history
        self.undo = action(self, "Undo", partial(history, -1), Standard.Undo, "undo")
        self.redo = action(self, "Redo", partial(history, 1), Standard.Redo, "redo")
        help = "Export a picture or an animation"
        self.export = action(
            self, "Export…", self.exporter.export, "Ctrl+E", "export-variant", help
        )
        self.table = action(self, "Table of points…", self._show_table, "Ctrl+T", "table")
        dark = current_theme().name == "dark"
        self.dark = self._toggle("Dark theme", "Ctrl+D", dark, self._set_dark)
        self.folds = [
            self._toggle(text, f"Ctrl+{number}", True, lambda _: self.arrange())
            for number, text in enumerate(("Demo list", "Small panels", "Settings column"), 1)
        ]
        self._list_chosen = False  # by the user, and so no longer by the window's width
        self.folds[0].triggered.connect(self._choose_list)
        self.notice.said.connect(lambda: self.folds[2].setChecked(True))
        self.finder.column_needed.connect(lambda: self.folds[2].setChecked(True))
        self.toolbar.starts.addWidget(self.chooser)
        self.toolbar.ends.addWidget(self.selection_bar)
        self.controller.selection_changed.connect(self.toolbar.refit)
        working = tool_button(self.by_hand.working, text=True)
        for button in (
            working,
            self._beside_button(),
            self.evaluate.button(),
            self.figure_menu.button(),
        ):
            self.toolbar.ends.addWidget(button)
            self.toolbar.spare.append(button)
        for made in (self.undo, self.redo, self.export, self.presenter.present):
            self.toolbar.ends.addWidget(tool_button(made))

    def _beside_button(self) -> QToolButton:
        menu = QMenu(self)
        menu.aboutToShow.connect(partial(self.stage.fill_beside_menu, menu))
        help = "Show any panel beside the canvas"
        button = tool_button(action(self, "Beside", None, icon="view-split-vertical", help=help))
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button

    def _make_table_box(self) -> None:
        files = SecondFiles(self, self.controller, self.exporter)
        self.table_box = TableBox(self, self.controller, files, [self.undo, self.redo])
        self.data.add_below_source(self.table_box)
        self.table_box.sync()

    def _make_menus(self) -> None:
        menus = self._menus = Menus(self, self.stage, self.files, self.exporter)
        history, clear = [self.undo, self.redo], self.toolbar.clear
        menus.add_file(self.another, self.export, self.table_box.file_actions)
        tables = [
            self.by_hand.type_data,
            self.by_hand.query,
            self.table,
            *self.table_box.edit_actions,
        ]
        menus.add_edit(history, tables, self.selection_bar, clear, self.data.new_sample)
        menus.add_tools(self.toolbar)
        menus.add_demos(self.search)
        menus.add_run()
        self.menuBar().addMenu(self.evaluate)
        self.menuBar().addMenu(self.figure_menu)
        self.menuBar().addMenu(self.lessons)
        self.exercises = ExerciseMenu(
            self, self.slide, self.files, self.folds[2], lambda: self.lessons.path
        )
        self.menuBar().addMenu(self.exercises)
        self.finder.exercise_chosen.connect(self.exercises.pane.start)
        self.finder.canvas_needed.connect(self.exercises.pane.uncover)
        self.exercises.pane.covering.connect(self._cover)
        menus.add_view(
            [self.by_hand.working, self.by_hand.code, *self.folds], self.resize_text, self.dark
        )
        menus.add_help(*self.finder.actions, self.lessons.tour)

    def _toggle(self, text: str, keys: str, on: bool, apply: Callable[[bool], None]) -> QAction:
        made = action(self, text, None, keys)
        made.setCheckable(True)
        made.setChecked(on)
        made.toggled.connect(apply)
        return made

    def _lay_out(self) -> None:
        cards, self._further = QWidget(), QWidget()
        cards.setObjectName("column")
        column = stack(self._further, spacing=10)
        column.addWidget(self.data)
        column.addWidget(self.explanation, 1)
        column = stack(cards, spacing=10)
        for card in (self.slide, self.settings):
            column.addWidget(card)
        column.addWidget(self._further, 1)
        self.right = QScrollArea(widgetResizable=True)
        self.right.setWidget(cards)
        self.right.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.right.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._side = QWidget()
        column = stack(self._side)
        column.addWidget(self.notice)
        column.addWidget(self.right, 1)
        self.stage_split = Splitter(ACROSS, self.stage, self._side, ruled=False)
        self._list_column = QWidget()
        self._list_box = stack(self._list_column)
        rest = QWidget()
        column = stack(rest, spacing=4)
        column.addWidget(self.toolbar)
        column.addWidget(self.stage_split, 1)
        self._list_split = Splitter(ACROSS, self._list_column, rest, ruled=False)
        central = QWidget()
        self._frame = stack(central)
        self._frame.addWidget(self._list_split)
        self.setCentralWidget(central)
        style_widgets()
        self.arrange()

    def arrange(self) -> None:
        """Show what the folds, the text size and presenting ask for."""
        # Never large type with every part on show, which would push the window's edges out.
        parts = self._show_parts, self._scale_text
        for part in parts if self.presenter.on else parts[::-1]:
            part(not self.presenter.on)

    def _show_parts(self, working: bool) -> None:
        demos, small, right = (fold.isChecked() for fold in self.folds)
        self._show_list(working and demos and not self._covered)
        self.toolbar.setVisible(working)
        self.stage.show_small_panels(working and small)
        self.stage.timeline.show_transport(working)
        self._side.setVisible(right)
        self.settings.setVisible(working or self.deck.lesson is None)
        self._further.setVisible(working)
        for button in self.slide.buttons:
            button.setVisible(working)
        self._frame.setContentsMargins(8, 0 if working else 8, 8, 6 if working else 8)

    def _show_list(self, as_column: bool) -> None:
        if as_column:
            self.chooser.popup.hide()
            self._list_box.addWidget(self.demos)
        else:
            self.chooser.take_list()
        self._list_column.setVisible(as_column)
        self.chooser.setVisible(not as_column)
        self.toolbar.refit()

    def _cover(self, covered: bool) -> None:
        """Meanwhile the demo list is in its popup, so that search can still show it."""
        if covered != self._covered:
            self._covered = covered
            self.arrange()
            if not covered:
                self.stage.canvas.setFocus()

    def _choose_list(self) -> None:
        self._list_chosen = True

    def _fold_list(self) -> None:
        if not (self._list_chosen or self.presenter.on):
            self.folds[0].setChecked(self.width() >= ROOM_FOR_LIST * self.text_size / 100)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fold_list()

    def _scale_text(self, working: bool) -> None:
        scale = self.text_size / 100 * (1 if working else self.presenter.scale)
        scale = round(13 * scale) / 13  # type comes in whole pixels
        if scale != self._scale:
            self._scale = scale
            set_text_scale(self, scale)
        left = scale * LEFT_WIDTH
        right = round(scale * (RIGHT_WIDTH if working else PRESENTING_WIDTH))
        self._side.setMinimumWidth(right)
        self._list_split.share("demos", lambda width: (left, width - left))
        name = "settings" if working else "slide"
        self.stage_split.share(name, lambda width: (width - right, right))

    def _slide_changed(self) -> None:
        self.arrange()
        self.right.verticalScrollBar().setValue(0)

    def resize_text(self, by: int) -> None:
        """One size up or down, or with 0 the usual one."""
        index = min(max(TEXT_SIZES.index(self.text_size) + by, 0), len(TEXT_SIZES) - 1)
        self.text_size = TEXT_SIZES[index] if by else 100
        self.preferences.setValue("text-size", self.text_size)
        self._fold_list()
        self.arrange()

    def another(self) -> "Window":
        window = Window(new_document(Spec(self.controller.document.spec.demo)), View())
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        _OTHER_WINDOWS.add(window)
        window.show()
        return window

    def _show_table(self) -> None:
        if self.points_table is None:
            self.points_table = PointsTable(self, self.controller)
            self.points_table.typing_asked.connect(partial(ask_for_data, self, self.controller))
            self.points_table.addActions([self.undo, self.redo])
        self.points_table.show()
        self.points_table.sync()
        self.points_table.activateWindow()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.files.take(event.mimeData())

    def search(self) -> None:
        self.presenter.present.setChecked(False)
        if self._covered or not self.folds[0].isChecked():
            self.chooser.open()
        self.demos.search.setFocus()
        self.demos.search.selectAll()

    def _set_dark(self, dark: bool) -> None:
        apply_theme(THEMES["dark" if dark else "light"])
        self.preferences.setValue("theme", current_theme().name)
        self._restyle()
        self.explanation.sync()

    def _restyle(self) -> None:
        self.stage.set_theme(current_theme())
        self.demos.restyle()
        self.toolbar.sync()

    def _sync(self) -> None:
        self.undo.setEnabled(self.controller.undo.can_undo)
        self.table.setEnabled(self.controller.document.dataset is not None)
        self.redo.setEnabled(self.controller.undo.can_redo)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.presenter.escape()
        self._space(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._space(event)

    def _space(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.tools.space_held = event.type() != QEvent.Type.KeyRelease

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.lessons.may_discard() and self.files.may_discard())
        if event.isAccepted():
            self.files.close()
            self.lessons.discard()
            self.plugins.close()
            self.controller.link.stop()
            _OTHER_WINDOWS.discard(self)
