"""Mean shift: every point climbs the density, and those that reach one peak are one cluster.

A walker moves to the kernel-weighted mean of the points around it, which is always uphill.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Model,
    Rng,
    Task,
    as_rows,
    spread,
    training_rows,
)
from playground.engine.density.histogram import row_keys
from playground.engine.distances import in_blocks, squared_distances
from playground.engine.settings import setting

# In bandwidths: a shorter move ends a climb, and walkers this close are on one peak.
# A flat window stalls on small bumps, so its peaks count as one from twice as far.
STILL, SAME_PEAK = 1e-3, 0.5
MOST_ITERATIONS = 500
CROWD, CELL = 500, 1 / 50  # in a larger crowd, walkers in one cell this wide move as one


def shift(walkers: Array, X: Array, kernel: str) -> Array:
    """The weighted mean of X around each walker. Both are in units of the bandwidth."""
    if len(walkers) <= CROWD:
        return _local_means(walkers, X, kernel)
    cells = row_keys(np.floor(walkers / CELL) + 0.0)
    _, leaders, groups = np.unique(cells, return_index=True, return_inverse=True)
    return np.take(_local_means(walkers[leaders], X, kernel), groups, axis=0)


def _local_means(walkers: Array, X: Array, kernel: str) -> Array:
    moved, padded = walkers.copy(), np.column_stack([X, np.ones(len(X))])
    for part in in_blocks(len(walkers), len(X), cells=50_000):
        squares = squared_distances(walkers[part], X)
        if kernel == "flat":
            weights = (squares <= 1 + 1e-9).astype(float)
        else:
            # Relative to the nearest point's, so that far from all points some weight is left.
            squares -= squares.min(axis=1, keepdims=True)
            weights = np.exp(-0.5 * np.minimum(squares, 150, out=squares), dtype=np.float32)
        sums = weights @ padded
        np.divide(sums[:, :-1], sums[:, -1:], out=moved[part], where=sums[:, -1:] > 0)
    return moved


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanShiftModel(Model):
    X: Array
    kernel: str
    bandwidth: float
    walkers: Array  # where each point has climbed to
    moving: int  # how many of them have not stopped
    modes: Array  # the peaks, most visited first; none until the last step
    labels: Array  # −1 until then

    def climb(self, x: Array) -> Array:
        """The path from one place to its peak, shape (moves + 1, features)."""
        X, path = self._scaled(self.X), [self._scaled(x[None])]
        while len(path) < 2 or np.linalg.norm(path[-1] - path[-2]) >= STILL:
            path.append(shift(path[-1], X, self.kernel))
            if len(path) > MOST_ITERATIONS:
                break
        return np.asarray(self.X[0] + self.bandwidth * np.vstack(path))

    def predict(self, X: ArrayLike) -> Array:
        """The peak that each place climbs to, or −1 where a flat window holds no point."""
        walkers, points, modes = map(self._scaled, (as_rows(X), self.X, self.modes))
        labels, climbing = np.full(len(walkers), -1), np.arange(len(walkers))
        if not len(modes):
            return labels
        if self.kernel == "flat":
            parts = in_blocks(len(walkers), len(points))
            gaps = [squared_distances(walkers[part], points).min(axis=1) for part in parts]
            climbing = climbing[np.concatenate(gaps) <= 1 + 1e-9]
            walkers = walkers[climbing]
        for _ in range(MOST_ITERATIONS):
            if not len(climbing):
                break
            moved = shift(walkers, points, self.kernel)
            squares = squared_distances(moved, modes)
            labels[climbing] = squares.argmin(axis=1)
            # Close to a known peak, the rest of the climb would change nothing.
            going = (squares.min(axis=1) > (SAME_PEAK / 2) ** 2) & _moved(walkers, moved)
            walkers, climbing = moved[going], climbing[going]
        return labels

    def _scaled(self, X: Array) -> Array:
        return np.asarray((X - self.X[0]) / self.bandwidth)


def _moved(before: Array, after: Array) -> Array:
    return np.asarray(((after - before) ** 2).sum(axis=1) >= STILL**2)


@dataclass(frozen=True, kw_only=True)
class MeanShift(Algorithm[MeanShiftModel]):
    """One step moves every walker once. The last one names the peaks."""

    bandwidth: float | None = setting(
        None, "Bandwidth h",
        "The Gaussian’s standard deviation, or the flat window’s radius. Auto follows the spread.",
        kind="float", min=1e-12, max=1e12, log=True, slider=(0.05, 5), none="auto",
    )  # fmt: skip
    kernel: str = setting(
        "gaussian", "Kernel", "Whether near points count more, or all within h count alike.",
        choices={"gaussian": "Gaussian", "flat": "Flat"},
    )  # fmt: skip

    task = Task.CLUSTER
    takes_start = True
    max_points = 5000

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        start: MeanShiftModel | None = None,
    ) -> Iterator[MeanShiftModel]:
        X = training_rows(X)
        h = self.bandwidth or spread(X) * (0.6 if self.kernel == "flat" else 0.3)
        points = (X - X[0]) / h
        walkers, climbing = points.copy(), np.arange(len(X))
        if start is not None and self.bandwidth in (None, start.bandwidth):
            # Points that stayed where they were need not climb again from the bottom.
            stayed = (start.X == X).all(axis=1)
            walkers[stayed] = (start.walkers[stayed] - X[0]) / h
        model = MeanShiftModel(
            X=X, kernel=self.kernel, bandwidth=h, walkers=X[0] + h * walkers, moving=len(X),
            modes=X[:0], labels=np.full(len(X), -1),
        )  # fmt: skip
        for _ in range(MOST_ITERATIONS):
            yield model
            before = walkers[climbing]
            walkers[climbing] = shift(before, points, self.kernel)
            climbing = climbing[_moved(before, walkers[climbing])]
            model = replace(model, walkers=X[0] + h * walkers, moving=len(climbing))
            if not len(climbing):
                break
        peaks = _peaks(walkers, 2 * SAME_PEAK if self.kernel == "flat" else SAME_PEAK)
        limit = f"Stopped at the limit of {MOST_ITERATIONS} iterations before converging."
        yield replace(
            model,
            modes=X[0] + h * peaks,
            labels=squared_distances(walkers, peaks).argmin(axis=1),
            notes=(limit,) if len(climbing) else (),
        )


def _peaks(walkers: Array, radius: float) -> Array:
    """One walker from each crowd, the largest crowd first."""
    near = np.concatenate(
        [
            squared_distances(walkers[part], walkers) <= radius**2
            for part in in_blocks(len(walkers), len(walkers))
        ]
    )
    crowds, peaks = near.sum(axis=1), []
    while crowds.any():
        peaks.append(crowds.argmax())
        crowds[near[peaks[-1]]] = 0
    return np.take(walkers, peaks, axis=0)
