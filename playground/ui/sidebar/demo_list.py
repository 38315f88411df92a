"""The left column: the demos by family, or what a search has found."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from playground.course.search import Match, search
from playground.demos.catalog import families
from playground.document.changes import choose_demo
from playground.ui.actions import plain_tooltip
from playground.ui.help.results import Results
from playground.ui.plots.ink import font
from playground.ui.style import current_theme, icon, label, stack, text_scale
from playground.ui.window.controller import Controller

ID = Qt.ItemDataRole.UserRole
LEAST_WIDTH = 170
ROW_KEYS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class DemoList(QWidget):
    chosen = Signal()
    found = Signal(Match)  # a search result to go to

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.search = QLineEdit(placeholderText="Search   Ctrl+K")
        self.search.setAccessibleName("Search")
        self.search.setToolTip("Search the demos, panels, settings, slides, exercises and glossary")
        self.results = Results()
        self.results.chosen.connect(self._go_to)
        self.nothing = label("Nothing matches. Try fewer words, or other ones.", "hint", wrap=True)
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.nothing.setMargin(8)
        self.search.textChanged.connect(self._show_results)
        self.search.returnPressed.connect(self.results.choose_current)
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(0)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setAccessibleName("Demos")
        self.tree.setRootIsDecorated(False)
        self.tree.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tree.itemClicked.connect(self._activate)
        self.tree.itemActivated.connect(self._choose)
        self.tree.itemExpanded.connect(self.restyle)
        self.tree.itemCollapsed.connect(self.restyle)
        column = stack(self, spacing=6)
        column.addWidget(self.search)
        for widget in (self.tree, self.results, self.nothing):
            column.addWidget(widget, 1)
        controller.document_changed.connect(self._sync)
        controller.catalog_changed.connect(self._fill)
        self._fill()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fill()

    def _fill(self) -> None:
        scale = text_scale(self)
        self.setMinimumWidth(round(LEAST_WIDTH * scale))
        self.tree.setIconSize(QSize(13, 13) * scale)
        self.tree.clear()
        self.items: dict[str, QTreeWidgetItem] = {}
        self._families: list[tuple[QTreeWidgetItem, str]] = []
        for family, demos in families().items():
            parent = QTreeWidgetItem(self.tree)
            parent.setFont(0, font(round(11 * scale), bold=True))
            parent.setSizeHint(0, QSize(0, round(33 * scale)))
            parent.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self._families.append((parent, family))
            for demo in demos:
                item = self.items[demo.id] = QTreeWidgetItem(parent, [f"  {demo.title}"])
                item.setSizeHint(0, QSize(0, round(27 * scale)))
                item.setData(0, ID, demo.id)
                item.setToolTip(0, plain_tooltip(demo.title))
        self._current = ""
        self._sync()
        self._show_results()
        self.restyle()

    def restyle(self) -> None:
        for parent, family in self._families:
            parent.setText(0, family.upper())
            parent.setIcon(0, icon("chevron-down" if parent.isExpanded() else "chevron-right"))
            parent.setForeground(0, QColor(current_theme().roles["muted"]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.search.text():
            self.search.clear()
        elif event.key() in ROW_KEYS and self.results.matches:
            self.results.move_by(ROW_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_Down:
            self.tree.setFocus()
        else:
            super().keyPressEvent(event)

    def _sync(self) -> None:
        demo_id = self.controller.document.spec.demo
        if demo_id != self._current and demo_id in self.items:
            self._current = demo_id
            self.tree.setCurrentItem(self.items[demo_id])
            self.tree.scrollToItem(self.items[demo_id])

    def _activate(self, item: QTreeWidgetItem) -> None:
        if item.childCount():
            item.setExpanded(not item.isExpanded())
        self._choose(item)

    def _choose(self, item: QTreeWidgetItem) -> None:
        if demo_id := item.data(0, ID):
            self.controller.change(lambda document: choose_demo(document, demo_id))
            self.chosen.emit()

    def _show_results(self) -> None:
        text = self.search.text().strip()
        if text:  # not sooner, since finding its icon takes a twentieth of the start
            self.search.setClearButtonEnabled(True)
        matches = search(text, self.controller.document.spec.demo)
        self.results.show_matches(matches)
        self.tree.setVisible(not text)
        self.results.setVisible(bool(matches))
        self.nothing.setVisible(bool(text) and not matches)

    def _go_to(self, match: Match) -> None:
        self.search.clear()
        self.search.clearFocus()
        self.chosen.emit()
        self.found.emit(match)
