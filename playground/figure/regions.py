"""A model's regions at every pixel, without asking it about every pixel.

Predict on a coarse grid. Mark the cells whose corners disagree with each other or with a data
point inside, widen the marks by a cell, halve the marked cells, and repeat.
"""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import TypeAlias

import numpy as np

from playground.engine.base import Array
from playground.figure.contours import border, simplified, smoothed
from playground.figure.marks import Regions, joined
from playground.figure.viewport import Viewport, grid_points

# Positions (n, 2) -> the class index at each, and its lead over the runner-up. A lead is 0 on a
# boundary, and 1 or more where the model is sure.
Decide: TypeAlias = Callable[[Array], tuple[Array, Array]]

COARSE = 16  # pixels between the nodes of the first grid
PREVIEW = 5  # and of the last, in a preview
PREVIEW_SECONDS = 0.0015  # after which a preview makes do with twice that
SHADE_JUMP = 0.12  # a larger change of confidence within a cell is looked into, not blurred
MOST_PIXELS = 16_000_000


@dataclass(frozen=True, eq=False)
class Field:
    """Classes and leads at the nodes (xs, ys), each the center of one pixel of the picture."""

    xs: Array
    ys: Array
    labels: Array
    leads: Array

    def regions(self, key: str, slots: Array) -> Regions:
        shades = min(128, 256 // len(slots))
        shade = self.leads * (shades - 1)
        shade += 0.5
        pixels = np.minimum(shade, shades - 1, out=shade).astype(np.uint8)
        pixels += self.labels.astype(np.uint8, copy=False) * np.uint8(shades)
        dx, dy = self._spacing / 2
        rect = (self.xs[0] - dx, self.ys[0] - dy, self.xs[-1] + dx, self.ys[-1] + dy)
        return Regions(key, pixels, slots, shades, rect)

    def boundary(self) -> Array:
        """Smooth lines between the regions, placed where the leads fall to zero."""
        changes = self.labels[:, 1:][self.labels[:, 1:] != self.labels[:, :-1]]
        present = np.flatnonzero(np.bincount(np.append(self.labels[:, 0], changes))).tolist()
        # Every border of the last class is also a border of another.
        pieces = [border(self.labels == label, self.leads) for label in present[:-1]]
        cells_xy = simplified(smoothed(smoothed(joined(pieces))), 0.08)
        return np.asarray(cells_xy * self._spacing + [self.xs[0], self.ys[0]])

    def square_boundary(self) -> Array:
        """The edges of the pixels themselves, for regions made of rectangles."""
        upright = _runs(self.labels[:, 1:].T != self.labels[:, :-1].T)
        level = _runs(self.labels[1:] != self.labels[:-1])[:, ::-1]
        return np.asarray(np.vstack([upright, level]) * self._spacing + [self.xs[0], self.ys[0]])

    def pin(self, places: Array, expected: Array, decide: Decide) -> None:
        """Where a point's pixel lacks its expected class, give the pixel the class at that point.

        A border can pass between a point and its pixel's center, and an island can be tiny.
        """
        nodes = np.rint((places - [self.xs[0], self.ys[0]]) / self._spacing)
        seen = np.flatnonzero(((nodes >= 0) & (nodes < self.labels.shape[::-1])).all(axis=1))
        column, row = nodes[seen].astype(int).T
        odd = self.labels[row, column] != expected[seen]
        if odd.any():
            self.labels[row[odd], column[odd]] = decide(places[seen[odd]])[0]

    @property
    def _spacing(self) -> Array:
        sizes = [len(self.xs) - 1, len(self.ys) - 1]
        return np.divide([self.xs[-1] - self.xs[0], self.ys[-1] - self.ys[0]], sizes)


def _runs(differs: Array) -> Array:
    """A segment from (i + ½, start − ½) to (i + ½, end − ½) for each run of True in row i."""
    lines = np.flatnonzero(differs.any(axis=1))
    line, place = np.nonzero(np.diff(differs[lines], axis=1, prepend=False, append=False))
    ends = np.column_stack([lines[line] + 0.5, place - 0.5]).reshape(-1, 2, 2)
    return np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)


def pixel_centers(view: Viewport, spacing: float, multiple: int = 1) -> tuple[Array, Array]:
    """Centers `spacing` pixels apart that cover the view, in a multiple of `multiple` gaps."""

    def centers(start: float, pixel: float, pixels: float) -> Array:
        gaps = max(1, int(np.ceil((pixels / spacing - 1) / multiple))) * multiple
        return np.asarray(start + pixel * spacing * (np.arange(gaps + 1) + 0.5))

    return centers(view.x0, view.pixel[0], view.width), centers(view.y0, view.pixel[1], view.height)


