"""A plot's place in its panel, and the map from data to pixels."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.engine.base import Array
from playground.figure.margins import LEGEND_ROW, Margins, is_large, least_legend_rows, note_pitch
from playground.figure.marks import (
    Area,
    Boxes,
    Handles,
    Image,
    Lines,
    Mark,
    Points,
    Rect,
    Segments,
    Text,
)
from playground.figure.panels import Axis, Plot, Size
from playground.figure.style import ANNOTATIONS
from playground.figure.viewport import Viewport, padded

CHARACTER = 6.6  # the width of a typical character of small text, in pixels
FARTHEST = 1e300  # of a range's ends, so that its length is a number too
SLIVER = 5  # limits this many times longer one way than the other fill the plot, at unequal scales


def plot_area(plot: Plot, size: Size, margins: Margins | None = None) -> tuple[int, int, int, int]:
    """The left, top, width and height of the part that holds the marks.

    A demo asks before it knows its notes, or the canvas's legend. Where those take more room and
    the scales are equal, the area shrinks both ways, so that it still shows what the demo drew.
    """
    large, needed = is_large(size), margins or Margins.of(plot, size)
    header, left = header_height(plot, size), axis_width(plot, size)
    right = (16 if large else 12) if plot.axes else 10
    width, room = size[0] - left - right, size[1] - header - axis_height(plot, size)
    height = room - LEGEND_ROW * needed.legend - note_pitch(size) * needed.notes
    rows = least_legend_rows(plot, size) if plot.of_data else needed.legend
    foreseen = room - LEGEND_ROW * rows
    if plot.equal and (plot.axes or plot.of_data) and 0 < height < foreseen:
        width = width * height // foreseen
    if (aspect := plot.look.aspect) and height > 0 and 1 / SLIVER < aspect < SLIVER:
        width, height = min(width, round(height * aspect)), min(height, round(width / aspect))
    return left, header + LEGEND_ROW * needed.legend, max(10, width), max(10, height)


def has_header(plot: Plot) -> bool:
    """The canvas must know before it has its numbers, so there only the choice counts."""
    numbers = not plot.look.hides("stats") if plot.of_data else bool(plot.stats)
    return numbers or not plot.look.hides("title")


def header_height(plot: Plot, size: Size) -> int:
    if not has_header(plot):
        return 12
    return 34 if is_large(size) else 30


def axis_height(plot: Plot, size: Size) -> int:
    """Of what lies between the marks and the notes."""
    if not plot.axes:
        return 10
    return (40 if is_large(size) else 37) - (0 if plot.x.label else 14)


def axis_width(plot: Plot, size: Size) -> int:
    if not plot.axes:
        return 10
    if plot.y.ticks is not None:
        longest = max((len(text) for _, text in plot.y.ticks), default=0)
        return round(min(longest * CHARACTER, size[0] / 3)) + (32 if plot.y.label else 16)
    if is_large(size):
        return 60
    if plot.of_data or not plot.y.label:
        return 50
    return max(50, 30 + 6 * _tick_characters(plot))


def _tick_characters(plot: Plot) -> int:
    """About as many as the longest number up the side has. The axis shortens any past six."""
    if plot.y.log:
        return 5
    ends = plot.look.limits[1] or _range(plot, plot.y, 1)
    low, high = sorted(end * (100 if plot.y.percent else 1) for end in ends)
    decimals = 0 if plot.y.whole else max(0, -math.floor(math.log10((high - low) / 2.25)))
    return min(6, max(len(f"{end:,.{decimals}f}") for end in (low, high)))


def ranges(plot: Plot, window: Rect | None = None) -> Rect:
    """What it asks to show, before equal scales. On a log axis that is log₁₀.

    `window` takes the place of its own, but not of limits that were typed.
    """
    if window := window or plot.window:
        ends = [(window[0], window[2]), (window[1], window[3])]
    else:
        ends = [_range(plot, plot.x, 0), _range(plot, plot.y, 1)]
    (x0, x1), (y0, y1) = map(_limited, ends, (plot.x, plot.y), plot.look.limits)
    return x0, y0, x1, y1


def _limited(
    ends: tuple[float, float], axis: Axis, limits: tuple[float, float] | None
) -> tuple[float, float]:
    """Typed limits in place of these ends, running the same way."""
    if limits is None or (axis.log and limits[0] <= 0):
        return ends
    low, high = map(math.log10, limits) if axis.log else limits
    return (low, high) if ends[0] < ends[1] else (high, low)


@dataclass(frozen=True)
class PlotFrame:
    """A plot's viewport, placed in its panel. On a log axis the viewport holds log₁₀."""

    view: Viewport
    left: int
    top: int
    log: tuple[bool, bool]

    @classmethod
    def of(cls, plot: Plot, size: Size) -> "PlotFrame":
        """As it will be drawn, for a demo that must know beforehand."""
        left, top, width, height = plot_area(plot, size)
        view = Viewport.of(ranges(plot), width, height, plot.equal)
        return cls(view, left, top, (plot.x.log, plot.y.log))

    @cached_property
    def _map(self) -> tuple[Array, Array, Array]:
        """The top left corner in the data, a pixel's step right and down, and that corner."""
        view = self.view
        corner = np.array([self.left, self.top], dtype=float)
        return np.array([view.x0, view.y1]), view.pixel * [1, -1], corner

    def to_pixels(self, xy: Array) -> Array:
        """Far-off positions are pulled in to where a painter can still handle them."""
        # Column by column in memory, as arithmetic along rows of two is several times slower.
        pixels = np.array(np.reshape(xy, (-1, 2)), dtype=float, order="F")
        start, unit, corner = self._map
        with np.errstate(all="ignore"):
            if any(self.log):
                pixels[:, self.log] = np.log10(np.maximum(pixels[:, self.log], 1e-300))
            pixels -= start
            pixels /= unit
            pixels += corner
        np.maximum(pixels, -1e6, out=pixels)
        return np.asarray(np.minimum(pixels, 1e6, out=pixels))

    def to_data(self, x: float, y: float) -> Array:
        start, unit, corner = self._map
        xy = np.asarray(((x, y) - corner) * unit + start)
        return np.where(self.log, 10.0 ** np.clip(xy, -300, 300), xy) if any(self.log) else xy

    def contains(self, x: float, y: float) -> bool:
        return 0 <= x - self.left <= self.view.width and 0 <= y - self.top <= self.view.height

    def clamp(self, x: float, y: float) -> tuple[float, float]:
        return (
            min(max(x, self.left), self.left + self.view.width),
            min(max(y, self.top), self.top + self.view.height),
        )


def _range(plot: Plot, axis: Axis, column: int) -> tuple[float, float]:
    if axis.range is None:
        marks = [mark for mark in plot.marks if mark.layer != ANNOTATIONS]
        values = np.concatenate([[], *(_positions(mark)[:, column] for mark in marks)])
        values = np.clip(values[np.isfinite(values)], -FARTHEST, FARTHEST)
        return padded(np.log10(values[values > 0]) if axis.log else values, 0.06)
    ends = np.log10(np.maximum(axis.range, 1e-300)) if axis.log else np.array(axis.range, float)
    start, end = (min(max(each, -FARTHEST), FARTHEST) for each in ends.tolist())
    if np.isfinite(ends).all() and abs(end - start) > 1e-13 * max(abs(start), abs(end)):
        return start, end
    return padded(np.where(np.isfinite(ends), (start, end), np.nan))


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
