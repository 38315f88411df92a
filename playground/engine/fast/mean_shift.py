"""Mean shift among many points. Everything is in units of the bandwidth."""

from collections.abc import Callable

import numpy as np

from playground.engine.base import Array
from playground.engine.density.histogram import row_keys
from playground.engine.distances import squared_distances
from playground.engine.fast import plain_up_to
from playground.engine.kernels import Expansion, Kernel

CROWD = plain_up_to(500)  # points, up to which the plain loop does everything
CELL = 1 / 50  # among more, the walkers in one cell this wide move as one
Shift = Callable[[Array], Array]


def crowd_shift(X: Array, kernel: str, plain: Shift) -> Shift:
    """The plain shift, made faster for walkers that set out from the points themselves."""
    if kernel == "flat" or X.shape[1] > 2:
        return lambda walkers: in_cells(walkers, plain)
    sums = Expansion(Kernel("rbf", 0.5), X, np.column_stack([X, np.ones(len(X))]))

    def shift(walkers: Array) -> Array:
        found = sums(walkers)
        return np.asarray(found[:, :-1] / found[:, -1:])

    return lambda walkers: in_cells(walkers, shift)


def in_cells(walkers: Array, move: Shift) -> Array:
    if len(walkers) <= CROWD:
        return move(walkers)
    cells = np.floor(walkers / CELL) + 0.0
    # Complex numbers sort several times faster than raw bytes.
    keys = cells[:, 0] + 1j * cells[:, 1] if cells.shape[1] == 2 else row_keys(cells)
    _, leaders, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.take(move(walkers[leaders]), groups, axis=0)


def tight_peaks(walkers: Array, radius: float) -> list[int] | None:
    """`peaks` without comparing all pairs, if the crowds are tight and far apart, as is usual."""
    free = np.ones(len(walkers), dtype=bool)
    sizes: dict[int, int] = {}
    while free.any():
        first = int(free.argmax())
        squares = squared_distances(walkers[first, None], walkers)[0]
        crowd = squares < (radius / 2) ** 2
        if (squares[~crowd] <= (1.5 * radius) ** 2).any():
            return None
        sizes[first] = int(crowd.sum())
        free[crowd] = False
    return sorted(sizes, key=lambda first: -sizes[first])
