"""The window: three columns and their menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QMainWindow,
    QMenu,
    QMessageBox,
    QScrollArea,
    QWidget,
)

from playground import __version__
from playground.data.assets import ASSETS
from playground.demos.catalog import FAMILIES
from playground.demos.spec import Spec
from playground.document.changes import choose_demo, new_document
from playground.document.state import Document, View
from playground.figure.colors import THEMES
from playground.ui.actions import Keys, action, tool_button
from playground.ui.controller import Controller
from playground.ui.data_card import DataCard
from playground.ui.demo_list import DemoList
from playground.ui.dialogs.points_table import PointsTable
from playground.ui.explanation_card import ExplanationCard
from playground.ui.filing import Filing
from playground.ui.forms import SettingsCard
from playground.ui.home import preferences
from playground.ui.judging import JudgeMenu
from playground.ui.selection_bar import SelectionBar
from playground.ui.sharing import Sharing
from playground.ui.stage import Stage
from playground.ui.style import apply_theme, current_theme, literal, stack
from playground.ui.toolbar import Toolbar
from playground.ui.tools import CanvasTools

Standard = QKeySequence.StandardKey
TITLE_BAR = QSize(0, 30)
_OTHER_WINDOWS: set["Window"] = set()  # nothing else refers to them


class Window(QMainWindow):
    def __init__(
        self, document: Document, view: View, setup: Callable[[], None] | None = None
    ) -> None:
        super().__init__()
        controller = self.controller = Controller(document, view, setup)
        controller.setParent(self)
        self.preferences = preferences()
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme = self.preferences.value("theme", "dark" if system_dark else "light")
        apply_theme(THEMES["dark" if theme == "dark" else "light"])
        self.setWindowIcon(QIcon(str(ASSETS / "icons" / "playground.svg")))

        self.tools = CanvasTools(controller)
        self.demos = DemoList(controller)
        self.toolbar = Toolbar(controller, self.tools)
        self.stage = Stage(controller, self.tools)
        self.selection_bar = SelectionBar(self.stage)
        self.settings = SettingsCard(controller)
        self.data = DataCard(controller)
        self.explanation = ExplanationCard(controller)
        self.files = Filing(self, controller, lambda: self.another().files)
        self.sharing = Sharing(self, self.stage)
        self.points_table: PointsTable | None = None
        self.data.open_asked.connect(self.files.choose_and_open)
        self.setAcceptDrops(True)
        self._lay_out()
        self._make_menus()
        self._restyle()
        controller.document_changed.connect(self._sync)
        self._sync()
        self.resize(QSize(1440, 900).boundedTo(self.screen().availableSize() - TITLE_BAR))
        self.stage.canvas.setFocus()

    def _lay_out(self) -> None:
        cards = QWidget()
        cards.setObjectName("column")
        column = stack(cards, spacing=10)
        column.addWidget(self.settings)
        column.addWidget(self.data)
        column.addWidget(self.explanation, 1)
        self.right = QScrollArea(widgetResizable=True)
        self.right.setWidget(cards)
        self.right.setFixedWidth(286)
        self.right.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.right.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        middle, central = QWidget(), QWidget()
        column = stack(middle)
        column.addWidget(self.toolbar)
        column.addWidget(self.stage, 1)
        row = QHBoxLayout(central)
        row.setContentsMargins(12, 4, 12, 12)
        row.setSpacing(12)
        row.addWidget(self.demos)
        row.addWidget(middle, 1)
        row.addWidget(self.right)
        self.setCentralWidget(central)

    def _toggle(self, text: str, keys: Keys, on: bool, apply: Callable[[bool], None]) -> QAction:
        made = action(self, text, None, keys)
        made.setCheckable(True)
        made.setChecked(on)
        made.toggled.connect(apply)
        return made

    def _menu(self, title: str, *entries: QAction | QMenu | None) -> QMenu:
        menu = self.menuBar().addMenu(title)
        for entry in entries:
            if isinstance(entry, QMenu):
                menu.addMenu(entry)
            elif entry is None:
                menu.addSeparator()
            else:
                menu.addAction(entry)
        return menu

    def _make_menus(self) -> None:
        controller, bar, selection = self.controller, self.toolbar, self.selection_bar
        self.undo = action(
            self, "Undo", partial(controller.step_history, -1), Standard.Undo, "undo"
        )
        self.redo = action(self, "Redo", partial(controller.step_history, 1), Standard.Redo, "redo")
        self.fit = action(
            self, "Fit to the data", partial(controller.zoom, None), "F", "fit-to-screen-outline"
        )
        self.dark = self._toggle(
            "Dark theme", "Ctrl+D", current_theme().name == "dark", self._set_dark
        )
        export = action(
            self,
            "Export…",
            self.sharing.export,
            "Ctrl+E",
            "export-variant",
            "Export a picture or an animation",
        )
        self.table = action(self, "Table of points…", self._show_table, "Ctrl+T", "table")
        self._menu(
            "&File", action(self, "New window", self.another, Standard.New),
            action(self, "Open…", self.files.choose_and_open, Standard.Open), self.files.recent,
            None, action(self, "Save", self.files.save, Standard.Save),
            action(self, "Save as…", self.files.save_as, "Ctrl+Shift+S"),
            None, export, action(self, "Export points as CSV…", self.sharing.export_points),
            action(self, "Export as Python…", self.sharing.export_script),
            None, action(self, "Close window", self.close, "Ctrl+W"),
            action(self, "Quit", QApplication.closeAllWindows, "Ctrl+Q"),
        )  # fmt: skip
        self._menu(
            "&Edit", self.undo, self.redo, None,
            action(self, "Copy picture", self.sharing.copy, Standard.Copy),
            action(self, "Paste a table…", self.files.paste, Standard.Paste), self.table,
            None, selection.select_all, selection.select_none,
            *selection.edits, None, bar.clear,
            action(self, "New sample", self.data.new_sample, "Ctrl+R"),
        )  # fmt: skip
        self._menu(
            "&Tools", *bar.tool_actions.values(), None, bar.classes, bar.add_class, bar.rename
        )
        self._make_demo_menu()
        timeline = self.stage.timeline
        run = self._menu(
            "&Run", *timeline.moves, timeline.speeds, None,
            timeline.stop, None,
        )  # fmt: skip
        run.aboutToShow.connect(partial(self._list_buttons, run, len(run.actions())))
        self.judge = JudgeMenu(self, self.stage)
        self.menuBar().addMenu(self.judge)
        bar.ends.addWidget(self.judge.button())
        panels = QMenu("Panels", self)
        panels.aboutToShow.connect(partial(self._list_panels, panels))
        self._menu(
            "&View", self.fit,
            action(self, "Zoom in", partial(self._zoom, 0.8), ["Ctrl++", "Ctrl+="]),
            action(self, "Zoom out", partial(self._zoom, 1.25), Standard.ZoomOut),
            None, panels,
            self._toggle("Demo list", "Ctrl+1", True, self.demos.setVisible),
            self._toggle("Small panels", "Ctrl+2", True, self.stage.show_small_panels),
            self._toggle("Settings column", "Ctrl+3", True, self.right.setVisible),
            None, self.dark,
        )  # fmt: skip
        self._menu("&Help", action(self, "About ML Playground", self._about))
        for made in (self.undo, self.redo, export):
            bar.ends.addWidget(tool_button(made))

    def _make_demo_menu(self) -> None:
        menu = self._menu("&Demos", action(self, "Search", self._search, "Ctrl+K"), None)
        for family, demos in FAMILIES.items():
            if demos:
                submenu = menu.addMenu(family)
                for demo in demos:
                    choose = partial(choose_demo, demo_id=demo.id)
                    submenu.addAction(
                        action(self, demo.title, partial(self.controller.change, choose))
                    )

    def _list_buttons(self, menu: QMenu, fixed: int) -> None:
        for old in menu.actions()[fixed:]:
            menu.removeAction(old)
            old.deleteLater()
        for index, button in enumerate(self.controller.figure.buttons):
            menu.addAction(literal(button.label), partial(self.stage.timeline.press, index))

    def _list_panels(self, menu: QMenu) -> None:
        menu.clear()
        for view in self.stage.views.values():
            submenu = view.menu_button.menu()
            submenu.setTitle(literal(view.panel.title))
            menu.addMenu(submenu)

    def another(self) -> "Window":
        window = Window(new_document(Spec(self.controller.document.spec.demo)), View())
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        _OTHER_WINDOWS.add(window)
        window.show()
        return window

    def _show_table(self) -> None:
        if self.points_table is None:
            self.points_table = PointsTable(self, self.controller)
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

    def _search(self) -> None:
        self.demos.show()
        self.demos.search.setFocus()
        self.demos.search.selectAll()

    def _zoom(self, factor: float) -> None:
        if self.stage.canvas.plot.of_data:
            view = self.stage.canvas.frame.view
            self.controller.zoom(
                view.zoomed(factor, (view.x0 + view.x1) / 2, (view.y0 + view.y1) / 2)
            )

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

    def _about(self) -> None:
        QMessageBox.about(
            self, "About ML Playground",
            f"ML Playground {__version__}, under the MIT license.\n\nBuilt on Qt for Python, "
            "pyqtgraph, NumPy and SciPy. The type is Inter, under the SIL Open Font License. "
            "Each data set’s credit is shown with it.",
        )  # fmt: skip

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._space(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._space(event)

    def _space(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.tools.space_held = event.type() != QEvent.Type.KeyRelease

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.files.may_discard())
        if event.isAccepted():
            self.files.close()
            self.controller.link.stop()
            _OTHER_WINDOWS.discard(self)
