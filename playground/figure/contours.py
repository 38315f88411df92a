"""Level lines of a function sampled on a grid."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from playground.engine.base import Array
from playground.figure.marks import joined


def contour_lines(
    xs: Array, ys: Array, values: Array, levels: Iterable[float], tolerance: float = 0.02
) -> Array:
    """Polylines where `values`, shape (len(ys), len(xs)), crosses the levels. xs, ys are even."""
    from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

    # contourpy's usual factory spends longer on masked arrays than the contouring takes.
    unknown = ~np.isfinite(values)
    rows, columns = np.indices(values.shape, dtype=float)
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
    cells = joined([np.asarray(line) for line in found if line is not None])
    if tolerance:
        cells = simplified(cells, tolerance)
    spacing = [(xs[-1] - xs[0]) / (len(xs) - 1), (ys[-1] - ys[0]) / (len(ys) - 1)]
    return np.asarray(cells * spacing + [xs[0], ys[0]])


def smoothed(xy: Array) -> Array:
    """Each vertex averaged with its neighbors, which takes the stairs out of a traced edge."""
    result = xy.copy()
    middle = (xy[:-2] + 2 * xy[1:-1] + xy[2:]) / 4
    result[1:-1] = np.where(np.isnan(middle), xy[1:-1], middle)
    return result


def simplified(xy: Array, tolerance: float) -> Array:
    """Without the vertices that lie within `tolerance` of the chord between their neighbors."""
    for _ in range(4):
        before, middle, after = xy[:-2:2], xy[1:-1:2], xy[2::2]
        chord, arm = after - before, middle - before
        height = np.abs(chord[:, 0] * arm[:, 1] - chord[:, 1] * arm[:, 0])
        keep = np.ones(len(xy), dtype=bool)
        keep[1:-1:2] = ~(height < tolerance * np.hypot(*chord.T))
        xy = xy[keep]
    return xy
