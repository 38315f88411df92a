"""Finding and weighing the k nearest points, for every method that predicts from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.engine.base import Array, spread
from playground.engine.distances import in_blocks, minkowski_distances
from playground.engine.gaussians import column_units, floored, mean_and_covariance, whitener

METRICS = {
    "minkowski": "Minkowski",
    "mahalanobis": "Mahalanobis",
    "cosine": "Cosine",
    "hamming": "Hamming",
}
WEIGHTS = {"uniform": "Uniform", "inverse-square": "1 / d²"}
TIE = 1e-9  # distances that differ by a smaller share than this are equal
MOST_TREE_FEATURES = 12  # beyond this a k-d tree prunes too little to pay


@dataclass(frozen=True, eq=False)
class Metric:
    """A distance, as a map into a space where nearness is plain Minkowski or Hamming distance."""

    name: str
    p: float
    origin: Array
    unit: float  # distances are found in this unit, so that powers of them cannot overflow
    whiten: Array | None = None

    @classmethod
    def fit(cls, X: Array, name: str = "minkowski", p: float = 2.0) -> "Metric":
        """Mahalanobis distance uses the covariance of X. Only Minkowski distance uses p."""
        if name == "minkowski":
            return cls(name, p, X[0], float(np.exp2(np.round(np.log2(spread(X))))))
        if name == "mahalanobis":
            covariance = floored(mean_and_covariance(X)[1], column_units(X))[0]
            return cls(name, 2.0, X[0], 1.0, whitener(covariance))
        return cls(name, 2.0, X[0], 1.0)

    def embed(self, X: Array) -> Array:
        if self.name == "hamming":
            return X
        if self.name == "cosine":
            # The zero vector has no direction, so it gets an axis of its own.
            lengths = np.linalg.norm(X, axis=1, keepdims=True)
            return np.hstack([X / np.where(lengths > 0, lengths, 1), lengths == 0])
        moved = (X - self.origin) / self.unit
        return np.asarray(
            np.clip(moved if self.whiten is None else moved @ self.whiten, -1e15, 1e15)
        )

    def gaps(self, A: Array, B: Array) -> Array:
        """Between every pair of embedded rows."""
        if self.name == "hamming":
            return np.asarray(sum(a[:, None] != b for a, b in zip(A.T, B.T, strict=True)), float)
        return minkowski_distances(A, B, self.p)

    def distances(self, gaps: Array) -> Array:
        """Between unit vectors, ½‖a − b‖² is the cosine distance 1 − cos θ."""
        return gaps**2 / 2 if self.name == "cosine" else gaps * self.unit

    def __call__(self, A: Array, B: Array) -> Array:
        """The distance between every pair of rows, shape (len(A), len(B))."""
        return self.distances(self.gaps(self.embed(A), self.embed(B)))


class NeighborSearch:
    """The k nearest rows of X to any query. Of equally near rows, the earlier one is nearer."""

    def __init__(self, X: Array, k: int, metric: Metric | None = None) -> None:
        from scipy.spatial import cKDTree

        self.k, self.metric = min(k, len(X)), metric or Metric.fit(X)
        self._rows = _first_copies(X, self.k)
        self.crowded = len(self._rows) < len(X)  # some place holds more than k rows
        self._points = self.metric.embed(X.take(self._rows, axis=0))
        self._tree: Any = None
        if self.metric.name != "hamming" and X.shape[1] <= MOST_TREE_FEATURES:
            self._tree = cKDTree(self._points, balanced_tree=False)

    def nearest(self, queries: Array) -> tuple[Array, Array]:
        """The distances and the rows, each of shape (queries, k), from the nearest outward."""
        embedded, count = self.metric.embed(queries), self.k + 1
        found = [self._settled(embedded[part], count) for part in in_blocks(len(queries), count)]
        gaps, rows = (np.concatenate(parts) for parts in zip(*found, strict=True))
        return self.metric.distances(gaps), self._rows[rows]

    def _settled(self, queries: Array, count: int) -> tuple[Array, Array]:
        """Look at `count` candidates, and at more wherever a tie runs past the last of them."""
        k, count = self.k, min(count, len(self._points))
        gaps, rows = self._candidates(queries, count)
        apart = gaps[:, 1:] > gaps[:, :-1] * (1 + TIE)
        if not apart.all():
            tied = np.flatnonzero(~apart.all(axis=1))
            rank = np.pad(np.cumsum(apart[tied], axis=1), ((0, 0), (1, 0)))
            rows[tied] = np.sort(rank * len(self._points) + rows[tied]) % len(self._points)
            again = tied[rank[:, k - 1] == rank[:, -1]]
            if len(again) and count < len(self._points):
                distinct, copies = np.unique(queries[again], axis=0, return_inverse=True)
                more = self._settled(distinct, 3 * count)
                gaps[again, :k], rows[again, :k] = (each[copies.ravel()] for each in more)
        return gaps[:, :k], rows[:, :k]

    def _candidates(self, queries: Array, count: int) -> tuple[Array, Array]:
        if self._tree is not None:
            gaps, rows = self._tree.query(queries, count, p=self.metric.p)
            return gaps.reshape(-1, count), rows.reshape(-1, count)
        gaps, rows = np.empty((len(queries), count)), np.empty((len(queries), count), dtype=int)
        for part in in_blocks(len(queries), len(self._points)):
            every = self.metric.gaps(queries[part], self._points)
            near = np.argpartition(every, count - 1, axis=1)[:, :count]
            order = np.argsort(np.take_along_axis(every, near, axis=1), axis=1)
            rows[part] = np.take_along_axis(near, order, axis=1)
            gaps[part] = np.take_along_axis(every, rows[part], axis=1)
        return gaps, rows


def _first_copies(X: Array, k: int) -> Array:
    """The rows that can be among the k nearest: of identical ones, only the first k."""
    places, first = np.arange(len(X)), np.sort(X[:, 0])
    if (first[k:] != first[: len(X) - k]).all():
        return places
    order = np.lexsort(X.T)
    fresh = np.append(True, (X[order[1:]] != X[order[:-1]]).any(axis=1))
    return np.sort(order[places - np.maximum.accumulate(places * fresh) < k])


def without_self(distances: Array, rows: Array, own: Array) -> tuple[Array, Array]:
    """Leave one out: the neighbors of the training rows `own`, one fewer, without themselves."""
    others = rows != own[:, None]
    others[others.all(axis=1), -1] = False
    return distances[others].reshape(len(own), -1), rows[others].reshape(len(own), -1)


def neighbor_weights(distances: Array, weights: str) -> Array:
    """Each neighbor's share of the say; a row sums to 1. With 1/d², exact matches get it all."""
    if weights == "uniform":
        return np.full(distances.shape, 1 / distances.shape[1])
    ones = np.ones(distances.shape)
    say = np.divide(distances[:, :1], distances, out=ones, where=distances > 0) ** 2
    return np.asarray(say / say.sum(axis=1, keepdims=True))


def cap_note(k: int, points: int) -> tuple[str, ...]:
    """What to say when there are fewer points than neighbors wanted."""
    if k <= points:
        return ()
    return (f"k is capped at {points:,}, the number of training points.",)