def pixel_spacing(view: Viewport, preview: bool) -> float:
    """One device pixel when settled, short of a poster-sized export."""
    if preview:
        return PREVIEW
    return max(1 / view.scale, float(np.sqrt(view.width * view.height / MOST_PIXELS)))


def trace(decide: Decide, view: Viewport, anchors: Array, preview: bool) -> Field:
    """`anchors` are places, the data points, around which an island must not be missed."""
    began, spacing = perf_counter(), pixel_spacing(view, preview)
    stride = 2 ** max(0, round(np.log2(COARSE / spacing)))
    xs, ys = pixel_centers(view, spacing, stride)
    shape = len(ys[::stride]), len(xs[::stride])
    nodes = (anchors - [xs[0], ys[0]]) / (view.pixel * spacing)
    seen = ((nodes >= 0) & (nodes < [len(xs) - 1, len(ys) - 1])).all(axis=1)
    seen &= not preview or len(anchors) <= 500
    nodes, first = nodes[seen].astype(int), grid_points(xs[::stride], ys[::stride])
    found, lead = decide(np.vstack([first, anchors[seen]]))
    labels, anchor_labels = found[: len(first)].astype(np.uint8).reshape(shape), found[len(first) :]
    leads = np.minimum(lead[: len(first)], 4).astype(np.float32).reshape(shape)

    while stride > 1 and not (stride == 2 and preview and perf_counter() - began > PREVIEW_SECONDS):
        corner = labels[:-1, :-1]
        marked = (corner != labels[1:, :-1]) | (corner != labels[:-1, 1:])
        marked |= corner != labels[1:, 1:]
        column, row = (nodes // stride).T
        odd = corner[row, column] != anchor_labels
        marked[row[odd], column[odd]] = True
        if not preview:
            marked = _widened(marked)
            if stride > 2:
                marked |= _jumps(np.minimum(leads, 1))

        stride //= 2
        labels, leads = _doubled(labels, leads)
        rows, columns = _new_nodes(marked)
        if len(rows):
            found, lead = decide(np.column_stack([xs[columns * stride], ys[rows * stride]]))
            labels[rows, columns], leads[rows, columns] = found, np.minimum(lead, 4)
    field = Field(xs[::stride], ys[::stride], labels, leads)
    if not preview:
        field.pin(anchors[seen], anchor_labels, decide)
    return field


def _widened(marked: Array) -> Array:
    tall = marked.copy()
    tall[1:] |= marked[:-1]
    tall[:-1] |= marked[1:]
    wide = tall.copy()
    wide[:, 1:] |= tall[:, :-1]
    wide[:, :-1] |= tall[:, 1:]
    return wide


def _jumps(shade: Array) -> Array:
    diagonal = np.abs(shade[:-1, :-1] - shade[1:, 1:])
    return np.asarray(np.maximum(diagonal, np.abs(shade[1:, :-1] - shade[:-1, 1:])) > SHADE_JUMP)


def _doubled(labels: Array, leads: Array) -> tuple[Array, Array]:
    """The grid with a node between every two: labels copied, leads interpolated."""
    shape = 2 * leads.shape[0] - 1, 2 * leads.shape[1] - 1
    fine, copied = np.empty(shape, dtype=np.float32), np.empty(shape, dtype=np.uint8)
    fine[::2, ::2] = leads
    fine[::2, 1::2] = (leads[:, :-1] + leads[:, 1:]) * 0.5
    np.add(fine[:-1:2], fine[2::2], out=fine[1::2])
    fine[1::2] *= 0.5
    copied[::2, ::2] = labels
    copied[::2, 1::2] = labels[:, :-1]
    copied[1::2] = copied[:-1:2]
    return copied, fine


def _new_nodes(marked: Array) -> tuple[Array, Array]:
    """The rows and columns, in the doubled grid, of the marked cells' centers and side middles."""
    wanted = np.zeros((2 * marked.shape[0] + 1, 2 * marked.shape[1] + 1), dtype=bool)
    row, column = np.divmod(np.flatnonzero(marked), marked.shape[1])
    width = wanted.shape[1]
    around = np.array([1, width, width + 1, width + 2, 2 * width + 1])
    wanted.put(2 * (row * width + column) + around[:, None], True)
    return np.divmod(np.flatnonzero(wanted), width)
