"""Finding and weighing the k nearest points without measuring the distance to every point.

Rows that are tied at the k-th distance share the remaining votes equally, so the order of the rows
never matters. Identical rows are searched as one place, however many they are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks
from playground.engine.fast import nearest_rows
from playground.engine.nearness import SAME_DIRECTION, TIE, Metric

MOST_TREE_FEATURES = 12  # beyond this a k-d tree prunes too little to pay, whatever the power


@dataclass(frozen=True, eq=False)
class Neighbors:
    """The places around some queries, from the nearest outward. Arrays are (queries, places)."""

    queries: Array  # the indices of those queries
    distances: Array
    places: Array
    counts: Array  # the rows at each place
    nearer: Array  # the rows that are strictly nearer
    tied: Array  # the rows that are just as near, at this place or at another
    left_out: Array | None  # whether each place is that of the query's own row

    def where(self, kept: Array) -> "Neighbors":
        arrays = {name: each[kept] for name, each in vars(self).items() if each is not None}
        return replace(self, **arrays)

    def votes(self, k: int) -> Array:
        """The vote of one row at each place: 1, or its share of those left at the k-th distance.

        The places at which no query has a voter are left off the end.
        """
        width = int((self.nearer.min(axis=0) < k).sum())
        left = k - self.nearer[:, :width]
        votes = np.clip(left / np.maximum(self.tied[:, :width], 1), 0, 1)
        return np.asarray(votes if self.left_out is None else votes * (self.counts[:, :width] > 0))

    def weights(self, k: int, kind: str) -> Array:
        """The weight of one row at each place, out of 1. With 1/d², exact matches get it all."""
        weights = self.votes(k)
        width = weights.shape[1]
        if kind == "inverse-square":
            distances = self.distances[:, :width]
            least = np.where(weights > 0, distances, np.inf).min(axis=1, keepdims=True)
            ratios = np.divide(least, distances, out=np.ones(distances.shape), where=distances > 0)
            weights = weights * ratios**2
        weights = weights / (weights * self.counts[:, :width]).sum(axis=1, keepdims=True)
        return np.broadcast_to(weights, (len(self.queries), width))

    def mean(self, weights: Array, totals: Array, own: Array | None = None) -> Array:
        """The weighted mean of a value, from its total at each place.

        `own` is that value for each query's own row, if those are left out.
        """
        width = weights.shape[1]
        values = totals.take(self.places[:, :width])
        if own is not None and self.left_out is not None:
            values = values - self.left_out[:, :width] * own[:, None]
        return np.asarray(np.einsum("ij,ij->i", weights, values))


class NeighborSearch:
    """The k nearest rows of X to any query, and every other row that is as near as the k-th."""

    def __init__(self, X: Array, k: int, metric: Metric | None = None) -> None:
        from scipy.spatial import cKDTree

        self.X = X.copy()
        self.k = min(k, len(X))
        self.metric = metric or Metric.fit(X)
        self._points, self.place_of = _distinct(self.metric.embed(X))
        self._counts = np.bincount(self.place_of)
        self._tree: Any = None
        self._euclidean = self.metric.name != "hamming" and self.metric.p == 2
        most = nearest_rows.MOST_TREE_FEATURES if self._euclidean else MOST_TREE_FEATURES
        if self.metric.name != "hamming" and X.shape[1] <= most:
            self._tree = cKDTree(self._points, balanced_tree=False)

    def totals(self, values: Array) -> Array:
        """The sum of the rows' values at each place."""
        return np.bincount(self.place_of, values)

    def around(self, queries: Array, own: Array | None = None) -> Iterator[Neighbors]:
        """The neighbors of all the queries, a group of queries at a time.

        `own` leaves one out: it names the row of X that each query is.
        """
        embedded = self.metric.embed(queries)
        waiting = np.arange(len(queries))
        count = self.k + 1 + (own is not None)
        while len(waiting):
            count = min(count, len(self._points))
            unsettled = []
            for part in in_blocks(len(waiting), count):
                found = self._neighbors(embedded, waiting[part], count, own)
                # A tie at the k-th distance may run on past the last place that was looked at.
                again = (found.nearer[:, -1] < self.k) & (count < len(self._points))
                again = np.broadcast_to(again, len(found.queries))
                unsettled.append(found.queries[again])
                if not again.any():
                    yield found
                elif not again.all():
                    yield found.where(~again)
            waiting = np.concatenate(unsettled)
            count *= 4

    def voters(self, query: Array, weights: str = "uniform") -> tuple[Array, Array, Array]:
        """For one query: the rows that vote, nearest first, their distances and their weights."""
        (found,) = self.around(query[None])
        (at_places,) = found.weights(self.k, weights)
        rank_of = np.full(len(self._points), -1)
        rank_of[found.places[0, : len(at_places)]] = np.arange(len(at_places))
        ranks = rank_of[self.place_of]
        rows = np.flatnonzero(ranks >= 0)
        rows = rows[np.argsort(ranks[rows], kind="stable")]
        return rows, found.distances[0, ranks[rows]], at_places[ranks[rows]]

    def is_tied(self, queries: Array) -> bool:
        """Whether any of these queries has more rows at its k-th distance than votes are left."""
        return any((found.votes(self.k) % 1).any() for found in self.around(queries))

    def _neighbors(
        self, embedded: Array, queries: Array, count: int, own: Array | None
    ) -> Neighbors:
        gaps, places = self._candidates(embedded[queries], count)
        if self.metric.name == "cosine":
            gaps[gaps < SAME_DIRECTION] = 0.0
        distances = self.metric.distances(gaps)
        apart = gaps[:, 1:] > gaps[:, :-1] * (1 + TIE)
        if own is None and len(self._points) == len(self.place_of) and apart.all():
            ones = np.ones((1, count), dtype=int)  # one row of these serves every query
            return Neighbors(queries, distances, places, ones, np.arange(count)[None], ones, None)

        counts = self._counts.take(places)
        left_out = None
        if own is not None:
            left_out = places == self.place_of[own[queries], None]
            counts = counts - left_out
        within = counts.cumsum(axis=1)
        nearer = within - counts
        # Places that are equally near take `nearer` from their first and `within` from their last.
        nearer[:, 1:] *= apart
        nearer = np.maximum.accumulate(nearer, axis=1)
        within[:, :-1][~apart] = len(self.place_of)
        within = np.minimum.accumulate(within[:, ::-1], axis=1)[:, ::-1]
        return Neighbors(queries, distances, places, counts, nearer, within - nearer, left_out)

    def _candidates(self, queries: Array, count: int) -> tuple[Array, Array]:
        if self._tree is not None:
            gaps, rows = self._tree.query(queries, count, p=self.metric.p)
            return gaps.reshape(-1, count), rows.reshape(-1, count)
        if self._euclidean:
            return nearest_rows.nearest_rows(queries, self._points, count)
        gaps = np.empty((len(queries), count))
        rows = np.empty((len(queries), count), dtype=int)
        for part in in_blocks(len(queries), len(self._points)):
            every = self.metric.gaps(queries[part], self._points)
            near = np.argpartition(every, count - 1, axis=1)[:, :count]
            order = np.argsort(np.take_along_axis(every, near, axis=1), axis=1)
            rows[part] = np.take_along_axis(near, order, axis=1)
            gaps[part] = np.take_along_axis(every, rows[part], axis=1)
        return gaps, rows


