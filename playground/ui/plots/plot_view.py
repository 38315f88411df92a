"""One panel in a pyqtgraph view: its plot, and the trim around it. Exports draw the same scene."""

from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QRegion, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

from playground.figure.arrange import as_plot
from playground.figure.colors import THEMES, Theme, recolored
from playground.figure.frame import PlotFrame
from playground.figure.margins import Margins, message_is_above
from playground.figure.marks import Mark, Rect
from playground.figure.panels import Panel, Plot, Size
from playground.figure.sheets import Sheet
from playground.ui.plots import trim
from playground.ui.plots.items import TrimItem
from playground.ui.plots.plot_item import SPILL, PanelPlot
from playground.ui.plots.sheet import SheetWindow
from playground.ui.plots.surface import Surface

TRIM_MS = 100

pg.setConfigOption("mouseRateLimit", 0)  # or it drops the moves of a quick pan


class PlotView(pg.GraphicsView):  # type: ignore[misc]
    """The scene's units are the panel's pixels. With `vector` it draws paths, for an export."""

    def __init__(self, vector: bool = False) -> None:
        super().__init__(background=None)
        self.theme: Theme = THEMES["light"]
        self.panel, self.plot = Panel(), Plot()
        self.overlay: list[Mark] = []
        self.first_row = 0
        self.sheet = SheetWindow()
        self._vector = vector
        self.zoom = 1.0  # it is laid out smaller and enlarged, so type and lines grow alike
        self.margins = Margins(0, 0)
        self.to_device = QTransform()  # from the scene, in the painting that is under way
        self._held_margins: Margins | None = None
        self._window: Rect | None = None

        self.plot_item = PanelPlot(vector)
        self.setCentralItem(self.plot_item)
        self._header, self._notes, self._message = TrimItem(), TrimItem(), TrimItem()
        for item in (self._header, self._notes, self._message):
            self.addItem(item)
        self.plot_item.moved.connect(self.redraw)
        self._trim_due = QTimer(self, singleShot=True, interval=TRIM_MS)
        self._trim_due.timeout.connect(self._redraw_trim)

        self.scene().setMoveDistance(0)  # a pan starts with its first pixel
        # Marks change together and fill the plot, so tracking each one's place would be waste.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setOptimizationFlag(QGraphicsView.OptimizationFlag.DontAdjustForAntialiasing)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        for widget in (self, self.viewport()):
            widget.setAcceptDrops(False)  # the window takes them

    @property
    def pixels(self) -> Size:
        return int(self.width() / self.zoom), int(self.height() / self.zoom)

    @property
    def surface(self) -> Surface:
        return self.plot_item.surface

    @property
    def frame(self) -> PlotFrame:
        return self.plot_item.surface.frame

    def show_panel(
        self,
        panel: Panel,
        overlay: list[Mark],
        marks_first: bool = False,
        window: Rect | None = None,
    ) -> None:
        """`overlay` is drawn over it and takes no part in its ranges, which `window` replaces.

        With `marks_first`, the marks are a draft, and the words and ticks around them wait.
        """
        if panel is self.panel and window == self._window and not (overlay or self.overlay):
            return
        surface, area, axes = self.surface, self.plot_item.area, (self.plot.x, self.plot.y)
        self.overlay = overlay
        if panel is self.panel and window == self._window:
            self.plot_item.show_marks([*self.plot.marks, *overlay])
        else:
            self.panel, self._window = panel, window
            self.plot_item.draft = marks_first
            self._lay_out()
        still = surface is self.surface and axes == (self.plot.x, self.plot.y)
        if not marks_first or area != self.plot_item.area or (self.plot.of_data and not still):
            self.redraw()
            return
        spill = 0 if self.plot.axes else SPILL
        self.viewport().update(self._on_screen(area.adjusted(-spill, -spill, spill, spill)))
        if not self._trim_due.isActive():
            self._trim_due.start()

    def hold_margins(self, margins: Margins | None) -> None:
        """Give a plot's legend and notes this room, or with None, what they need."""
        held, self._held_margins = self._held_margins, margins
        if margins == held or not isinstance(self.panel, Plot):
            return
        if (margins or Margins.of(self.plot, self.pixels)) != self.margins:
            self.renew()

    def set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.renew()

    def set_theme(self, theme: Theme) -> None:
        if theme is not self.theme:
            self.theme = theme
            self.renew()

    def scroll_to(self, row: int) -> None:
        self.first_row = row
        self.renew()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if event is not None:  # pyqtgraph calls it without one, while it is being built
            self.renew()

    def renew(self) -> None:
        self.setSceneRect(0, 0, *self.pixels)
        self._lay_out()
        self.redraw()

    def _lay_out(self) -> None:
        held = self._held_margins if isinstance(self.panel, Plot) else None
        self._arrange(self.pixels, self.devicePixelRatioF() * self.zoom, held)

    def _arrange(self, size: Size, scale: float, margins: Margins | None) -> None:
        if isinstance(self.panel, Sheet):
            plot = self.plot = self.sheet.plot(self.panel, size, exported=self._vector)
        else:
            plot = self.plot = as_plot(self.panel, size, self.first_row)
        self.margins = margins or Margins.of(plot, size)
        theme = recolored(self.theme, plot.look.colors)
        self.plot_item.arrange(plot, size, self.margins, self._window, theme, scale)
        self.plot_item.show_marks([*plot.marks, *self.overlay])
        area, parts = self.plot_item.area, (plot, size, self.margins, self.surface)
        in_the_middle = plot.message and not message_is_above(plot)
        for item, rect, paint in (
            (self._header, QRectF(0, 0, size[0], area.top() - 3), trim.paint_header),
            (self._notes, trim.notes_rect(size, self.margins), trim.paint_notes),
            (self._message, area if in_the_middle else QRectF(), trim.paint_message),
        ):
            item.show_trim(rect, partial(paint, *parts))

    def export(
        self, painter: QPainter, panel: Panel, size: Size, scale: float, margins: Margins | None
    ) -> None:
        """Paint a panel with its corner at the painter's origin, on no background."""
        self.panel = panel
        self.setSceneRect(0, 0, *size)
        self._arrange(size, scale, margins)
        self.render(painter, QRectF(0, 0, *size), QRect(0, 0, *size))

    # Painting

    def redraw(self) -> None:
        self.viewport().update()

    def paint_now(self, marks_only: bool) -> None:
        port = self.viewport()
        port.repaint(self._on_screen(self.plot_item.area) if marks_only else port.rect())

    def _redraw_trim(self) -> None:
        marks = self._on_screen(self.plot_item.area)
        self.viewport().update(QRegion(self.viewport().rect()).subtracted(marks))

    def _on_screen(self, rect: QRectF) -> QRect:
        return QTransform.fromScale(self.zoom, self.zoom).mapRect(rect).toAlignedRect()

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        self.to_device = painter.worldTransform()
        if not self.surface.vector:
            painter.fillRect(rect, self.surface.color("paper"))
