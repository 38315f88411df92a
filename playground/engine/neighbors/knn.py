"""k nearest neighbors: keep the training points, and let the k nearest vote.

P(c | x) = Σᵢ wᵢ [yᵢ = c] / Σᵢ wᵢ over the k nearest points, with wᵢ = 1 or 1/dᵢ².
A tied vote goes to the class with the nearest neighbor, and only then to the first class.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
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
from playground.engine.fast import plain_up_to
from playground.engine.fast.neighbor_search import Neighbors, NeighborSearch, class_vote
from playground.engine.nearness import METRICS, TIE, WEIGHTS, Metric, cap_note
from playground.engine.settings import setting

MOST_PLAIN_POINTS = plain_up_to(200)  # with more, a search tree finds the same neighbors


def neighbor_weights(distances: Array, k: int, weighting: str) -> Array:
    """The weight wᵢ of each training point, which is 0 unless it is among the k nearest.

    Both the distances and the weights have the shape (queries, training points).
    """
    radius = np.partition(distances, k - 1, axis=1)[:, [k - 1]]  # the k-th smallest distance
    nearest = distances <= radius * (1 + TIE)
    weights: Array = nearest.astype(float)

    # Where more than k are that near, those at the k-th distance share the votes that are left.
    crowded = weights.sum(axis=1) > k
    nearer = distances[crowded] * (1 + TIE) < radius[crowded]
    tied = nearest[crowded] & ~nearer
    votes_left = k - nearer.sum(axis=1, keepdims=True)
    weights[crowded] = nearer + tied * votes_left / tied.sum(axis=1, keepdims=True)

    if weighting == "inverse-square":
        # This is 1/d² in units of the least distance, so exact matches get all of the weight.
        least = distances.min(axis=1, keepdims=True)
        weights *= np.divide(least, distances, out=np.ones_like(weights), where=distances > 0) ** 2
    return weights


@dataclass(frozen=True, eq=False, kw_only=True)
class KNNModel(Classifier):
    search: NeighborSearch  # it holds the training points X, the metric and k
    labels: Array  # of those points, as indices into `classes`
    weights: str

    def plain_vote(self, queries: Array) -> tuple[Array, Array]:
        """Each class's share of the vote, and whether it wins. Both are (queries, classes).

        Several classes win where their shares are equal and so are their nearest distances.
        """
        distances = self.search.metric(queries, self.search.X)
        weights = neighbor_weights(distances, self.search.k, self.weights)
        is_class = self.labels[:, None] == np.arange(len(self.classes))
        votes = weights @ is_class
        shares = votes / votes.sum(axis=1, keepdims=True)
        shares = shares.round(12)  # rounding errors must not decide a tie
        wins = shares == shares.max(axis=1, keepdims=True)

        # Of the classes that are tied, the one with the nearest point wins.
        tied = wins.sum(axis=1) > 1
        to_candidates = np.where(wins[tied][:, self.labels], distances[tied], np.inf)
        nearest = to_candidates <= to_candidates.min(axis=1, keepdims=True) * (1 + TIE)
        wins[tied] = nearest @ is_class
        return shares, wins

    def vote(self, near: Neighbors, k: int, own: Array | None = None) -> tuple[Array, Array]:
        """The same vote for any k, among neighbors that the search has found."""
        return class_vote(near, k, self.weights, self._tallies, own)

    @cached_property
    def _tallies(self) -> Array:
        return np.array([self.search.totals(self.labels == c) for c in range(len(self.classes))])

    def probabilities(self, X: ArrayLike) -> Array:
        queries = as_rows(X)
        return _votes(self, queries.tobytes(), queries.shape)[0].copy()

    def predict(self, X: ArrayLike) -> Array:
        queries = as_rows(X)
        wins = _votes(self, queries.tobytes(), queries.shape)[1]
        return np.asarray(self.classes[wins.argmax(axis=1)])


@lru_cache(maxsize=1)
def _votes(model: KNNModel, rows: bytes, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """A picture asks for the probabilities and then the predictions, and one search serves both."""
    shares = np.empty((shape[0], len(model.classes)))
    wins = np.empty(shares.shape, dtype=bool)
    queries = np.frombuffer(rows).reshape(shape)
    if len(model.labels) <= MOST_PLAIN_POINTS:
        for block in in_blocks(len(queries), len(model.labels), 30_000):
            shares[block], wins[block] = model.plain_vote(queries[block])
    else:
        for near in model.search.around(queries):
            shares[near.queries], wins[near.queries] = model.vote(near, model.search.k)
    return shares, wins


@dataclass(frozen=True, kw_only=True)
class KNN(Algorithm[KNNModel]):
    """There is nothing to train, so there is one step."""

    task = Task.CLASSIFY

    k: int = setting(
        5, "Neighbors k", "How many of the nearest points vote.",
        min=1, max=500, log=True, slider=(1, 150),
    )  # fmt: skip
    weights: str = setting(
        "uniform", "Weights",
        "With 1/d², nearer points count more, and an exact match gets the whole vote.",
        choices=WEIGHTS,
    )  # fmt: skip
    metric: str = setting(
        "minkowski", "Metric",
        "Mahalanobis allows for the points’ covariance, cosine compares directions from the "
        "origin, and Hamming counts the categorical columns that differ.",
        choices=METRICS,
    )  # fmt: skip
    p: float | None = setting(
        2.0, "Power p",
        "1 gives the Manhattan distance, 2 the Euclidean distance, and inf the Chebyshev distance.",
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
        yield KNNModel(
            classes=classes, search=search, labels=labels, weights=self.weights, notes=notes
        )
