"""The things that a plot is made of. Positions are in its coordinates; sizes are in pixels.

A mark's key is stable from frame to frame, so the renderer updates its item in place. Later
marks are drawn on top. Anything at a NaN position is left out.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

import numpy as np

from playground.engine.base import Array
from playground.figure.colors import Color
from playground.figure.edits import Drag, Edit

Dash: TypeAlias = Literal["solid", "dashed", "dotted", "dash-dot", "long", "dash-dot-dot"]
Rect: TypeAlias = tuple[float, float, float, float]  # x0, y0, x1, y1


@dataclass(frozen=True, eq=False)
class Mark:
    """Points, Segments and Boxes are made of elements, which can be pointed at and clicked."""

    key: str
    _: KW_ONLY
    layer: str = ""  # what users show or hide it by; by default, the layer that drew it
    label: str = ""  # its entry in the legend
    hover: bool = False  # pointing at an element asks the demo's `hover`, with this key
    clicks: tuple[Edit | None, ...] = ()  # what a click on each element does


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """Shapes: those in colors.SHAPES, "cross", "ring" (an outline only), or a slot per point."""

    xy: Array  # (n, 2)
    color: Color = "ink"
    shape: str | Array = "circle"
    size: float | Array = 9.0
    hollow: bool | Array = False
    alpha: float | Array = 1.0
    rows: Array | None = None  # row ids: pointing at one lights it in every panel
    placed: bool = False  # these sit on their rows' points, and follow them during a drag


@dataclass(frozen=True, eq=False)
class Lines(Mark):
    """A polyline, broken at rows of NaN. `joined` makes one from several."""

    xy: Array  # (n, 2)
    color: str = "ink"
    width: float = 2.0
    dash: Dash = "solid"
    alpha: float = 1.0


@dataclass(frozen=True, eq=False)
class Segments(Mark):
    start: Array  # (n, 2)
    end: Array
    color: Color = "ink"
    width: float | Array = 1.0
    dash: Dash = "solid"
    alpha: float | Array = 1.0
    arrow: bool = False


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A line across the whole plot, at one x or one y."""

    x: float | None = None
    y: float | None = None
    color: str = "muted"
    width: float = 1.0
    dash: Dash = "dashed"
    alpha: float = 1.0


@dataclass(frozen=True, eq=False)
class Grid(Mark):
    """Squared paper. figure/grid.py has its spacing, which follows the zoom."""

    steps: tuple[float | None, float | None] = (None, None)  # typed ones, across and up
    whole: tuple[bool, bool] = (False, False)


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """Filled polygons, separated by rows of NaN. `band` makes one between two curves."""

    xy: Array
    color: str = "accent"
    alpha: float = 0.15


@dataclass(frozen=True, eq=False)
class Boxes(Mark):
    """Rectangles: bars, cells, nodes. Text shrinks to fit inside, and is cut if it must."""

    rects: Array  # (n, 4): x0, y0, x1, y1
    color: Color = "accent"
    alpha: float | Array = 1.0
    outline: Color | None = None
    outline_width: float | Array = 1.0
    radius: float = 0.0
    texts: tuple[str, ...] = ()
    text_color: Color = "ink"
    text_size: float = 12.0
    bold: bool = False
    align: Literal["left", "center", "right"] = "center"


@dataclass(frozen=True, eq=False)
class Text(Mark):
    """Plain text, never markup. `anchor` is the point of its box that sits on the position."""

    xy: Array  # (n, 2)
    texts: tuple[str, ...]
    color: Color = "ink"
    size: float = 12.0
    bold: bool = False
    anchor: tuple[float, float] = (0.5, 0.5)  # (0, 0) is its top left
    offset: tuple[float, float] = (0.0, 0.0)  # pixels right and down
    backed: bool = False  # on a patch of paper, to be read over other marks


@dataclass(frozen=True, eq=False)
class Image(Mark):
    """A color for each of (rows, columns) pixels. Row 0 lies at the rect's y0."""

    color: Color
    rect: Rect
    alpha: float | Array = 1.0
    smooth: bool = False


@dataclass(frozen=True, eq=False)
class Regions(Mark):
    """A class and a confidence at each pixel, packed as index × shades + shade. Row 0 is at y0."""

    pixels: Array
    slots: Array
    shades: int
    rect: Rect

    def class_at(self, xy: Array) -> Array:
        """The index into `slots` of the pixel under each position."""
        size = np.array(self.pixels.shape[::-1])
        place = (xy - self.rect[:2]) / np.subtract(self.rect[2:], self.rect[:2]) * size
        column, row = np.clip(place.astype(int), 0, size - 1).T
        return np.asarray(self.pixels[row, column].astype(int) // self.shades)


@dataclass(frozen=True, eq=False)
class Handles(Mark):
    """Knobs to drag. With `line`, each is a rule across the plot that can be grabbed anywhere."""

    xy: Array  # (n, 2); the coordinate along a line is not used
    drags: tuple[Drag, ...]
    color: Color = "accent"
    size: float = 15.0
    line: Literal["vertical", "horizontal"] | None = None
    filled: bool = False


def joined(pieces: list[Array] | Array) -> Array:
    """Several polylines or polygons as one array, with a row of NaN after each."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([gap[:0], *(part for piece in pieces for part in (piece, gap))])


def curve(x: Array, y: Array) -> Array:
    xy = np.empty((np.broadcast(x, y).size, 2))
    xy[:, 0], xy[:, 1] = x, y
    return xy


def band(x: Array, low: Array | float, high: Array | float) -> Array:
    """The polygon between two curves."""
    return np.vstack([curve(x, np.asarray(low)), curve(x, np.asarray(high))[::-1]])


def bars(x: Array, heights: Array, width: float = 0.8) -> Array:
    """The rects of upright bars."""
    return np.column_stack([x - width / 2, np.zeros(len(x)), x + width / 2, heights])


def ellipse(center: Array, covariance: Array, sigmas: float = 1.0) -> Array:
    """The points at this Mahalanobis distance from the center."""
    variances, axes = np.linalg.eigh(covariance)
    angle = np.linspace(0, 2 * np.pi, 73)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.asarray(center + sigmas * circle * np.sqrt(np.maximum(variances, 0)) @ axes.T)
