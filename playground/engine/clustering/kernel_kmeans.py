"""Kernel k-means: k-means in a kernel's feature space, where the means are never built.

A mean is Σⱼ wⱼ φ(xⱼ), so ‖φ(x) − mean‖² = k(x, x) − 2 Σⱼ wⱼ k(x, xⱼ) + Σᵢⱼ wᵢ wⱼ k(xᵢ, xⱼ).
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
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
    seeded,
    spread,
    training_rows,
)
from playground.engine.clustering.starts import StartSettings, first_lowest
from playground.engine.errors import InputError
from playground.engine.kernels import Kernel, KernelSettings
from playground.engine.settings import setting

MOST_ITERATIONS = 300


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelKMeansModel(Model):
    kernel: Kernel
    origin: Array  # subtracted from every point, where that changes nothing but the rounding
    X: Array  # the training points, less the origin
    weights: Array  # (points, k): each point's share in each mean
    lengths: Array  # (k,): ‖mean‖²
    labels: Array  # the nearest of these means
    cost: float  # Σ ‖φ(x) − its mean‖²
    changed: int
    converged: bool

    def squared_distances(self, X: ArrayLike) -> Array:
        """In the feature space, from each point to each mean."""
        X = as_rows(X) - self.origin
        products = self.kernel.expand(X, self.X, self.weights)
        return np.asarray(self.kernel.diagonal(X)[:, None] + (self.lengths - 2 * products))

    def predict(self, X: ArrayLike) -> Array:
        products = self.kernel.expand(as_rows(X) - self.origin, self.X, self.weights)
        return np.asarray((self.lengths - 2 * products).argmin(axis=1))


@dataclass(frozen=True, kw_only=True)
class KernelKMeans(KernelSettings, Algorithm[KernelKMeansModel]):
    """One step reassigns every point. With restarts, the steps are those of the best run."""

    gamma: float | None = setting(
        None, "Kernel sharpness γ",
        "Larger values give each point a shorter reach. Auto is 2.5 over the total variance.",
        kind="float", min=1e-24, max=1e24, log=True, slider=(0.01, 100), none="auto",
        when={"kernel": ("polynomial", "rbf")},
    )  # fmt: skip
    k: int = setting(2, "Clusters k", "How many clusters to look for.", min=1, max=20)
    restarts: int = setting(
        30, "Restarts", "How many starts to try. The timeline shows the best.",
        min=1, max=100, log=True,
    )  # fmt: skip

    task = Task.CLUSTER
    takes_start = True
    max_points = 5000

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        start: KernelKMeansModel | None = None,
    ) -> Iterator[KernelKMeansModel]:
        X, rng = training_rows(X), seeded(rng)
        origin = np.zeros(X.shape[1]) if self.kernel == "polynomial" else X[0]
        X = X - origin
        # Without classes to guide it, a kernel as wide as the data splits them almost linearly.
        kernel = Kernel(self.kernel, self.gamma or 2.5 / spread(X) ** 2, self.degree)
        with np.errstate(over="ignore"):
            K = kernel(X, X)
        if not K.max() < 1e290:
            raise InputError("The kernel’s values are too large. Lower γ, or standardize.")
        if start is not None:
            starts = [(start.weights, start.notes[:1] if len(start.lengths) < self.k else ())]
        else:
            starts = [self._single_points(X, rng) for _ in range(self.restarts)]
        shared: dict[str, Any] = {"kernel": kernel, "origin": origin, "X": X}
        if len(starts) > 1:
            ends = [deque(_reassign(K, *each, **shared), maxlen=1)[0] for each in starts]
            starts = [starts[first_lowest(np.array([end.cost for end in ends]))]]
        yield from _reassign(K, *starts[0], **shared)

    def _single_points(self, X: Array, rng: Rng) -> tuple[Array, tuple[str, ...]]:
        """Each mean starts as one random point."""
        centers, notes = StartSettings(k=self.k, init="random").starting_centers(X, rng)
        same = (X[:, None] == centers).all(axis=2)
        return same / same.sum(axis=0), notes


def _reassign(
    K: Array, weights: Array, notes: tuple[str, ...], **shared: Any
) -> Iterator[KernelKMeansModel]:
    rows, clusters, labels = np.arange(len(K)), np.arange(weights.shape[1]), np.full(len(K), -1)
    members, sums, products = np.zeros_like(weights), np.zeros_like(weights), K @ weights
    for iteration in range(1, MOST_ITERATIONS + 1):
        lengths = (weights * products).sum(axis=0)
        scores = lengths - 2 * products
        nearest = scores.argmin(axis=1)
        costs = np.maximum(K.diagonal() + scores[rows, nearest], 0)
        changed, labels = int((nearest != labels).sum()), nearest
        if changed and iteration == MOST_ITERATIONS:
            notes += (f"Stopped at the limit of {iteration} iterations before converging.",)
        yield KernelKMeansModel(
            weights=weights, lengths=lengths, labels=labels, cost=float(costs.sum()),
            changed=changed, converged=not changed, notes=notes, **shared,
        )  # fmt: skip
        if not changed:
            return
        before, members = members, (labels[:, None] == clusters).astype(float)
        # An empty cluster restarts at the worst-served point.
        for empty in np.flatnonzero(~members.any(axis=0)):
            worst = costs.argmax()
            members[worst, empty], costs[worst] = 1, -1
        # K @ members, from only the rows that changed if those are few.
        moved = np.flatnonzero((members != before).any(axis=1))
        few = 4 * len(moved) < len(K)
        sums = sums + K[moved].T @ (members - before)[moved] if few else K @ members
        weights, products = members / members.sum(axis=0), sums / members.sum(axis=0)
