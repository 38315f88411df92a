"""Where a plot's parts go in a panel of a given size, and the map from data to pixels."""

from dataclasses import dataclass

import numpy as np

from playground.engine.base import Array
from playground.figure.marks import Area, Boxes, Handles, Image, Lines, Mark, Points, Segments, Text
from playground.figure.panels import Axis, Plot, Size
from playground.figure.ticks import ticks
from playground.figure.viewport import Viewport, padded

CHARACTER = 6.6  # the width of a typical character of small text, in pixels
LEGEND_ROW = 18


def is_large(size: Size) -> bool:
    """Whether a panel has room for the canvas's larger title and type."""
    return size[0] >= 340 and size[1] >= 290


def legend_rows(plot: Plot, size: Size) -> int:
    """The point canvas keeps the same number whatever it shows, so that its axes never move."""
    if plot.of_data:
        return int(size[1] >= 220)
    labels = {mark.label for mark in plot.marks if mark.label}
    needed = (sum(len(label) * 5.6 + 29 for label in labels) - 9) / max(1, size[0] - 18)
    return min(int(np.ceil(needed)), 2) if labels else 0


def plot_area(plot: Plot, size: Size) -> tuple[int, int, int, int]:
    """The left, top, width and height of the part that holds the marks."""
    large = is_large(size)
    top = (40 if large else 30) + LEGEND_ROW * legend_rows(plot, size)
    left, right, bottom = 10, 10, 10
    if plot.axes:
        left, right, bottom = (60, 16, 44) if large else (50, 12, 37)
        if not large and plot.y.label and plot.y.ticks is None and not plot.of_data:
            left = max(left, _widest_tick(plot, size) + 30)
        if plot.y.ticks is not None:
            longest = max((len(text) for _, text in plot.y.ticks), default=0)
            left = round(min(longest * CHARACTER, size[0] / 3)) + (32 if plot.y.label else 16)
        bottom -= 0 if plot.x.label else 14
    return left, top, max(10, size[0] - left - right), max(10, size[1] - top - bottom)


def _widest_tick(plot: Plot, size: Size) -> int:
    marked = ticks(plot.y, *_range(plot, plot.y, 1), size[1] // 40)[0]
    return round(6.2 * max((len(text) for _, text in marked), default=0))


@dataclass(frozen=True)
class Frame:
    """A plot's viewport, placed in its panel. On a log axis the viewport holds log₁₀."""

    view: Viewport
    left: int
    top: int
    log: tuple[bool, bool]

    @classmethod
    def of(cls, plot: Plot, size: Size) -> "Frame":
        left, top, width, height = plot_area(plot, size)
        (x0, x1), (y0, y1) = _range(plot, plot.x, 0), _range(plot, plot.y, 1)
        view = Viewport.of((x0, y0, x1, y1), width, height, plot.equal)
        return cls(view, left, top, (plot.x.log, plot.y.log))

    def to_pixels(self, xy: Array) -> Array:
        """Far-off positions are pulled in to where a painter can still handle them."""
        xy = np.asarray(xy, dtype=float).reshape(-1, 2)
        view, pixels = self.view, np.empty(xy.shape, order="F")
        # Column by column, as arithmetic along rows of two is several times slower.
        axes = (view.x0, view.x1, view.width, self.left), (view.y1, view.y0, view.height, self.top)
        with np.errstate(all="ignore"):
            for index, (start, end, length, corner) in enumerate(axes):
                values = xy[:, index]
                values = np.log10(np.maximum(values, 1e-300)) if self.log[index] else values
                pixels[:, index] = (values - start) / ((end - start) / length) + corner
        np.maximum(pixels, -1e6, out=pixels)
        return np.asarray(np.minimum(pixels, 1e6, out=pixels))

    def to_data(self, x: float, y: float) -> Array:
        shift = np.array([x - self.left, self.top - y]) * self.view.pixel
        xy = shift + np.array([self.view.x0, self.view.y1])
        return np.asarray(np.where(self.log, 10.0 ** np.clip(xy, -300, 300), xy))

    def contains(self, x: float, y: float) -> bool:
        return 0 <= x - self.left <= self.view.width and 0 <= y - self.top <= self.view.height

    def clamp(self, x: float, y: float) -> tuple[float, float]:
        return (
            min(max(x, self.left), self.left + self.view.width),
            min(max(y, self.top), self.top + self.view.height),
        )


def _range(plot: Plot, axis: Axis, column: int) -> tuple[float, float]:
    if axis.range is None:
        values = np.concatenate([[], *(_positions(mark)[:, column] for mark in plot.marks)])
        return padded(np.log10(values[values > 0]) if axis.log else values, 0.06)
    ends = np.log10(np.maximum(axis.range, 1e-300)) if axis.log else np.array(axis.range, float)
    if not np.isfinite(ends).all() or abs(ends[1] - ends[0]) <= 1e-13 * np.abs(ends).max():
        return padded(ends)
    return float(ends[0]), float(ends[1])


def _positions(mark: Mark) -> Array:
    match mark:
        case Points() | Lines() | Area() | Text() | Handles(line=None):
            return np.reshape(mark.xy, (-1, 2))
        case Segments():
            return np.reshape([mark.start, mark.end], (-1, 2))
        case Boxes():
            return np.reshape(mark.rects, (-1, 2))
        case Image():
            return np.reshape(mark.rect, (2, 2))
    return np.empty((0, 2))
