"""DBSCAN: a cluster is everything that can be reached through crowded neighborhoods.

A core point has at least `min_points` points within ε, itself included. A cluster grows from
one core point to everything within ε, and on from the core points among those. What no cluster
reaches is noise. A border point within reach of two clusters ends in that of its nearest core
point, so the order of the rows does not matter.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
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
from playground.engine.clustering.dbscan_radius import automatic_radius
from playground.engine.distances import in_blocks, squared_distances
from playground.engine.fast.nearest_rows import MOST_TREE_FEATURES, nearest_rows, query_tree
from playground.engine.settings import setting


@dataclass(frozen=True, eq=False, kw_only=True)
class DBSCANModel(Model):
    X: Array
    eps: float
    reach: float  # ε with room for rounding, so that a point exactly ε away is within it
    k_distances: Array  # the least ε at which each point is a core point
    labels: Array  # −1 for a point that no cluster has reached
    newest: Array  # the rows that this step added
    done: bool = False

    @property
    def automatic(self) -> dict[str, float]:
        return {"eps": self.eps}

    @property
    def core(self) -> Array:
        return np.asarray(self.k_distances <= self.reach)

    def predict(self, X: ArrayLike) -> Array:
        """The cluster of the nearest core point within ε, or −1."""
        tree, labels = self._cores
        return np.asarray(labels[tree.query(as_rows(X), distance_upper_bound=self.reach)[1]])

    @cached_property
    def _cores(self) -> tuple[Any, Array]:
        from scipy.spatial import KDTree

        cores = self.core & (self.labels >= 0)
        return KDTree(self.X[cores]), np.append(self.labels[cores].astype(int), -1)


@dataclass(frozen=True, kw_only=True)
class DBSCAN(Algorithm[DBSCANModel]):
    """One step starts a cluster, or grows it by one ring of neighbors."""

    eps: float | None = setting(
        None, "Radius ε",
        "The radius of a neighborhood. Auto is 1.5 times the knee of the k-distance plot, or "
        "less if that keeps large groups apart.",
        kind="float", min=1e-12, max=1e12, log=True, slider=(0.02, 5), none="auto",
    )  # fmt: skip
    min_points: int = setting(
        5, "Minimum points", "A core point has at least this many within ε, itself included.",
        min=1, max=1000, slider=(1, 30),
    )  # fmt: skip

    task = Task.CLUSTER
    max_points = 10_000

    def steps(self, X: ArrayLike, y: Any = None, rng: Rng | None = None) -> Iterator[DBSCANModel]:
        from scipy.spatial import KDTree

        X = training_rows(X)
        k_distances = query_tree(KDTree(X, balanced_tree=False), X, self.min_points)[0][:, -1]
        eps = self.eps or automatic_radius(X, k_distances, self.min_points) or spread(X) / 10
        labels = np.full(len(X), -1, dtype=np.int16)
        model = DBSCANModel(
            X=X, eps=eps, reach=eps * (1 + 1e-9) + 1e-15 * float(np.abs(X).max()),
            k_distances=k_distances, labels=labels.copy(), newest=np.arange(0),
        )  # fmt: skip
        yield model
        core = model.core
        cluster = 0
        others = np.flatnonzero(~core)
        nearest_cores = np.arange(0)
        if core.any():
            nearest_cores = np.flatnonzero(core)[query_tree(KDTree(X[core]), X[others], 1)[1][:, 0]]
        while len(seeds := np.flatnonzero(core & (labels < 0))):
            newest = seeds[:1]
            while len(newest):
                labels[newest] = cluster
                yield replace(model, labels=labels.copy(), newest=newest)
                takeable = labels < 0
                takeable[others] |= (labels[nearest_cores] == cluster) & (labels[others] != cluster)
                free = np.flatnonzero(takeable)
                newest = free[_within(X.take(free, axis=0), X[newest[core[newest]]], model.reach)]
            cluster += 1
        advice = "No point is a core point, so all are noise. Raise ε, or ask for fewer points."
        yield replace(model, labels=labels, done=True, notes=() if cluster else (advice,))


def _within(X: Array, sources: Array, reach: float) -> Array:
    if not len(sources):
        return np.zeros(len(X), dtype=bool)
    if X.shape[1] > MOST_TREE_FEATURES and len(sources) > 20:
        return np.asarray(nearest_rows(X, sources, 1)[0][:, 0] <= reach)
    parts = in_blocks(len(X), len(sources), 100_000)
    squares = np.concatenate([squared_distances(sources, X[part]).min(axis=0) for part in parts])
    return np.asarray(np.sqrt(squares) <= reach)
