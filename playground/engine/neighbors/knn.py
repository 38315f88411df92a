"""k nearest neighbors: keep the training points, and let the k nearest vote.

P(c | x) = Σᵢ wᵢ [yᵢ = c] / Σᵢ wᵢ over the k nearest points, with wᵢ = 1 or 1/dᵢ².
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Classifier,
    Rng,
    Task,
    as_rows,
    training_classes,
    training_rows,
)
from playground.engine.distances import in_blocks
from playground.engine.neighbors.search import (
    METRICS,
    WEIGHTS,
    Metric,
    NeighborSearch,
    cap_note,
    neighbor_weights,
)
from playground.engine.settings import setting


def vote(labels: Array, weights: Array, classes: int) -> Array:
    """Each class's total weight, shape (queries, classes), from neighbors' labels (queries, k)."""
    cells = labels + classes * np.arange(len(labels))[:, None]
    totals = np.bincount(cells.ravel(), weights.ravel(), len(labels) * classes)
    # Rounding must not decide a tie, nor split one in the ROC curve.
    return totals.reshape(-1, classes).round(12)


@dataclass(frozen=True, eq=False, kw_only=True)
class KNNModel(Classifier):
    search: NeighborSearch
    labels: Array  # of the searched points, as indices into `classes`
    weights: str

    def probabilities(self, X: ArrayLike) -> Array:
        queries = as_rows(X)
        shares = np.empty((len(queries), len(self.classes)))
        for part in in_blocks(len(queries), self.search.k):
            distances, rows = self.search.nearest(queries[part])
            say = neighbor_weights(distances, self.weights)
            shares[part] = vote(self.labels[rows], say, len(self.classes))
        return shares


@dataclass(frozen=True, kw_only=True)
class KNN(Algorithm[KNNModel]):
    """There is nothing to train, so there is one step."""

    task = Task.CLASSIFY

    k: int = setting(
        5, "Neighbors k", "How many of the nearest points vote.",
        min=1, max=500, log=True, slider=(1, 150),
    )  # fmt: skip
    weights: str = setting(
        "uniform", "Votes", "With 1/d², nearer points count more and an exact match wins outright.",
        choices=WEIGHTS,
    )  # fmt: skip
    metric: str = setting(
        "minkowski", "Metric",
        "Mahalanobis allows for the points’ covariance, cosine compares directions from the "
        "origin, and Hamming counts the categorical columns that differ.",
        choices=METRICS,
    )  # fmt: skip
    p: float | None = setting(
        2.0, "Power p", "1 is city blocks, 2 is the straight line, and inf is the largest gap.",
        min=1, max=16, log=True, none="inf", when={"metric": ("minkowski",)},
    )  # fmt: skip

    @property
    def takes_categories(self) -> bool:
        return self.metric == "hamming"

    def steps(
        self, X: Any, y: Any = None, rng: Rng | None = None, categorical: Sequence[bool] = ()
    ) -> Iterator[KNNModel]:
        X = training_rows(X)
        classes, labels = training_classes(y, len(X))
        notes = cap_note(self.k, len(X))
        if self.metric == "hamming" and not all(categorical):
            notes += ("Hamming distance is for categories: any two unequal numbers are 1 apart.",)
        search = NeighborSearch(X, self.k, Metric.fit(X, self.metric, self.p or np.inf))
        if search.crowded and search.k > 1:
            notes += (f"Where more than {search.k} points share a place, only the first vote.",)
        yield KNNModel(
            classes=classes, search=search, labels=labels, weights=self.weights, notes=notes
        )
