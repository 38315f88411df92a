"""One panel as a pyqtgraph view: an item for each mark, two axes, and the trim."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView, QWidget

from playground.figure.arrange import as_plot
from playground.figure.colors import THEMES, Theme
from playground.figure.frame import Frame, is_large
from playground.figure.marks import Handles, Mark, Text
from playground.figure.panels import Panel, Plot, Size
from playground.figure.ticks import ticks
from playground.ui.render.ink import elided, font, pen, text_width, write
from playground.ui.render.painters import prepare
from playground.ui.render.surface import Paint, Surface
from playground.ui.render.trim import paint_trim

EVERYWHERE = QRectF(0, 0, 20_000, 20_000)


class Layer(QGraphicsItem):
    """Paints what it was last given. Preparing waits for a paint, as some frames never get one.

    Every item sets its own clip, since Qt's SVG writer forgets to restore one.
    """

    def __init__(self) -> None:
        super().__init__()
        self.shows: tuple[Any, ...] = ()
        self._prepare: Callable[[], Paint] | None = None
        self._paint: Paint | None = None
        self._clip = QRectF()

    def set(self, prepare: Callable[[], Paint], clip: QRectF) -> None:
        self._prepare, self._paint, self._clip = prepare, None, clip

    def boundingRect(self) -> QRectF:
        return EVERYWHERE

    def paint(self, painter: QPainter, option: Any, widget: QWidget | None = None) -> None:
        if self._prepare is not None:
            self._paint = self._paint or self._prepare()
            painter.setClipRect(self._clip)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint(painter)


class Scale(pg.AxisItem):  # type: ignore[misc]
    """An axis that paints directly: the cached picture of its base class does not scale."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self.setStyle(hideOverlappingLabels=False, tickAlpha=255, tickTextOffset=4)
        self.shows: tuple[Any, ...] = ()
        self._specs: Any = None

    def set(
        self,
        box: QRectF,
        ends: tuple[float, float],
        marked: list[tuple[float, str]],
        surface: Surface,
        size: int,
    ) -> None:
        if self.shows == (shows := (box, ends, marked, surface.theme, size)):
            return
        self.shows, self._specs = shows, None
        self._ink, self._size = surface.color("muted"), size
        self.setPen(pen(surface.color("faint"), 1))
        self.setStyle(tickFont=font(size))
        self.setWidth(box.width()) if self.orientation == "left" else self.setHeight(box.height())
        self.setGeometry(box)
        # As shares of the axis, since pyqtgraph loses digits far from the origin.
        self.setRange(0, 1)
        self.setTicks([[((at - ends[0]) / (ends[1] - ends[0]), text) for at, text in marked]])
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(-200, -200, 20_000, 20_000)

    def paint(self, painter: QPainter, option: Any, widget: QWidget | None = None) -> None:
        if self.shows:
            self._specs = self._specs or self.generateDrawSpecs(painter)
        if self._specs:
            line, marks, labels = self._specs
            painter.setClipRect(self.boundingRect())
            for stroke, start, end in (line, *marks):
                painter.setPen(stroke)
                painter.drawLine(start, end)
            left = self.orientation == "left"
            for rect, _, text in labels:
                x, y = rect.right() if left else rect.center().x(), rect.center().y()
                write(painter, x, y, text, self._ink, self._size, align=1.0 if left else 0.5)


