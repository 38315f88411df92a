"""The items that show marks in a ViewBox, and the trim around it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from playground.figure.marks import Image, Mark
from playground.ui.plots.ink import clip
from playground.ui.plots.painters import prepare
from playground.ui.plots.rasters import image_colors
from playground.ui.plots.surface import Paint, Surface


@contextmanager
def faults_reported() -> Iterator[None]:
    """For an item's `paint`. An exception that reaches Qt from there can crash the process."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)


class MarkItem(pg.GraphicsObject):  # type: ignore[misc]
    """A mark that is mapped to pixels in NumPy, and painted there with ordinary pens.

    Qt's own mapping would stretch a pen with the axes, and round far-off points together in SVG.
    """

    def __init__(self) -> None:
        self._bounds = self._within = QRectF()
        self._shown: tuple[Mark, Surface] | None = None
        self._paint: Paint | None = None
        super().__init__()

    def show_mark(self, mark: Mark, surface: Surface, within: QRectF, bounds: QRectF) -> None:
        """It is cut off at a rect that is `within` in pixels, and `bounds` in the ViewBox."""
        if bounds is not self._bounds:
            self.prepareGeometryChange()
        self._within, self._bounds = within, bounds
        if self._shown != (mark, surface):
            self._shown = mark, surface
            # On the screen a newer mark may well come before this one is painted.
            self._paint = prepare(mark, surface) if surface.vector else None

    def boundingRect(self) -> QRectF:
        return self._bounds

    @faults_reported()
    def paint(self, painter: QPainter, *_: Any) -> None:
        if self._shown:
            self._paint = self._paint or prepare(*self._shown)
            painter.setWorldTransform(self.getViewWidget().to_device)
            clip(painter, self._within)
            self._paint(painter)


class RasterItem(pg.ImageItem):  # type: ignore[misc]
    """pyqtgraph's image, in the theme's colors."""

    def __init__(self) -> None:
        super().__init__(axisOrder="row-major")
        self._shown: object = None
        self._within, self._smooth = QRectF(), False

    def show_mark(self, mark: Image, surface: Surface, within: QRectF, bounds: QRectF) -> None:
        self._within, self._smooth = within, mark.smooth
        shown = mark, surface if surface.vector else surface.theme
        if shown != self._shown:
            self._shown = shown
            self.setImage(image_colors(mark, surface), autoLevels=False)
            corners = np.reshape(mark.rect, (2, 2)).astype(float)
            logs = np.log10(np.maximum(corners, 1e-300))
            start, end = np.where(surface.frame.log, logs, corners).tolist()
            self.setRect(QRectF(QPointF(*start), QPointF(*end)))

    @faults_reported()
    def paint(self, painter: QPainter, *rest: Any) -> None:
        own = painter.worldTransform()
        painter.setWorldTransform(self.getViewWidget().to_device)
        painter.setClipRect(self._within)
        painter.setWorldTransform(own)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
        super().paint(painter, *rest)


def item_class(mark: Mark) -> Callable[[], MarkItem | RasterItem]:
    """docs/architecture.md says why each kind of mark has the item that it has."""
    return RasterItem if isinstance(mark, Image) else MarkItem


class TrimItem(pg.GraphicsObject):  # type: ignore[misc]
    """Words in a part of the panel, such as its title, in pixels."""

    def __init__(self) -> None:
        self._rect = QRectF()
        self._paint: Paint | None = None
        super().__init__()

    def show_trim(self, rect: QRectF, paint: Paint) -> None:
        if rect != self._rect:
            self.prepareGeometryChange()
        self._rect, self._paint = rect, paint

    def boundingRect(self) -> QRectF:
        return self._rect

    @faults_reported()
    def paint(self, painter: QPainter, *_: Any) -> None:
        if self._paint and not self._rect.isEmpty():
            clip(painter, self._rect)
            self._paint(painter)
