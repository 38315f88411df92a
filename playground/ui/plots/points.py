"""Points: as paths for exports, as sprites on the screen, and as one image when they crowd."""

from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from playground.engine.base import Array
from playground.figure.colors import SHAPES, SLOTS, class_color, class_shape
from playground.figure.marks import Points
from playground.ui.plots.surface import Paint, Surface, as_qt, groups
from playground.ui.plots.symbols import Symbol, dress, sprite

Batches = list[tuple[Symbol, Array]]  # each symbol with the indices of its points
CROWD, CROWD_SIZE = 4000, 14  # so many points, and no larger than this
MARGIN = 12  # pixels around a crowd's image, for the symbols on its edge
LAYERS = 6  # a crowd's symbols take turns, so that the last class does not bury the others
SHAPE_OF_SLOT = np.arange(SLOTS) % len(SHAPES)


def _by_class(mark: Points, seen: Array) -> list[tuple[str, str, Array]] | None:
    """Each class's color, shape and points, if they differ in nothing else and are few."""
    color, shape = mark.color, mark.shape
    if len(seen) > CROWD or not all(map(np.isscalar, (mark.size, mark.alpha, mark.hollow))):
        return None
    if not (mark.alpha > 0 and 0 < mark.size < np.inf and seen.any()):
        return None
    if isinstance(color, str) and isinstance(shape, str):
        return [(color, shape, seen.nonzero()[0])]
    if color is not shape or not isinstance(color, np.ndarray):
        return None
    return [
        (class_color(slot), class_shape(slot), (seen & (color == slot)).nonzero()[0])
        for slot in sorted(set(color[seen].tolist()))
    ]


def _batches(mark: Points, surface: Surface, seen: Array) -> Batches:
    """Larger symbols come first, so that they cannot hide smaller ones."""
    paper, outlined = surface.packed("paper"), surface.theme.name == "print"
    if (by_class := _by_class(mark, seen)) is not None:
        size, empty = min(max(int(2 * mark.size), 1), 255) / 2, bool(mark.hollow)
        return [
            (Symbol(shape, size, surface.packed(role, mark.alpha), paper, empty, outlined), rows)
            for role, shape, rows in by_class
        ]
    # What all the points share stays one value, so that only what differs is sorted by.
    uniform = isinstance(mark.color, str) and not np.ndim(mark.alpha)
    colors = surface.rgba(mark.color, mark.alpha, 1 if uniform else len(seen))
    halves = np.atleast_1d(np.fmin(np.fmax(2 * mark.size, 1), 255).astype(int))
    hollow, shapes = np.atleast_1d(mark.hollow).astype(int), np.zeros(1, int)
    if not isinstance(mark.shape, str):
        shapes = SHAPE_OF_SLOT.take(np.atleast_1d(np.maximum(mark.shape, 0)), mode="wrap")
    keys = (255 - halves) << 40 | hollow << 33 | shapes << 34 | colors
    seen = seen & (colors >> 24 > 0)
    batches = []
    for rows in [np.flatnonzero(seen)] if len(keys) == 1 else groups(keys, seen):
        if len(rows):
            key = int(keys[rows[0] % len(keys)])
            shape = mark.shape if isinstance(mark.shape, str) else SHAPES[key >> 34 & 63]
            size, color, empty = (255 - (key >> 40)) / 2, key & 0xFFFFFFFF, bool(key >> 33 & 1)
            batches.append((Symbol(shape, size, color, paper, empty, outlined), rows))
    return batches


def _as_paths(batches: Batches, pixels: Array) -> Paint:
    def paint(painter: QPainter) -> None:
        for symbol, rows in batches:
            path = dress(painter, symbol)
            for x, y in pixels[rows].tolist():
                painter.drawPath(path.translated(x, y))

    return paint


def _as_sprites(batches: Batches, pixels: Array, scale: float) -> Paint:
    stamps, snapped = [], np.rint(pixels * scale) / scale
    for symbol, rows in batches:
        pixmap, table = sprite(symbol, scale), np.empty((len(rows), 10))
        table[:, :2] = snapped[rows]
        table[:, 2:] = 0, 0, pixmap.width(), pixmap.height(), 1 / scale, 1 / scale, 0, 1
        stamps.append((table, pixmap))

    def paint(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for table, pixmap in stamps:
            draw: Any = painter.drawPixmapFragments
            draw(*as_qt(table, QPainter.PixmapFragment), pixmap)

    return paint


@lru_cache(maxsize=4096)
def _stencil(symbol: Symbol, scale: float, width: int) -> tuple[Array, Array]:
    """The pixels that a symbol mostly covers: their offsets in a flat image, and their colors."""
    image = sprite(symbol, scale).toImage().convertToFormat(QImage.Format.Format_ARGB32)
    side = image.width()
    colors = np.frombuffer(image.constBits(), np.uint32).reshape(side, side)
    opacity = colors >> 24
    down, across = np.nonzero(opacity >= 0.5 * opacity.max())
    solid = colors[down, across] & 0xFFFFFF | np.uint32(symbol.color & 0xFF000000)
    return (down - side // 2) * width + across - side // 2, solid


def _as_image(batches: Batches, pixels: Array, surface: Surface) -> Paint:
    """Each symbol overwrites what is under it, which is many times faster than blending."""
    frame, scale = surface.frame, surface.scale
    pad = int(2 * MARGIN * scale) + 2
    left, top = round(frame.left * scale) - pad, round(frame.top * scale) - pad
    width, height = (int(side * scale) + 2 * pad for side in (frame.view.width, frame.view.height))
    places = np.nan_to_num(
        np.rint(pixels[:, 1] * scale - top) * width + np.rint(pixels[:, 0] * scale - left)
    ).astype(int)
    flat = np.zeros(width * height, np.uint32)
    layers = LAYERS if len(batches) <= SLOTS else 1
    for layer in range(layers):
        for symbol, rows in batches:
            offsets, colors = _stencil(symbol, scale, width)
            flat[places[rows[layer::layers], None] + offsets] = colors
    target = QRectF(left / scale, top / scale, width / scale, height / scale)

    def paint(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(target, QImage(flat.data, width, height, QImage.Format.Format_ARGB32))

    return paint


def points(mark: Points, surface: Surface) -> Paint:
    pixels = surface.frame.to_pixels(mark.xy)
    if len(pixels) > CROWD and not surface.vector and np.max(mark.size) <= CROWD_SIZE:
        seen = surface.near(pixels, MARGIN)
        if np.count_nonzero(seen) > CROWD:
            return _as_image(_batches(mark, surface, seen), pixels, surface)
    batches = _batches(mark, surface, surface.near(pixels))
    if surface.vector:
        return _as_paths(batches, pixels)
    return _as_sprites(batches, pixels, surface.scale)