class Picture(QGraphicsView):
    """Shows a panel. With `export_scale`, it is never on screen and draws only vectors."""

    def __init__(self, export_scale: float | None = None) -> None:
        super().__init__()
        self._scene = QGraphicsScene(self)
        self._scene.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setScene(self._scene)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportUpdateMode(
            QGraphicsView.ViewportUpdateMode.NoViewportUpdate
        )  # `_draw_marks` asks
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setAcceptDrops(False)
        self.theme: Theme = THEMES["light"]
        self.panel = Panel()
        self.overlay: list[Mark] = []
        self.first_row = 0
        self.zoom = 1.0  # it is laid out smaller and enlarged, so type and lines grow alike
        self._export_scale = export_scale
        self._scaled: tuple[object, tuple[str, str]] = (None, ("", ""))
        self._layers: dict[str, Layer] = {}
        self._scales, self._trim = (Scale("bottom"), Scale("left")), Layer()
        around: list[QGraphicsItem] = [*self._scales, self._trim]
        for depth, item in enumerate(around, 10_000):
            item.setZValue(depth)
            self._scene.addItem(item)
        self._lay_out()

    @property
    def pixels(self) -> Size:
        return int(self.width() / self.zoom), int(self.height() / self.zoom)

    def set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self._lay_out()

    def show_panel(self, panel: Panel, overlay: list[Mark] | None = None) -> None:
        """`overlay` is drawn over it and takes no part in its ranges."""
        self.overlay = overlay or []
        if panel is self.panel:
            self._draw_marks()
        else:
            self.panel = panel
            self._lay_out()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self._lay_out()

    def scroll_to(self, row: int) -> None:
        self.first_row = row
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def render_to(self, painter: QPainter) -> None:
        area = QRectF(0, 0, *self.pixels)
        self._scene.render(painter, area, area)

    def _lay_out(self) -> None:
        size = self.pixels
        if self.sceneRect() != QRectF(0, 0, *size):
            self.setSceneRect(0, 0, *size)
        self.plot: Plot = as_plot(self.panel, size, self.first_row)
        self.frame = Frame.of(self.plot, size)
        scale = self._export_scale or self.devicePixelRatioF() * self.zoom
        self.surface = Surface(self.frame, self.theme, scale, self._export_scale is not None)
        plot, surface, names = self.plot, self.surface, self._draw_scales()
        self._trim.set(
            lambda: lambda painter: paint_trim(painter, plot, size, surface, names),
            self.sceneRect(),
        )
        self._draw_marks()

    def _draw_scales(self) -> tuple[str, str]:
        plot, frame, view = self.plot, self.frame, self.frame.view
        for scale in self._scales:
            scale.setVisible(plot.axes)
        if not plot.axes:
            return "", ""
        if self._scaled[0] == (wanted := (plot.x, plot.y, frame, self.theme, self.pixels)):
            return self._scaled[1]
        large = is_large(self.pixels)
        size, gap = (12, 85) if large else (11, 42)
        across, x_name = ticks(plot.x, view.x0, view.x1, int(view.width / gap))
        up, y_name = ticks(plot.y, view.y0, view.y1, int(view.height / (0.62 * gap)))
        room = view.width / max(1, len(across)) - 2
        across = [(at, elided(text, max(room, 24), size)) for at, text in across]
        room = frame.left - (28 if plot.y.label else 10)
        small = size if all(text_width(text, size) <= room for _, text in up) else size - 2
        if plot.y.ticks is not None:
            up = [(at, elided(text, room + 4, small)) for at, text in up]
        below = QRectF(frame.left, frame.top + view.height, view.width, 22)
        beside = QRectF(0, frame.top, frame.left, view.height)
        self._scales[0].set(below, (view.x0, view.x1), across, self.surface, size)
        self._scales[1].set(beside, (view.y0, view.y1), up, self.surface, small)
        self._scaled = wanted, (x_name, y_name)
        return x_name, y_name

    def _draw_marks(self) -> None:
        frame, surface = self.frame, self.surface
        area = QRectF(frame.left, frame.top, frame.view.width, frame.view.height)
        unused, self._layers = self._layers, {}
        for depth, mark in enumerate((*self.plot.marks, *self.overlay)):
            key = f"{mark.key} {depth}" if mark.key in self._layers else mark.key
            layer = self._layers[key] = unused.pop(key) if key in unused else self._new_layer()
            layer.setZValue(depth)
            if layer.shows != (mark, surface):
                layer.shows = (mark, surface)
                spills = not self.plot.axes or (
                    isinstance(mark, Handles | Text) and not self.plot.of_data
                )
                clip = area.adjusted(-8, -8, 8, 8) if spills else area
                layer.set(partial(prepare, mark, surface), clip)
        for layer in unused.values():
            self._scene.removeItem(layer)
        self.viewport().update()

    def _new_layer(self) -> Layer:
        layer = Layer()
        self._scene.addItem(layer)
        return layer
