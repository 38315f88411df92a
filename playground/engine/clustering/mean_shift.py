"""Mean shift: every point climbs the density, and those that reach one peak are one cluster.

A walker moves to the kernel-weighted mean of the points around it, which is always uphill.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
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
from playground.engine.clustering.starts import limit_note
from playground.engine.distances import in_blocks, squared_distances
from playground.engine.fast.mean_shift import CROWD, crowd_shift, in_cells, tight_peaks
from playground.engine.fast.shift_table import ShiftTable
from playground.engine.settings import setting

# In bandwidths: a shorter move ends a climb, and walkers this close are on one peak.
# A flat window stalls on small bumps, so its peaks count as one from twice as far.
# On a plateau a walker crawls at well under a thousandth, and then speeds up again.
STILL = 1e-6
SAME_PEAK = 0.5
MOST_ITERATIONS = 2000


def local_means(walkers: Array, X: Array, kernel: str) -> Array:
    """m(x) = Σᵢ K(x − xᵢ) xᵢ / Σᵢ K(x − xᵢ) for each walker x, in units of the bandwidth."""
    means = walkers.copy()  # a walker with no point in its window stays where it is
    for part in in_blocks(len(walkers), len(X), cells=50_000):
        weights = kernel_weights(squared_distances(walkers[part], X), kernel)
        totals = weights.sum(axis=1, keepdims=True)
        np.divide(weights @ X, totals, out=means[part], where=totals > 0)
    return means


def kernel_weights(squares: Array, kernel: str) -> Array:
    """K, from the squared distances of each walker to each point."""
    if kernel == "flat":
        return (squares <= 1 + 1e-9).astype(float)
    # Relative to the nearest point's, so that far from all points some weight is left.
    beyond = squares - squares.min(axis=1, keepdims=True)
    return np.asarray(np.exp(-0.5 * np.minimum(beyond, 150)))


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanShiftModel(Model):
    X: Array
    kernel: str
    bandwidth: float
    walkers: Array  # where each point has climbed to
    moving: int  # how many of them have not stopped
    modes: Array  # the peaks, most visited first; none until the last step
    labels: Array  # −1 until then

    @property
    def automatic(self) -> dict[str, float]:
        return {"bandwidth": self.bandwidth}

    def climb(self, x: Array) -> Array:
        """The path from one place to its peak, shape (moves + 1, features)."""
        X = self._scaled(self.X)
        path = [self._scaled(x[None])]
        while len(path) < 2 or np.linalg.norm(path[-1] - path[-2]) >= STILL:
            path.append(local_means(path[-1], X, self.kernel))
            if len(path) > MOST_ITERATIONS:
                break
        return np.asarray(self.X[0] + self.bandwidth * np.vstack(path))

    def predict(self, X: ArrayLike) -> Array:
        """The peak that each place climbs to, or −1 where a flat window holds no point."""
        return self._peaks_reached(X, SAME_PEAK / 10, None)

    def basins(self, X: ArrayLike) -> Array:
        """`predict` for the pixels of a picture: sooner, but a border can be slightly off."""
        return self._peaks_reached(X, SAME_PEAK / 2, self._rough_shift)

    def _rough_shift(self, walkers: Array) -> Array:
        points = self._scaled(self.X)
        moved = self._table(walkers) if self._table else np.full_like(walkers, np.nan)
        if (unknown := np.isnan(moved[:, 0])).any():
            moved[unknown] = in_cells(
                walkers[unknown], lambda leaders: local_means(leaders, points, self.kernel)
            )
        return moved

    def _peaks_reached(
        self, X: ArrayLike, near: float, shift: Callable[[Array], Array] | None
    ) -> Array:
        walkers, points, modes = map(self._scaled, (as_rows(X), self.X, self.modes))
        labels = np.full(len(walkers), -1)
        climbing = np.arange(len(walkers))
        if not len(modes):
            return labels
        if self.kernel == "flat":
            parts = in_blocks(len(walkers), len(points))
            gaps = [squared_distances(walkers[part], points).min(axis=1) for part in parts]
            climbing = climbing[np.concatenate(gaps) <= 1 + 1e-9]
            walkers = walkers[climbing]
        for turn in range(1, MOST_ITERATIONS + 1):
            if not len(climbing):
                break
            moved = shift(walkers) if shift else local_means(walkers, points, self.kernel)
            squares = squared_distances(modes, moved)
            # Close to a known peak, the rest of the climb would change nothing.
            going = (squares.min(axis=0) > near**2) & _moved(walkers, moved, STILL)
            going &= turn < MOST_ITERATIONS
            labels[climbing[~going]] = squares[:, ~going].argmin(axis=0)
            walkers = moved.compress(going, axis=0)
            climbing = climbing[going]
        return labels

    @cached_property
    def _table(self) -> ShiftTable | None:
        """Only if it agrees with `local_means`, so that a change there shows in the picture."""
        points = self._scaled(self.X)
        table = ShiftTable.of(points) if self.kernel == "gaussian" else None
        if table is None:
            return None
        some = points[:: 1 + len(points) // 8]
        plain = local_means(some, points, self.kernel)
        return table if np.allclose(table(some), plain, rtol=0, atol=0.01) else None

    def _scaled(self, X: Array) -> Array:
        return np.asarray((X - self.X[0]) / self.bandwidth)


def _moved(before: Array, after: Array, least: float) -> Array:
    return np.asarray((after - before) ** 2 @ np.ones(after.shape[1]) >= least**2)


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
        """A `start` is carried on from only if its walkers climbed the very same density."""
        X = training_rows(X)
        alike = (
            start is not None
            and (start.kernel, start.bandwidth) == (self.kernel, self._bandwidth(X))
            and np.array_equal(start.X, X)
        )
        return self.climb(X, start.walkers if start and alike else X)

    def _bandwidth(self, X: Array) -> float:
        return self.bandwidth or spread(X) * (0.6 if self.kernel == "flat" else 0.3)

    def climb(self, X: Array, places: Array, still: float = STILL) -> Iterator[MeanShiftModel]:
        """The loop, for walkers that set out from these places. It works in units of h."""
        h = self._bandwidth(X)
        points = (X - X[0]) / h
        walkers = (places - X[0]) / h
        climbing = np.arange(len(X))
        shift: Callable[[Array], Array] = partial(local_means, X=points, kernel=self.kernel)
        if len(X) > CROWD:
            shift = crowd_shift(points, self.kernel, shift)
        model = MeanShiftModel(
            X=X, kernel=self.kernel, bandwidth=h, walkers=X, moving=len(X), modes=X[:0],
            labels=np.full(len(X), -1),
        )  # fmt: skip
        for _ in range(MOST_ITERATIONS):
            yield replace(model, walkers=X[0] + h * walkers, moving=len(climbing))
            before = walkers[climbing]
            after = shift(before)
            walkers[climbing] = after
            climbing = climbing[_moved(before, after, still)]
            if not len(climbing):
                break

        radius = 2 * SAME_PEAK if self.kernel == "flat" else SAME_PEAK
        found = tight_peaks(walkers, radius) if len(X) > CROWD else None
        modes = walkers[found or peaks(walkers, radius)]
        labels = squared_distances(walkers, modes).argmin(axis=1)
        yield replace(
            model, walkers=X[0] + h * walkers, moving=len(climbing), modes=X[0] + h * modes,
            labels=labels, notes=(limit_note(MOST_ITERATIONS),) if len(climbing) else (),
        )  # fmt: skip


def peaks(walkers: Array, radius: float) -> list[int]:
    """One walker from each crowd, the largest crowd first."""
    parts = in_blocks(len(walkers), len(walkers))
    near = np.vstack([squared_distances(walkers[part], walkers) <= radius**2 for part in parts])
    crowds = near.sum(axis=1)
    found = []
    while crowds.any():
        found.append(int(crowds.argmax()))
        crowds[near[found[-1]]] = 0
    return found