def _distinct(X: Array) -> tuple[Array, Array]:
    """The distinct rows, and each row's index among them."""
    if np.diff(np.sort(X[:, 0])).all():
        return X, np.arange(len(X))
    order = np.lexsort(X.T)
    fresh = np.append(True, (X[order[1:]] != X[order[:-1]]).any(axis=1))
    place_of = np.empty(len(X), dtype=int)
    place_of[order] = fresh.cumsum() - 1
    return X[order[fresh]], place_of


def class_vote(
    near: Neighbors, k: int, weighting: str, tallies: Array, own: Array | None = None
) -> tuple[Array, Array]:
    """The twin of `KNNModel.plain_vote`. `tallies` counts the rows of each class at each place.

    `own` holds the queries' own labels, if their rows are left out.
    """
    weights = near.weights(k, weighting)
    shares = np.empty((len(weights), len(tallies)))
    for c, tally in enumerate(tallies):
        shares[:, c] = near.mean(weights, tally, None if own is None else own == c)
    shares = shares.round(12)
    wins = shares == shares.max(axis=1, keepdims=True)

    tied = np.flatnonzero(wins.sum(axis=1) > 1)
    if len(tied):
        width = weights.shape[1]
        nearer = np.broadcast_to(near.nearer, near.places.shape)[tied, :width]
        ranks = np.empty((len(tied), len(tallies)))
        for c, tally in enumerate(tallies):
            present = tally.take(near.places[tied, :width])
            if own is not None and near.left_out is not None:
                present -= near.left_out[tied, :width] & (own[tied, None] == c)
            ranks[:, c] = np.where(present > 0, nearer, np.inf).min(axis=1)
        ranks[~wins[tied]] = np.inf
        wins[tied] = ranks == ranks.min(axis=1, keepdims=True)
    return shares, wins
