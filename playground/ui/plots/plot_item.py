"""One plot as pyqtgraph's PlotItem: a ViewBox with an item for each mark, and two axes."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtWidgets import QGraphicsItem

from playground.figure.colors import THEMES, Theme
from playground.figure.frame import PlotFrame, axis_height, plot_area, ranges
from playground.figure.margins import Margins
from playground.figure.marks import Handles, Lines, Mark, Points, Rect, Text
from playground.figure.panels import Plot, Size
from playground.figure.viewport import Viewport
from playground.ui.plots.axis import PlotAxis
from playground.ui.plots.items import MarkItem, RasterItem, item_class
from playground.ui.plots.surface import Surface

SPILL = 8  # pixels by which knobs and labels may leave the plot
STEADY = 0.04  # of a range: a draft keeps its axes, and their ticks, until an end moves further
Flag = QGraphicsItem.GraphicsItemFlag


class PlotBox(pg.ViewBox):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.disableAutoRange()
        self.setFlag(Flag.ItemClipsChildrenToShape, False)  # some marks may spill
        self.setFlag(Flag.ItemIsFocusable, False)
        self.setFlag(Flag.ItemHasNoContents)
        self.borderRect.hide()

    def scaleBy(self, factors: Any, center: QPointF | None = None) -> None:
        """Only while its numbers have digits to spare."""
        low, high = np.transpose(self.viewRange())
        size = (high - low) * factors[0]
        if (size < 1e60).all() if factors[0] > 1 else (size > 1e-11 * np.abs(low) + 1e-60).all():
            super().scaleBy(factors, center)


class PanelPlot(pg.PlotItem):  # type: ignore[misc]
    """`surface` says where the ViewBox is and what it shows, however it came to show that."""

    moved = Signal()  # by a pan, a zoom or a linked tile, and not by `arrange`

    def __init__(self, vector: bool) -> None:
        self.box, self.across, self.up = PlotBox(), PlotAxis("bottom"), PlotAxis("left")
        super().__init__(
            viewBox=self.box, axisItems={"bottom": self.across, "left": self.up}, enableMenu=False
        )
        self.hideButtons()
        for unused in ("top", "right"):
            self.getAxis(unused).unlinkFromView()
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.setFlag(Flag.ItemHasNoContents)
        for axis in () if vector else (self.across, self.up):
            axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        frame = PlotFrame(Viewport(0, 0, 1, 1, 1, 1), 0, 0, (False, False))
        self.surface = Surface(frame, THEMES["light"], 1.0, vector)
        self.area = QRectF()
        self.mark_items: dict[tuple[str, int, object], MarkItem | RasterItem] = {}
        self.draft = False  # from the next `arrange` on
        self._plot = Plot()
        self._marks: list[Mark] = []
        self._placed: object = None
        self._asked: tuple[Rect, bool] | None = None  # its range, unless it has moved since
        self._limits = [(QRectF(), QRectF())] * 2  # of the marks that stay inside, and that spill
        self._arranging = False
        self.box.sigRangeChanged.connect(self._moved)

    def arrange(
        self, plot: Plot, size: Size, margins: Margins, window: Rect | None,
        theme: Theme, scale: float,
    ) -> None:  # fmt: skip
        """`window` is shown in place of the plot's own ranges. `show_marks` must follow."""
        self._plot, self._arranging = plot, True
        self._place(plot, size, margins)
        self.across.show_axis(plot.x, size, theme)
        self.up.show_axis(plot.y, size, theme)
        rect = ranges(plot, window)
        if not (self.draft and not plot.of_data and self._nearly_shows(rect, plot.equal)):
            self._set_range(rect, plot.equal)
        self._arranging = False
        self._read_surface(theme, scale)

    def _place(self, plot: Plot, size: Size, margins: Margins) -> None:
        left, top, width, height = plot_area(plot, size, margins)
        beside, below = (left, axis_height(plot, size)) if plot.axes else (0, 0)
        placed = left, top, width, height, beside, below
        if placed != self._placed:
            self._placed, self.area = placed, QRectF(left, top, width, height)
            self.showAxis("left", plot.axes)
            self.showAxis("bottom", plot.axes)
            self.up.setWidth(beside)
            self.across.setHeight(below)
            self.layout.activate()  # or the old widths would limit the new size
            self.setGeometry(self.area.adjusted(-beside, 0, 0, below))
            self.layout.activate()

    def _nearly_shows(self, rect: Rect, equal: bool) -> bool:
        if self._asked is None or self._asked[1] != equal:
            return False
        lengths = 2 * (abs(rect[2] - rect[0]), abs(rect[3] - rect[1]))
        ends = zip(rect, self._asked[0], lengths, strict=True)
        return all(abs(new - old) <= STEADY * length for new, old, length in ends)

    def _set_range(self, rect: Rect, equal: bool) -> None:
        if self.leader is None and (rect, equal) != self._asked:
            x0, y0, x1, y1 = rect
            self.box.invertX(x0 > x1)
            self.box.invertY(y0 > y1)
            self.box.setAspectLocked(equal)
            self.box.setRange(xRange=(x0, x1), yRange=(y0, y1), padding=0)
            self._asked = rect, equal

    @property
    def leader(self) -> PlotBox | None:
        box: PlotBox | None = self.box.linkedView(pg.ViewBox.XAxis)
        return box

    def follow(self, leader: PlotBox | None) -> None:
        """Pan and zoom together with another tile of the same shape, or with None, alone."""
        self._asked = None
        if leader is not None:
            self.box.setAspectLocked(False)  # two locks would argue over a pixel
        self.box.setXLink(leader)
        self.box.setYLink(leader)

    def _moved(self) -> None:
        if not self._arranging:
            self._asked = None
            self._read_surface(self.surface.theme, self.surface.scale)
            self.show_marks(self._marks)
            self.moved.emit()

    def _read_surface(self, theme: Theme, scale: float) -> None:
        box, area = self.box, self.area
        box.updateMatrix()
        across, up = box.viewRange()
        x0, x1 = reversed(across) if box.xInverted() else across
        y0, y1 = reversed(up) if box.yInverted() else up
        view = Viewport(x0, y0, x1, y1, int(area.width()), int(area.height()))
        frame = PlotFrame(view, int(area.x()), int(area.y()), (self._plot.x.log, self._plot.y.log))
        surface = replace(self.surface, frame=frame, theme=theme, scale=scale, draft=self.draft)
        if surface != self.surface:
            self.surface = surface
            wide, tall = np.abs(SPILL * view.pixel).tolist()
            wider = area.adjusted(-SPILL, -SPILL, SPILL, SPILL)
            seen = box.viewRect()
            self._limits = [(area, seen), (wider, seen.adjusted(-wide, -tall, wide, tall))]

    def show_marks(self, marks: list[Mark]) -> None:
        """From back to front. A mark takes over the item of the last one with its key."""
        plot, spare, repeats = self._plot, self.mark_items, Counter[str]()
        self._marks, self.mark_items = marks, {}
        for depth, mark in enumerate(filter(_has_ink, marks)):
            repeats[mark.key] += 1
            key = mark.key, repeats[mark.key], (make := item_class(mark))
            item: Any = spare.pop(key, None)
            if item is None:
                self.box.addItem(item := make(), ignoreBounds=True)
            if item.zValue() != depth:
                item.setZValue(depth)
            spills = not plot.of_data and (not plot.axes or isinstance(mark, Handles | Text))
            item.show_mark(mark, self.surface, *self._limits[spills])
            self.mark_items[key] = item
        for item in spare.values():
            self.box.removeItem(item)


def _has_ink(mark: Mark) -> bool:
    """Some are only there for the legend."""
    return not isinstance(mark, Points | Lines) or len(mark.xy) > 0
