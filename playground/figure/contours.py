"""Level lines of a function sampled on a grid."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from playground.engine.base import Array
from playground.figure.marks import joined

TILE = 16  # cells a side
FEW_CELLS = 40_000  # below which one pass over the whole grid is quicker than finding its tiles


@lru_cache(maxsize=4)
def _indices(shape: tuple[int, ...]) -> Array:
    return np.indices(shape, dtype=float)


def _level_lines(columns: Array, rows: Array, values: Array, levels: Iterable[float]) -> Array:
    """All three have one shape. No line passes a value that is not finite."""
    from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

    # contourpy's usual factory spends longer on masked arrays than the contouring takes.
    unknown = ~np.isfinite(values)
    mask: Any = unknown if unknown.any() else None
    generator = SerialContourGenerator(
        columns,
        rows,
        np.asarray(values, dtype=float),
        mask,
        corner_mask=True,
        quad_as_tri=False,
        line_type=LineType.ChunkCombinedNan,
        fill_type=FillType.OuterOffset,
        z_interp=ZInterp.Linear,
    )
    found = [generator.lines(float(level))[0][0] for level in levels]
    return joined([np.asarray(line) for line in found if line is not None])


def contour_lines(
    xs: Array, ys: Array, values: Array, levels: Iterable[float], tolerance: float = 0.02
) -> Array:
    """Polylines where `values`, shape (len(ys), len(xs)), crosses the levels. xs, ys are even."""
    rows, columns = _indices(values.shape)
    cells = _level_lines(columns, rows, values, levels)
    if tolerance:
        cells = simplified(cells, tolerance)
    spacing = [(xs[-1] - xs[0]) / (len(xs) - 1), (ys[-1] - ys[0]) / (len(ys) - 1)]
    return np.asarray(cells * spacing + [xs[0], ys[0]])


def border(inside: Array, depth: Array) -> Array:
    """Polylines, in columns and rows, around the nodes that are `inside`.

    `depth` is how far each node is from the border, on either side. Of a large grid, only the
    tiles that the border crosses are looked at: they are stacked, with a gap after each.
    """
    if inside.size < FEW_CELLS:
        rows, columns = _indices(inside.shape)
        return _level_lines(columns, rows, _signed(inside, depth), [0.0])
    top, left = _crossed_tiles(inside)
    if not len(top):
        return joined([])
    rows = np.minimum(top[:, None] + np.arange(TILE + 2), inside.shape[0] - 1)
    columns = np.minimum(left[:, None] + np.arange(TILE + 1), inside.shape[1] - 1)
    rows, columns = np.broadcast_arrays(rows[:, :, None], columns[:, None, :])
    nodes = rows * inside.shape[1] + columns
    values = _signed(inside.take(nodes), depth.take(nodes))
    values[:, -1] = np.nan
    x, y, z = (each.reshape(-1, TILE + 1).astype(float) for each in (columns, rows, values))
    return _chained(_level_lines(x, y, z, levels=[0.0]))


def _signed(inside: Array, depth: Array) -> Array:
    return np.where(inside, depth + 1e-6, -1e-6 - depth)


def _crossed_tiles(inside: Array) -> tuple[Array, Array]:
    """The first row and column of each tile that has a cell whose corners differ."""
    corner = inside[:-1, :-1]
    crossed = (corner != inside[1:, :-1]) | (corner != inside[:-1, 1:]) | (corner != inside[1:, 1:])
    row, column = np.divmod(np.flatnonzero(crossed), crossed.shape[1])
    tiles = np.zeros(np.array(crossed.shape) // TILE + 1, dtype=bool)
    tiles[row // TILE, column // TILE] = True
    top, left = np.nonzero(tiles)
    return TILE * top, TILE * left


def _chained(xy: Array) -> Array:
    """With each polyline carried on by the one that starts where it ends."""
    ends = np.flatnonzero(np.isnan(xy[:, 0]))
    starts = np.append(0, ends[:-1] + 1)
    heads, tails = (xy[at].round(9).view(complex)[:, 0].tolist() for at in (starts, ends - 1))
    unused: dict[complex, list[int]] = defaultdict(list)
    for piece, head in enumerate(heads):
        unused[head].append(piece)
    continued = set(tails)
    spans = []
    # Open lines come first, so that none is entered in its middle. The rest are loops.
    for place in sorted(heads, key=continued.__contains__):
        first = True
        while unused[place]:
            piece = unused[place].pop()
            spans.append(xy[starts[piece] + (not first) : ends[piece]])
            place, first = tails[piece], False
        spans += [] if first else [xy[-1:]]
    return np.concatenate(spans)


def smoothed(xy: Array) -> Array:
    """Each vertex averaged with its neighbors, which takes the stairs out of a traced edge."""
    result = xy.copy()
    middle = (xy[:-2] + 2 * xy[1:-1] + xy[2:]) / 4
    result[1:-1] = np.where(np.isnan(middle), xy[1:-1], middle)
    return result


def simplified(xy: Array, tolerance: float) -> Array:
    """Without the vertices that lie within `tolerance` of the chord between their neighbors."""
    z = np.ascontiguousarray(xy, dtype=float).view(complex)[:, 0]  # one array, not two columns
    with np.errstate(invalid="ignore"):
        for _ in range(4):
            chord = z[2::2] - z[:-2:2]
            height = np.abs((chord.conj() * (z[1:-1:2] - z[:-2:2])).imag)
            keep = np.ones(len(z), dtype=bool)
            keep[1:-1:2] = ~(height < tolerance * np.abs(chord))
            z = z[keep]
    return z.view(float).reshape(-1, 2)
