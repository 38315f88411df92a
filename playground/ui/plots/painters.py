"""Each kind of mark that a MarkItem shows, prepared once into a function that paints it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from playground.engine.base import Array
from playground.figure import marks
from playground.figure.frame import PlotFrame
from playground.figure.grid import grid_steps, multiples
from playground.ui.plots.ink import elided, patch, pen, text_width, write
from playground.ui.plots.points import points
from playground.ui.plots.rasters import regions
from playground.ui.plots.surface import Paint, Surface, as_qt, groups

SMALLEST_TEXT = 8
PIECE = 150  # vertices
MOST_PIECES = 100


def _path(pixels: Array) -> QPainterPath:
    path = QPainterPath()
    finite = np.isfinite(pixels[:, 0] + pixels[:, 1])
    if finite.all():
        polygon = pg.functions.create_qpolygonf(len(pixels))
        pg.functions.ndarray_from_qpolygonf(polygon)[:] = pixels
        path.addPolygon(polygon)
    elif np.count_nonzero(finite) > 1:
        path = pg.arrayToQPath(pixels[:, 0], pixels[:, 1], connect="finite")
    return path


def _vertices(xy: Array, surface: Surface) -> Array:
    """In pixels. Of a very long line, only the first of each run within one device pixel."""
    pixels = surface.frame.to_pixels(xy)
    if len(pixels) < 4000:
        return pixels
    cells = np.floor(pixels * surface.scale)
    return np.asarray(pixels[np.append(True, (cells[1:] != cells[:-1]).any(axis=1))])


def _stroke(color: QColor, width: float, dash: str, surface: Surface) -> QPen:
    """Qt strokes a line of one device pixel many times faster than a wider one. So on a dense
    screen a faint line is drawn that thin and darker, which is the same ink to the eye."""
    ink = color.alphaF() * width * surface.scale
    if surface.vector or surface.scale <= 1 or dash != "solid" or width > 1 or ink > 1:
        return pen(color, width, dash)
    darker = QColor(color)
    darker.setAlphaF(ink)
    return pen(darker, 0.999 / surface.scale)


def _lines(mark: marks.Lines, surface: Surface) -> Paint:
    pixels = _vertices(mark.xy, surface)
    stroke = _stroke(surface.color(mark.color, mark.alpha), mark.width, mark.dash, surface)
    if surface.draft and mark.dash == "solid":
        return _unjoined(pixels, stroke)
    # Qt's stroker slows down badly on a long, winding path, so the screen gets short pieces.
    if surface.vector or stroke.widthF() * surface.scale <= 1:
        pieces = [pixels]
    elif mark.dash == "solid" and mark.alpha == 1:
        pieces = [pixels[max(0, at - 2) : at + PIECE] for at in range(0, len(pixels), PIECE)]
    else:  # an overlap would show, so cut only where the line is broken anyway
        breaks = np.flatnonzero(np.isnan(pixels[:, 0]))
        pieces = np.split(pixels, breaks[:: 1 + len(breaks) // MOST_PIECES])
    paths = list(map(_path, pieces))

    def paint(painter: QPainter) -> None:
        for path in paths:
            painter.strokePath(path, stroke)

    return paint


def _unjoined(pixels: Array, stroke: QPen) -> Paint:
    """Segment by segment, which is 2 to 40 times faster. Square ends hide the seams."""
    lines = np.hstack([pixels[:-1], pixels[1:]])
    lines = np.ascontiguousarray(lines[np.isfinite(lines.sum(axis=1))], float)
    if stroke.color().alpha() == 255:
        stroke.setCapStyle(Qt.PenCapStyle.SquareCap)

    def paint(painter: QPainter) -> None:
        if len(lines):
            painter.setPen(stroke)
            painter.drawLines(*as_qt(lines, QLineF))

    return paint


def _segments(mark: marks.Segments, surface: Surface) -> Paint:
    start, end = surface.frame.to_pixels(mark.start), surface.frame.to_pixels(mark.end)
    colors = surface.rgba(mark.color, mark.alpha, len(start))
    widths = np.full(len(start), np.rint(np.fmax(mark.width, 0) * 5).astype(int))
    lengths = np.hypot(*(end - start).T)
    batches, heads = [], []
    for group in groups(widths << 32 | colors, lengths > 0.05):
        color, width = QColor.fromRgba(int(colors[group[0]])), widths[group[0]] / 5
        tips = end[group]
        if mark.arrow:
            size = np.minimum(6 + 2.2 * width, lengths[group])[:, None]
            along = (tips - start[group]) / lengths[group, None] * size
            side = along[:, ::-1] * [0.4, -0.4]
            for corners in np.stack([tips, tips - along + side, tips - along - side], axis=1):
                heads.append((color, QPolygonF([QPointF(x, y) for x, y in corners.tolist()])))
            tips = tips - 0.9 * along
        lines = np.ascontiguousarray(np.hstack([start[group], tips]), float)
        batches.append((_stroke(color, width, mark.dash, surface), lines))

    def paint(painter: QPainter) -> None:
        for stroke, lines in batches:
            painter.setPen(stroke)
            painter.drawLines(*as_qt(lines, QLineF))
        painter.setPen(Qt.PenStyle.NoPen)
        for color, head in heads:
            painter.setBrush(color)
            painter.drawPolygon(head)

    return paint


def _across(frame: PlotFrame, x: float | None, y: float | None) -> QLineF:
    """The line across the plot at this pixel column or row."""
    if x is not None:
        return QLineF(x, frame.top, x, frame.top + frame.view.height)
    return QLineF(frame.left, y or 0.0, frame.left + frame.view.width, y or 0.0)


def _rule(mark: marks.Rule, surface: Surface) -> Paint:
    x, y = surface.frame.to_pixels(np.array([mark.x or 0.0, mark.y or 0.0]))[0].tolist()
    line = _across(surface.frame, None if mark.x is None else x, y)

    def paint(painter: QPainter) -> None:
        if math.isfinite(x + y):
            painter.setPen(pen(surface.color(mark.color, mark.alpha), mark.width, mark.dash))
            painter.drawLine(line)

    return paint


def _grid(mark: marks.Grid, surface: Surface) -> Paint:
    frame, lines = surface.frame, []
    view, (across, up) = frame.view, grid_steps(mark, frame)
    for x in across * np.array(multiples(across, view.x0, view.x1)):
        lines.append(_across(frame, frame.left + (x - view.x0) / view.pixel[0], None))
    for y in up * np.array(multiples(up, view.y0, view.y1)):
        lines.append(_across(frame, None, frame.top + (view.y1 - y) / view.pixel[1]))

    def paint(painter: QPainter) -> None:
        painter.setPen(pen(surface.color("ink", 0.2), 0.8))
        painter.drawLines(lines)

    return paint


def _area(mark: marks.Area, surface: Surface) -> Paint:
    path = _path(_vertices(mark.xy, surface))
    path.setFillRule(Qt.FillRule.WindingFill)
    return lambda painter: painter.fillPath(path, surface.color(mark.color, mark.alpha))


def pixel_rects(frame: PlotFrame, rects: Array) -> Array:
    """Left, top, right and bottom."""
    return np.sort(frame.to_pixels(rects).reshape(-1, 2, 2), axis=1).reshape(-1, 4)


def _fitting_size(texts: list[list[str]], room: Array, size: float, bold: bool) -> int:
    """One size for all the boxes of a mark, so that they look alike."""
    for lines, (width, height) in zip(texts, room.tolist(), strict=True):
        if lines:
            longest = max(text_width(line, 12, bold) for line in lines) / 12
            size = min(size, (width - 6) / max(longest, 0.1), (height - 1) / (1.2 * len(lines)))
    return int(size)


def _boxes(mark: marks.Boxes, surface: Surface) -> Paint:
    if mark.outline is None and not mark.texts and not np.any(mark.alpha):
        return lambda painter: None  # they are only there to be pointed at
    corners = pixel_rects(surface.frame, mark.rects)
    count, room = len(corners), corners[:, 2:] - corners[:, :2]
    drawn = np.flatnonzero(np.isfinite(corners).all(axis=1)).tolist()
    rects = [QRectF(*row) for row in np.hstack([corners[:, :2], room]).tolist()]
    fills = surface.rgba(mark.color, mark.alpha, count).tolist()
    outlines = [] if mark.outline is None else surface.rgba(mark.outline, 1.0, count).tolist()
    widths = np.broadcast_to(mark.outline_width, count).tolist()
    inks = surface.rgba(mark.text_color, 1.0, count).tolist()
    texts = [text.splitlines() for text in mark.texts] or [[]] * count
    size = _fitting_size(texts, np.nan_to_num(room), mark.text_size, mark.bold)
    size = max(size, min(int(mark.text_size), 10 if room[:, 1].min(initial=99) > 12 * 2 else 9))
    align = {"left": 0.0, "center": 0.5, "right": 1.0}[mark.align]

    def paint(painter: QPainter) -> None:
        for i in drawn:
            if fills[i] >> 24 or outlines:
                edge = pen(QColor.fromRgba(outlines[i]), widths[i]) if outlines else None
                painter.setPen(edge or Qt.PenStyle.NoPen)
                painter.setBrush(QColor.fromRgba(fills[i]))
                radius = min(mark.radius, rects[i].width() / 2, rects[i].height() / 2)
                painter.drawRoundedRect(rects[i], radius, radius)
        for i in drawn:
            rect = rects[i]
            own = min(size, int(rect.height()))
            lines = (
                texts[i][: max(1, int(rect.height() / (1.1 * size)))]
                if own >= SMALLEST_TEXT
                else []
            )
            for row, line in enumerate(lines):
                y = rect.center().y() + (row - (len(lines) - 1) / 2) * 1.2 * own
                x = rect.left() + 4 + align * (rect.width() - 8)
                line = elided(line, rect.width() - 2, own, mark.bold)
                write(painter, x, y, line, QColor.fromRgba(inks[i]), own, mark.bold, align)

    return paint


def _text(mark: marks.Text, surface: Surface) -> Paint:
    pixels = surface.frame.to_pixels(mark.xy) + mark.offset
    colors, size = surface.rgba(mark.color, 1.0, len(pixels)).tolist(), round(mark.size)
    backing, (across, down) = surface.color("paper", 0.85), mark.anchor

    def paint(painter: QPainter) -> None:
        for i in np.flatnonzero(surface.near(pixels, 200)).tolist():
            (x, y), lines = pixels[i].tolist(), mark.texts[i].splitlines() or [""]
            width = max(text_width(line, size, mark.bold) for line in lines)
            height = 1.25 * size * len(lines)
            top = y - down * height
            if mark.backed and width:
                patch(painter, QRectF(x - across * width - 2, top, width + 4, height), backing, 3)
            for row, line in enumerate(lines):
                middle = top + (row + 0.5) * 1.25 * size
                write(painter, x, middle, line, QColor.fromRgba(colors[i]), size, mark.bold, across)

    return paint


def handle_places(mark: marks.Handles, frame: PlotFrame) -> Array:
    """In pixels. The knob of a line sits at its top or its right end."""
    pixels = frame.to_pixels(mark.xy)
    if mark.line == "vertical":
        pixels[:, 1] = frame.top + mark.size / 2 + 1
    elif mark.line == "horizontal":
        pixels[:, 0] = frame.left + frame.view.width - mark.size / 2 - 2
    return pixels


def _handles(mark: marks.Handles, surface: Surface) -> Paint:
    pixels, paper = handle_places(mark, surface.frame), surface.color("paper")
    colors, radius = surface.rgba(mark.color, 1.0, len(pixels)).tolist(), mark.size / 2

    def paint(painter: QPainter) -> None:
        for i in np.flatnonzero(surface.near(pixels)).tolist():
            (x, y), color = pixels[i].tolist(), QColor.fromRgba(colors[i])
            if mark.line:
                painter.setPen(pen(color, 1.5, "dashed"))
                painter.drawLine(_across(surface.frame, x if mark.line == "vertical" else None, y))
            painter.setPen(pen(surface.color("ink") if mark.filled else color, 2))
            painter.setBrush(paper)
            painter.drawEllipse(QPointF(x, y), radius, radius)
            if mark.filled:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(color)
                painter.drawEllipse(QPointF(x, y), radius - 3, radius - 3)

    return paint


_PAINTERS: dict[type, Callable[[Any, Surface], Paint]] = {
    marks.Points: points,
    marks.Lines: _lines,
    marks.Segments: _segments,
    marks.Rule: _rule,
    marks.Grid: _grid,
    marks.Area: _area,
    marks.Boxes: _boxes,
    marks.Text: _text,
    marks.Regions: regions,
    marks.Handles: _handles,
}


def prepare(mark: marks.Mark, surface: Surface) -> Paint:
    return _PAINTERS[type(mark)](mark, surface)
