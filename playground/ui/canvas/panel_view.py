"""A panel that answers the mouse: handles to drag, elements to point at, click or type into."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QLineEdit, QScrollBar, QSizePolicy, QToolButton, QToolTip

from playground.engine.base import Array
from playground.engine.errors import InputError
from playground.figure.arrange import ELEMENTS, visible_rows
from playground.figure.description import describe
from playground.figure.edits import ChooseTile, Drag
from playground.figure.formulas import readable
from playground.figure.frame import has_header
from playground.figure.margins import MARGIN, Margins
from playground.figure.marks import Mark, Points, Rect
from playground.figure.panels import CANVAS, Panel, Size, Table
from playground.figure.sheets import WORKING, Sheet
from playground.ui.actions import plain_tooltip
from playground.ui.canvas.key_cursor import KeyCursor
from playground.ui.canvas.working_bar import WorkingBar
from playground.ui.plots.hits import Hit, element_at, handle_at
from playground.ui.plots.ink import pen
from playground.ui.plots.painters import pixel_rects
from playground.ui.plots.plot_view import PlotView
from playground.ui.plots.trim import cut_words, heading, title_middle
from playground.ui.window.controller import Controller

Cursor, Button = Qt.CursorShape, Qt.MouseButton
WHEEL_MS = 120  # without a turn, after which a zoom is over
BAR_HEIGHT = 28  # of the working's controls


class Tools(Protocol):
    """What takes the mouse on the point canvas when it is on no handle."""

    space_held: bool

    def press(self, view: "PanelView", event: QMouseEvent) -> None: ...
    def move(self, view: "PanelView", event: QMouseEvent) -> None: ...
    def release(self, view: "PanelView") -> None: ...
    def leave(self) -> None: ...

    @property
    def busy(self) -> bool: ...

    @property
    def yields_to_handles(self) -> bool: ...


class PanelView(PlotView):
    resized = Signal()  # before it is laid out again

    def __init__(self, controller: Controller, tools: Tools) -> None:
        super().__init__()
        self._faded = False
        self.key = ""
        self.controller, self._tools = controller, tools
        self._drag: tuple[Drag, Callable[[float, float], Array], list[Array]] | None = None
        self._asked: tuple[str, int] | None = None
        self.editor: QLineEdit | None = None
        self.menu_button = QToolButton(self)
        self.menu_button.setObjectName("panelMenu")
        self.menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.menu_button.setToolTip("Change, enlarge or export this panel")
        self.menu_button.setAccessibleName("Panel menu")
        self.menu_button.setCursor(Cursor.ArrowCursor)
        self.menu_button.setFixedSize(20, 20)
        self.setMouseTracking(True)
        self.setMinimumSize(150, 110)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.key_cursor = KeyCursor(self)
        self._working_bar: WorkingBar | None = None
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.scroll_bar.setSingleStep(20)
        self.scroll_bar.setAccessibleName("Scroll")
        self.scroll_bar.hide()
        self.scroll_bar.valueChanged.connect(self._scroll_sheet)
        self._panning = False
        self._zoom_ends = QTimer(self, singleShot=True, interval=WHEEL_MS)
        self._zoom_ends.timeout.connect(controller.set_view)
        self.plot_item.box.sigRangeChangedManually.connect(self._moved_by_hand)

    def place(self, event: QMouseEvent | QWheelEvent) -> tuple[float, float]:
        return event.position().x() / self.zoom, event.position().y() / self.zoom

    @property
    def tile(self) -> int | None:
        """Its place in a comparison, if it shows a model that is not the one being edited."""
        return int(self.key[5:]) - 1 if self.key.startswith("tile-") else None

    def show_panel(
        self,
        panel: Panel,
        overlay: list[Mark],
        marks_first: bool = False,
        window: Rect | None = None,
    ) -> None:
        title = self.panel.title
        super().show_panel(panel, overlay, marks_first, window)
        if not marks_first or panel.title != title:
            self._place_menu_button()

    def working_bar(self) -> WorkingBar:
        if self._working_bar is None:
            self._working_bar = WorkingBar(self, self.controller)
            self._working_bar.subject_changed.connect(self._rewind_working)
        return self._working_bar

    def _rewind_working(self) -> None:
        if self.key == WORKING:
            self._scroll_sheet(0)

    def light_rows(self, ids: set[int]) -> None:
        """Those of a working's tables that are about these points."""
        if ids != self.sheet.lit:
            self.sheet.lit = ids
            self.renew()

    def _scroll_sheet(self, top: int) -> None:
        if top != round(self.sheet.top):
            self.sheet.top = top
            self.renew()

    def _arrange(self, size: Size, scale: float, margins: Margins | None) -> None:
        has_bar = self.key == WORKING and size[0] >= 300
        self.sheet.inset = BAR_HEIGHT + 10 if has_bar else 0
        super()._arrange(size, scale, margins)
        area = self._on_screen(self.plot_item.area)
        if has_bar:
            self.working_bar().setGeometry(
                area.x() + 6, area.y(), area.width() - 6, round(BAR_HEIGHT * self.zoom)
            )
        if self._working_bar:
            self._working_bar.setVisible(has_bar)
        scrolls = isinstance(self.panel, Sheet) and self.sheet.farthest > 0
        self.scroll_bar.setVisible(scrolls)
        if scrolls:
            below = area.adjusted(0, round(self.sheet.inset * self.zoom), 0, 0)
            with QSignalBlocker(self.scroll_bar):
                self.scroll_bar.setGeometry(self.width() - 9, below.y(), 8, below.height())
                self.scroll_bar.setRange(0, self.sheet.farthest)
                self.scroll_bar.setPageStep(self.sheet.room)
                self.scroll_bar.setValue(round(self.sheet.top))

    def describe(self) -> None:
        self.setAccessibleName(readable(self.panel.title))
        self.setAccessibleDescription(describe(self.panel))

    def renew(self) -> None:
        super().renew()
        self._place_menu_button()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if event is not None:
            self.resized.emit()
        super().resizeEvent(event)

    def _may_move(self) -> bool:
        """Typed limits are kept exactly, so they rule out a pan or a zoom."""
        if limited := any(self.plot.look.limits):
            self.controller.complained.emit("The axes have typed limits. Press F to free them.")
        return not limited

    def zoom_by(self, factor: float) -> None:
        if self.plot.of_data and self._may_move():
            self.plot_item.box.scaleBy((factor, factor))
            self.controller.zoom(self.frame.view.rect)

    def _moved_by_hand(self) -> None:
        """The ViewBox has panned or zoomed, and the fit's picture must follow."""
        if self.plot.of_data:
            self.controller.zoom(self.frame.view.rect, moving=True)
            if not self._panning:
                self._zoom_ends.start()

    def set_faded(self, faded: bool) -> None:
        if faded != self._faded:
            self._faded = faded
            self.redraw()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if self._faded:
            painter.fillRect(rect, self.surface.color("paper", 0.6))
        self.key_cursor.paint(painter)
        if self.key == CANVAS and len(self.controller.document.specs) > 1:
            # The tile being edited is marked on the screen only.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(self.surface.color("accent", 0.7), 1.2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(0, 0, *self.pixels).adjusted(1, 1, -1, -1), 6, 6)

    def _place_menu_button(self) -> None:
        x = MARGIN + heading(self.plot, self.pixels, exported=False).width + 3
        x = x if has_header(self.plot) else self.pixels[0] - 20
        middle = title_middle(self.pixels)
        self.menu_button.move(round(x * self.zoom), round(middle * self.zoom) - 10)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            y = event.pos().y() / self.zoom
            words = cut_words(self.plot, self.pixels, self.margins, self.plot_item.area, y)
            QToolTip.showText(event.globalPos(), "<br>".join(map(plain_tooltip, words)), self)
            return True
        return bool(super().viewportEvent(event))

    def _handle(self, event: QMouseEvent) -> tuple[Drag, Array] | None:
        if self.plot.of_data and not self._tools.yields_to_handles:
            return None
        return handle_at(self.plot, self.frame, *self.place(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        if event.spontaneous():
            self.key_cursor.hide()
        if self._drag or self._panning or self._tools.busy:
            return
        x, y = self.place(event)
        left = event.button() == Button.LeftButton
        pans = event.button() == Button.MiddleButton or (left and self._tools.space_held)
        grabbed, hit = self._handle(event), element_at(self.plot, self.frame, x, y)
        if self.controller.shows_other_demo:
            grabbed = hit = None
        clickable = not self.plot.of_data or self._tools.yields_to_handles
        if left and self.tile is not None and not self.frame.contains(x, y):
            self.controller.apply(ChooseTile(self.tile))
        elif left and grabbed:
            self._start_drag(*grabbed, event)
        elif left and clickable and hit and hit.click:
            self.controller.apply(hit.click)
        elif left and hit and isinstance(self.panel, Table) and self.panel.typing:
            self._type_into(self.panel, hit)
        elif self.plot.of_data and pans and self.frame.contains(x, y):
            if not self._may_move():
                return
            self._panning = True
            self.setCursor(Cursor.ClosedHandCursor)
            super().mousePressEvent(event)
        elif self.plot.of_data:
            self._tools.press(self, event)
        elif left and self.plot.drag and self.frame.contains(x, y):
            self._start_drag(self.plot.drag, np.zeros(2), event)
            self.mouseMoveEvent(event)
        elif event.button() == Button.RightButton:
            self.menu_button.menu().popup(event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def _start_drag(self, drag: Drag, offset: Array, event: QMouseEvent) -> None:
        frame = self.frame  # as it is now, even if the plot rescales under the hand

        def position(x: float, y: float) -> Array:
            return frame.to_data(*frame.clamp(x + offset[0], y + offset[1]))

        self._drag = drag, position, [position(*self.place(event))]
        self._stop_asking()
        self.controller.begin(self.key)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            drag, position, path = self._drag
            path.append(position(*self.place(event)))
            self.controller.apply(drag.edit(np.array(path)))
        elif self._panning:
            super().mouseMoveEvent(event)
        elif self._tools.busy:
            self._tools.move(self, event)
        elif self._handle(event):
            self._tools.leave()
            self.setCursor(Cursor.OpenHandCursor)
        else:
            self._hover(event)

    def _hover(self, event: QMouseEvent) -> None:
        if isinstance(self.panel, Sheet):
            self.setCursor(Cursor.ArrowCursor)
            row_id = self.sheet.row_at(*self.frame.to_data(*self.place(event)))
            if row_id is None:
                self._stop_asking()
            else:
                self._ask(CANVAS, row_id)
            return
        hit = element_at(self.plot, self.frame, *self.place(event))
        if self.plot.of_data and not (hit and hit.mark.hover and self._tools.yields_to_handles):
            self._asked = None
            self._tools.move(self, event)
            return
        draggable = Cursor.OpenHandCursor if self.plot.drag else Cursor.ArrowCursor
        self.setCursor(Cursor.PointingHandCursor if hit and hit.click else draggable)
        if hit and hit.mark.hover:
            key = self.key if hit.mark.key == ELEMENTS and self.key != CANVAS else hit.mark.key
            self._ask(key, self._element(hit))
        elif hit and isinstance(hit.mark, Points) and hit.mark.rows is not None:
            self._ask(CANVAS, int(hit.mark.rows[hit.index]))
        else:
            self._stop_asking()

    def _element(self, hit: Hit) -> int:
        """Its index in the whole panel, of which a scrolled table shows only part."""
        if isinstance(self.panel, Table):
            first = visible_rows(self.panel, self.pixels, self.first_row).start
            return hit.index + first * len(self.panel.cells[0])
        return hit.index

    def _ask(self, key: str, element: int) -> None:
        if self._asked != (key, element):
            self._asked = key, element
            self.controller.ask(key, None, element)

    def _stop_asking(self) -> None:
        self._asked = None
        self.controller.stop_asking()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() != Button.NoButton:
            return
        if self._drag:
            self._drag = None
            self.controller.end()
        elif self._panning:
            super().mouseReleaseEvent(event)
            self._panning = False
            self.setCursor(Cursor.CrossCursor)
            self.controller.set_view()
        elif self._tools.busy:
            self._tools.release(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.key_cursor.press(event))  # the window has the rest

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.key_cursor.show()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.key_cursor.hide()

    def leaveEvent(self, event: QEvent) -> None:
        self._stop_asking()
        self._tools.leave()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.plot.of_data:
            busy = self._drag or self._panning or self._tools.busy
            if not busy and self.frame.contains(*self.place(event)) and self._may_move():
                super().wheelEvent(event)
        elif isinstance(self.panel, Sheet):
            self._scroll_sheet(round(self.sheet.top - event.angleDelta().y() / 2))
        elif isinstance(self.panel, Table):
            wanted = self.first_row - round(event.angleDelta().y() / 40)
            self.scroll_to(visible_rows(self.panel, self.pixels, wanted).start)

    def _type_into(self, table: Table, hit: Hit) -> None:
        typing, rects = table.typing, getattr(hit.mark, "rects", None)
        if hit.mark.key != ELEMENTS or typing is None or rects is None:
            return
        row, column = divmod(self._element(hit), len(table.cells[0]))
        left, top, right, bottom = np.rint(
            self.zoom * pixel_rects(self.frame, rects)[hit.index]
        ).astype(int)
        editor = self.editor = QLineEdit(table.cells[row][column], self)
        editor.setAccessibleName("Cell")
        editor.setAlignment(Qt.AlignmentFlag.AlignCenter)
        editor.setGeometry(QRect(left, top - 2, max(48, right - left), bottom - top + 4))

        opened = self.controller.document

        def is_outdated() -> bool:
            """A shortcut can bring another demo or other data while the cell is open."""
            now = self.controller.document
            return now.input is not opened.input or now.spec.demo != opened.spec.demo

        def close_if_outdated() -> None:
            if is_outdated():
                finish()

        def finish() -> None:
            if self.editor is not editor:
                return
            self.editor = None
            self.controller.document_changed.disconnect(close_if_outdated)
            if editor.hasFocus():
                self.setFocus()
            editor.hide()
            editor.deleteLater()
            try:
                if editor.text() != table.cells[row][column] and not is_outdated():
                    self.controller.apply(typing.edit(row, column, editor.text()))
            except InputError as error:
                self.controller.complained.emit(str(error))

        editor.editingFinished.connect(finish)
        self.controller.document_changed.connect(close_if_outdated)
        editor.selectAll()
        editor.show()
        editor.setFocus()
