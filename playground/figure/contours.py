"""Level lines of a function sampled on a grid."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from playground.engine.base import Array
from playground.figure.marks import joined


@lru_cache(maxsize=4)
def _indices(shape: tuple[int, ...]) -> Array:
    return np.indices(shape, dtype=float)


def contour_lines(
    xs: Array, ys: Array, values: Array, levels: Iterable[float], tolerance: float = 0.02
) -> Array:
    """Polylines where `values`, shape (len(ys), len(xs)), crosses the levels. xs, ys are even."""
    from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

    # contourpy's usual factory spends longer on masked arrays than the contouring takes.
    unknown = ~np.isfinite(values)
    rows, columns = _indices(values.shape)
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
    z = np.ascontiguousarray(xy, dtype=float).view(complex)[:, 0]  # one array, not two columns
    with np.errstate(invalid="ignore"):
        for _ in range(4):
            chord = z[2::2] - z[:-2:2]
            height = np.abs((chord.conj() * (z[1:-1:2] - z[:-2:2])).imag)
            keep = np.ones(len(z), dtype=bool)
            keep[1:-1:2] = ~(height < tolerance * np.abs(chord))
            z = z[keep]
    return z.view(float).reshape(-1, 2)
