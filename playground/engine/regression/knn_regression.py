"""Nearest-neighbor regression: f(x) = Σ wᵢ yᵢ / Σ wᵢ over the k nearest, with wᵢ = 1 or 1/dᵢ²."""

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
    training_rows,
    training_targets,
)
from playground.engine.distances import in_blocks
from playground.engine.neighbors.search import WEIGHTS, NeighborSearch, cap_note, neighbor_weights
from playground.engine.settings import setting


@dataclass(frozen=True, eq=False, kw_only=True)
class KNNRegressionModel(Model):
    search: NeighborSearch
    y: Array
    weights: str

    def average(self, distances: Array, rows: Array) -> Array:
        """The weighted mean of these neighbors' targets; both have shape (queries, neighbors)."""
        return np.asarray((neighbor_weights(distances, self.weights) * self.y[rows]).sum(axis=1))

    def predict(self, X: ArrayLike) -> Array:
        X = as_rows(X)
        parts = in_blocks(len(X), self.search.k)
        return np.concatenate([self.average(*self.search.nearest(X[part])) for part in parts])


@dataclass(frozen=True, kw_only=True)
class KNNRegression(Algorithm[KNNRegressionModel]):
    """There is nothing to train, so there is one step."""

    k: int = setting(
        5, "Neighbors k", "How many of the nearest points are averaged.",
        min=1, max=500, log=True, slider=(1, 100),
    )  # fmt: skip
    weights: str = setting(
        "uniform", "Weights", "With 1/d², nearer points count more, and an exact match alone.",
        choices=WEIGHTS,
    )  # fmt: skip

    task = Task.REGRESS

    def steps(self, X: Any, y: Any = None, rng: Rng | None = None) -> Iterator[KNNRegressionModel]:
        X = training_rows(X)
        y, search = training_targets(y, len(X)), NeighborSearch(X, self.k)
        notes = cap_note(self.k, len(X))
        if search.crowded and search.k > 1:
            notes += (f"Where more than {search.k} points share a place, only the first count.",)
        yield KNNRegressionModel(search=search, y=y, weights=self.weights, notes=notes)
