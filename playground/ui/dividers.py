"""Panes side by side or one above another, with dividers that are dragged and remembered."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSplitter, QSplitterHandle, QWidget

from playground.ui.files.home import preferences
from playground.ui.style import current_theme

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
Sizes = Callable[[int], Sequence[float]]  # of the panes, in proportion, given their whole length


class Divider(QSplitterHandle):
    def __init__(self, split: "Splitter") -> None:
        super().__init__(split.orientation(), split)
        self._split = split
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setToolTip("Drag to resize. A double-click puts it back.")

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self._split.ruled or self.underMouse()):
            return
        if self.orientation() == ACROSS:
            line = QRect(self.width() // 2, 6, 1, self.height() - 12)
        else:
            line = QRect(6, self.height() // 2, self.width() - 12, 1)
        role = "accent" if self.underMouse() else "line"
        with QPainter(self) as painter:
            painter.fillRect(line, QColor(current_theme().roles[role]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._split.forget()


class Splitter(QSplitter):
    """With `ruled`, a divider is a thin line. Without, it is a gap."""

    def __init__(self, orientation: Qt.Orientation, *panes: QWidget, ruled: bool = True) -> None:
        super().__init__(orientation)
        self.ruled = ruled
        self._key = ""
        self._usual: Sizes = lambda _: ()
        self._dragged: list[int] = []
        self.setChildrenCollapsible(False)
        self.setHandleWidth(5 if ruled else 8)
        for pane in panes:
            self.addWidget(pane)
        self.splitterMoved.connect(self._remember)

    def createHandle(self) -> QSplitterHandle:
        return Divider(self)

    def share(self, name: str, usual: Sizes) -> None:
        """Size the panes as they were last dragged under this name, or else as usual."""
        self._key = f"dividers/{name}"
        self._usual = usual
        stored = str(preferences().value(self._key, "")).split()
        valid = all(size.isdecimal() and len(size) < 6 for size in stored)
        self._dragged = [int(size) for size in stored] if valid else []
        self._apply()

    def forget(self) -> None:
        preferences().remove(self._key)
        self._dragged = []
        self._apply()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._apply()

    def _remember(self) -> None:
        self._dragged = self.sizes()
        preferences().setValue(self._key, " ".join(map(str, self._dragged)))

    def _apply(self) -> None:
        length = self.width() if self.orientation() == ACROSS else self.height()
        length -= self.handleWidth()
        fits = len(self._dragged) == self.count() and any(self._dragged)
        sizes = [max(1, size) for size in (self._dragged if fits else self._usual(length))]
        self.setSizes([max(1, round(length * size / sum(sizes))) for size in sizes])
